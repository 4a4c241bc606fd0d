package netcode_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func TestALaunchTakesAfterItsShooterOnBothSides(t *testing.T) {
	g := ballGame()
	g.Weapons[launcher].Launch = func(shooter *ball, origin, _ vec) ball { return ball{Pos: origin, Presses: shooter.Life} }
	r := newRig(t, g, netcode.ServerConfig{})
	p := r.join(roundTrip(100 * ms))
	r.once(p, func(f *frame) {
		shot, err := f.ShootWith(launcher, vec{X: 1})
		if bolt := find(f, wire.LaunchedID(1, shot)); err != nil || bolt.State.Presses != fullLife {
			t.Errorf("drawn as %+v, %v", bolt, err)
		}
	})
	if bolt := r.Server.World().Get(r.expect(lagcomp.Spawned)[0].Target); bolt.State.Presses != fullLife {
		t.Errorf("spawned as %+v", bolt.State)
	}
}

func TestAnEmptyWeaponIsNotFired(t *testing.T) {
	r := defaultRig(t)
	p := r.join(roundTrip(100 * ms))
	r.avatar(p).State.Ammo = 0
	r.Run(time.Second)
	r.once(p, func(f *frame) {
		if _, err := f.ShootWith(launcher, vec{X: 1}); !errors.Is(err, netcode.ErrNotReady) || len(f.Entities) != 1 {
			t.Errorf("got %v and %d entities", err, len(f.Entities))
		}
	})
	r.expect()
}

func TestAShotPassesThroughATeammate(t *testing.T) {
	g := ballGame()
	g.Weapons[gun].Passes = func(shooter, target *ball) bool { return shooter.Life == target.Life }
	var rewound int
	g.Shot = func(_ *world, shot *netcode.Shot[ball]) {
		for range shot.Rewound() {
			rewound++
		}
	}
	r := newRig(t, g, netcode.ServerConfig{})
	r.spawn(ball{Pos: vec{Y: -5}, Life: fullLife})
	enemy := r.spawn(ball{Life: 1})
	p := r.join(roundTrip(100 * ms))
	r.once(p, func(f *frame) {
		if impact := f.Trace(vec{Y: 1}); impact.Outcome != lagcomp.Hit || f.Entities[impact.Target].ID != enemy.ID() {
			t.Errorf("traced as %+v", impact)
		}
	})
	r.shootAt(p, enemy.ID())
	if record := r.expect(lagcomp.Struck)[0]; record.Target != enemy.ID() || rewound != 1 {
		t.Errorf("it hit entity %d, among %d", record.Target, rewound)
	}
}

func TestTheWorldKnowsItsPlayersAndCanKickOne(t *testing.T) {
	r := defaultRig(t)
	ada, nameless := r.joinWith(roundTrip(50*ms), netcode.ClientConfig{Name: "ada"}), r.joinWith(roundTrip(100*ms), netcode.ClientConfig{})
	ada.Data = "red"
	r.Run(time.Second)
	w := r.Server.World()
	want := []netcode.Player{{ID: 1, Name: "ada", Tag: "ada-1", Data: "red"}, {ID: 2, Tag: "player-2"}}
	if got := slices.Collect(w.Players()); !slices.Equal(got, want) || nameless.Welcome().Tag != "player-2" {
		t.Errorf("got %+v", got)
	}
	ada.Input.X = 1
	r.Run(time.Second)
	avatar := r.avatar(ada)
	stood := avatar.State.Pos
	w.Kick(1, "too good")
	if r.Run(1100 * ms); avatar.State.Pos != stood {
		t.Errorf("the avatar went on from %v to %v", stood, avatar.State.Pos)
	}
	if _, there := w.Player(1); there || ada.Err == nil || !strings.Contains(ada.Err.Error(), "too good") {
		t.Errorf("still there: %v; told %v", there, ada.Err)
	}
	if other, there := w.Player(2); !there || other != want[1] {
		t.Errorf("the other is %+v", other)
	}
	r.join(roundTrip(50 * ms))
	r.join(roundTrip(50 * ms))
	for p := range w.Players() {
		r.Server.Leave(p.ID)
	}
	if left := r.Server.Stats().Players; left != 0 {
		t.Errorf("%d are left after a loop over all", left)
	}
}

func TestAMessageToNobodyIsNotSentToAll(t *testing.T) {
	whisper := netcode.NewMessage("whisper", netcode.Ordered, func(text *string, f *wire.Fields) { f.Text("text", text, wire.MaxMessage) })
	g := ballGame()
	g.Messages = []netcode.MessageKind{whisper}
	r := newRig(t, g, netcode.ServerConfig{})
	r.join(roundTrip(50 * ms))
	w := r.Server.World()
	for want, err := range map[string]error{
		"player 0 is not in the match": whisper.Send(w.To(r.spawn(ball{}).Owner()), "psst"),
		"the limit is 16384":           whisper.Send(w.ToAll(), strings.Repeat("x", wire.MaxMessage)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThePastIsKeptForAsLongAsAskedAndNoLonger(t *testing.T) {
	g := ballGame()
	g.Rules = func(w *world) {
		if _, ok := w.Past(1, w.Time()-ms); !ok && w.Tick() > 1 {
			t.Fatalf("in tick %d the last moment is not there", w.Tick())
		}
	}
	r := newRig(t, g, netcode.ServerConfig{History: 4 * time.Second})
	mover, w := r.spawn(ball{Vel: vec{X: 1}}), r.Server.World()
	r.Run(10 * time.Second)
	for ago, kept := range map[time.Duration]bool{-tick: false, 0: true, 3975 * ms: true, 5 * time.Second: false} {
		state, ok := w.Past(mover.ID(), w.Time()-ago)
		if ok != kept || ok && state.Pos.Dist(mover.State.Pos.Sub(vec{X: ago.Seconds()})) > 1e-6 {
			t.Errorf("%v ago: %v, %v", ago, state.Pos, ok)
		}
	}
}

func TestSentTablesOutliveTheTicksOfACatchUp(t *testing.T) {
	var r *rig
	g := ballGame()
	g.Rules = func(w *world) {
		w.Spawn(ball{})
		if tick, sampled, ok := netcode.FindStaleRow(r.Server); ok {
			t.Fatalf("in tick %d, table %d has a row of tick %d", w.Tick(), tick, sampled)
		}
	}
	r = newRig(t, g, netcode.ServerConfig{})
	r.join(roundTrip(50 * ms))
	r.Stall(260 * ms)
	r.Run(time.Second)
}
