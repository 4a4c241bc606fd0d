package netcode_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

func TestAPlayerWithNoAvatarWatchesFromWhereTheGameSays(t *testing.T) {
	g, asked := ballGame(), map[wire.PlayerID]wire.ID{}
	g.ViewRadius = 20
	g.Visible = func(w *world, viewer, _ *entity) bool {
		if asked[w.Watcher().ID] = 0; viewer != nil {
			asked[w.Watcher().ID] = viewer.ID()
		}
		return true
	}
	r := newRig(t, g, netcode.ServerConfig{})
	p, other := r.join(roundTrip(60*ms)), r.join(roundTrip(60*ms))
	w, id, followed := r.Server.World(), p.Welcome().Player, r.avatar(other)
	origin, home, away := r.spawn(ball{}), r.spawn(ball{Pos: vec{X: 100}}), r.spawn(ball{Pos: vec{X: 200}})
	r.avatar(p).State.Pos.X, followed.State.Pos.X = 100, 200
	expect := func(when string, from wire.Viewpoint, want ...*entity) {
		r.Run(time.Second)
		r.once(p, func(f *frame) {
			if f.Self != nil || f.Viewpoint != from || !slices.EqualFunc(f.Entities, want, func(d netcode.Drawn[ball], e *entity) bool { return d.ID == e.ID() && !d.Predicted }) {
				t.Errorf("%s it is at %+v, and has %+v", when, f.Viewpoint, f.Entities)
			}
		})
	}
	r.Run(time.Second)
	w.Remove(r.avatar(p))
	expect("once dead", wire.Viewpoint{}, home)
	w.Watch(id, wire.Viewpoint{Follow: other.Welcome().Player})
	expect("following", wire.Viewpoint{Follow: other.Welcome().Player}, followed, away)
	r.once(p, func(f *frame) {
		if f.Get(followed.ID()).State.Ammo != 5 || asked[id] != followed.ID() || r.avatar(other) != followed {
			t.Errorf("it has %+v, and Visible was asked %v", f.Get(followed.ID()), asked)
		}
	})
	w.Watch(id, wire.Viewpoint{At: vec{X: 190}})
	expect("beside them", wire.Viewpoint{At: vec{X: 190}}, followed, away)
	r.once(p, func(f *frame) {
		if f.Get(followed.ID()).State.Ammo != 0 || asked[id] != 0 {
			t.Errorf("it still has %+v", f.Get(followed.ID()))
		}
	})
	w.Watch(id, wire.Viewpoint{At: vec{X: 1}})
	expect("at a place", wire.Viewpoint{At: vec{X: 1}}, origin)
}

func TestSpectatorsHaveALimitOfTheirOwnAndAreNoPlayers(t *testing.T) {
	g, greeted := ballGame(), 0
	g.Lobby, g.Spectate = netcode.Lobby[ball]{MinPlayers: 1, Closed: true}, func(*world, netcode.Player) { greeted++ }
	r := newRig(t, g, netcode.ServerConfig{MaxPlayers: 1, MaxSpectators: 2})
	watch := func(r *rig) *player {
		p := r.joinWith(roundTrip(20*ms), netcode.ClientConfig{Spectator: true})
		r.Run(time.Second)
		return p
	}
	first := watch(r)
	p, w := r.join(roundTrip(20*ms)), r.Server.World()
	w.SetReady(p.Welcome().Player, true)
	w.Control(first.Welcome().Player, r.avatar(p))
	second, third := watch(r), watch(r)
	if first.Err != nil || second.Err != nil || !errors.Is(third.Err, netcode.ErrFull) || !errors.Is(watch(defaultRig(t)).Err, netcode.ErrFull) {
		t.Errorf("they got %v, %v and %v", first.Err, second.Err, third.Err)
	}
	if !w.Begun() || greeted != 2 || len(slices.Collect(w.Players())) != 1 || len(slices.Collect(w.Spectators())) != 2 || r.avatar(p) == nil || r.avatar(first) != nil {
		t.Errorf("the players are %v, and the spectators %v", slices.Collect(w.Players()), slices.Collect(w.Spectators()))
	}
	r.converged(second)
}

func TestADelayedSpectatorLearnsNothingEarly(t *testing.T) {
	t.Parallel()
	const delay = 5 * time.Second
	clock := netcode.NewMessage("clock", netcode.Ordered, func(n *int, f *wire.Fields) { f.Int("tick", n, 0, 1<<20) })
	for seed := range *seeds {
		random, g := rand.New(rand.NewPCG(uint64(seed), 8)), ballGame()
		g.ViewRadius, g.Messages = 20, []netcode.MessageKind{clock}
		g.Rules = func(w *world) {
			for e := range w.All() {
				e.State.Presses = int(w.Tick())
			}
			_ = clock.Send(w.ToAll(), int(w.Tick()))
		}
		g.Visible = func(_ *world, _, e *entity) bool { return !e.State.Solid }
		g.Spectate = func(w *world, p netcode.Player) { w.Watch(p.ID, wire.Viewpoint{Follow: 1}) }
		r := newRig(t, g, netcode.ServerConfig{Level: "first", MaxSpectators: 1, SpectatorDelay: delay, SnapshotEvery: 1 + seed%2})
		runner := r.joinWith(roundTrip(40*ms), netcode.ClientConfig{})
		runner.Input.X = 1
		// Some come before the match is as old as the delay.
		r.Run(100*ms + upTo(random, 2*delay))
		r.spawn(ball{Pos: r.avatar(runner).State.Pos, Solid: true})
		p := r.joinWith(named(t, []string{"reference", "mobile", "awful"}[seed%3]), netcode.ClientConfig{Spectator: true})
		changeAt, last, frames, coasted := r.Now+20*time.Second, 0, 0, 0
		p.OnFrame = func(f *frame) {
			allowed := int((r.Now - delay) / tick)
			for e := range p.Newest() {
				if e.State.Presses > allowed || e.State.Solid {
					t.Fatalf("seed %d: at %v it has %+v", seed, r.Now, e)
				}
			}
			for _, envelope := range f.Messages {
				if n, _ := clock.Open(envelope); n > allowed || last != 0 && n != last+1 {
					t.Fatalf("seed %d: at %v it is told of tick %d, after %d", seed, r.Now, n, last)
				} else {
					last = n
				}
			}
			if p.Welcome().Level == "next" && r.Now < changeAt+delay {
				t.Fatalf("seed %d: it has the next level %v after the change", seed, r.Now-changeAt)
			}
			if followed := f.Get(1); r.Now > changeAt-8*time.Second && followed != nil && r.Now-f.Time < delay+600*ms {
				if frames++; followed.Coasting {
					coasted++
				}
			}
		}
		r.Run(changeAt - r.Now)
		_ = r.Server.World().ChangeLevel("next", floored(t))
		if r.Run(12 * time.Second); frames < 16*60 || coasted > frames/5 || meshOf(p.Walls()) == nil || last == 0 || r.Server.Stats().BadPackets > 0 {
			t.Errorf("seed %d: it drew the runner in %d frames, %d of them coasting; %+v", seed, frames, coasted, p.Stats())
		}
	}
}

// clipOf gathers the kill cams that are sent to a player, as a modified client could.
func clipOf(p *player) *[]byte {
	var data []byte
	p.Down.Tamper = func(_ time.Duration, packet []byte) []byte {
		var part wire.Clip
		if wire.KindOf(packet) == wire.KindClip && new(wire.Decoder).Clip(packet, &part) == nil {
			data = append(data, part.Data...)
		}
		return packet
	}
	return &data
}

func TestAKillCamIsTheKillersScreenLessWhatTheVictimMayNotKnow(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		g, generous := circling(ballGame(), 4), seed%2 == 1
		g.ViewRadius = 25
		r := newRig(t, g, netcode.ServerConfig{KillCam: 3 * time.Second, SnapshotEvery: 1 + seed/2%2})
		killer, victim := r.join(named(t, []string{"reference", "mobile", "awful"}[seed%3])), r.join(named(t, "narrow"))
		r.avatar(killer).State.Pos, r.avatar(victim).State.Pos, r.avatar(killer).State.Ammo = vec{}, vec{X: 20}, 77
		common, secret := r.spawn(ball{Pos: vec{X: 10}, Life: 1}), r.spawn(ball{Pos: vec{X: -15}, Life: 1})
		seen := map[time.Duration]vec{}
		killer.OnFrame = func(f *frame) {
			if killer.Input.Press = len(seen)%30 == 0; f.Get(common.ID()) != nil {
				seen[f.Time] = f.Get(common.ID()).Position
			}
		}
		r.Run(5 * time.Second)

		cam := netcode.KillCam[ball]{Victim: victim.Welcome().Player, Killer: killer.Welcome().Player}
		if generous {
			cam.Shows = func(*entity) bool { return true }
		}
		if err := r.Server.World().KillCam(cam); err != nil || r.Server.World().KillCam(cam) == nil {
			t.Fatalf("the first gave %v, or the second was taken", err)
		}
		calledAt, before, frames, effects, off := r.Now, victim.Stats(), 0, 0, 0
		var beganAt time.Duration
		victim.OnFrame = func(live *frame) {
			f := live.KillCam
			if f == nil {
				return
			}
			if frames++; frames == 1 {
				beganAt = r.Now
			}
			if f.Self == nil || f.Self.Owner != cam.Killer || f.Self.State.Ammo != 0 || (f.Get(secret.ID()) != nil) != generous || live.Self == nil {
				t.Fatalf("seed %d: frame %d has %+v", seed, frames, f.Entities)
			}
			nearest := time.Duration(0)
			for at := range seen {
				if (at - f.Time).Abs() < (nearest - f.Time).Abs() {
					nearest = at
				}
			}
			if effects += len(f.Effects); f.Get(common.ID()).Position.Dist(seen[nearest]) > 0.05 {
				off++
			}
		}
		r.Run(6 * time.Second)
		if frames < 160 || frames > 183 || off > frames/10 || effects < 4 || beganAt-calledAt > 2*time.Second || victim.Stats().Snapshots-before.Snapshots < 110/(1+seed/2%2) {
			t.Errorf("seed %d: %d frames, %d of them off, and %d effects, after %v; %+v", seed, frames, off, effects, beganAt-calledAt, victim.Stats())
		}
	}
}

func TestAKillCamsBytesHoldNothingThatItDoesNotShow(t *testing.T) {
	g := ballGame()
	g.ViewRadius = 25
	server, _ := netcode.NewServer(g, netcode.ServerConfig{})
	if server.World().KillCam(netcode.KillCam[ball]{}) == nil {
		t.Error("a server that keeps nothing took one")
	}
	r := newRig(t, g, netcode.ServerConfig{KillCam: 2 * time.Second})
	killer, victim := r.join(roundTrip(40*ms)), r.join(roundTrip(40*ms))
	r.avatar(killer).State.Pos, r.avatar(victim).State.Pos, r.avatar(killer).State.Ammo = vec{}, vec{X: 20}, 77
	r.spawn(ball{Pos: vec{X: -15}, Life: 1})
	r.Run(5 * time.Second)
	data := clipOf(victim)
	_ = r.Server.World().KillCam(netcode.KillCam[ball]{Victim: 2, Killer: 1})
	r.Run(time.Second)
	var clip tape.Clip
	if err := clip.Decode(*data); err != nil {
		t.Fatal(err)
	}
	for at := clip.From.Floor(); at < clip.To.Floor(); at++ {
		got, sent := clip.Tick(at), 0
		got.Sent(got.Sheet(1), func(tape.Entry) { sent++ })
		if len(got.Rows) != 2 || len(got.Sheets) != 1 || sent != 2 || slices.Contains(got.Values, 77) || !slices.Contains(got.Values, 5) {
			t.Fatalf("%+v", got)
		}
	}
	r.once(victim, func(f *frame) {
		if f.KillCam == nil {
			t.Error("it is not playing")
		}
	})
	victim.SkipKillCam()
	r.once(victim, func(f *frame) {
		if f.KillCam != nil {
			t.Error("it was not skipped")
		}
	})
}
