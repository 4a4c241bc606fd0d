package bind

import (
	"context"
	"errors"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

// aimAtRunner aims from nothing but what the frame's buffer has.
func aimAtRunner(f *frameRead) aim {
	for _, e := range f.Scene.Entities {
		if e.State.Kind == "runner" {
			return aim{Origin: f.Muzzle, Dir: e.Position.Add(geom.Vec3{Z: 1.6}).Sub(f.Muzzle)}
		}
	}
	return aim{}
}

func TestShotsAimedFromTheBufferHitAndWouldMissWithNoRewind(t *testing.T) {
	s := join(t, "mobile", 1, nil)
	aims, hits, refusals, wouldMiss, sparks := map[uint32][]byte{}, 0, 0, 0, 0
	s.frames(10*time.Second, func(f *frameRead) {
		request := flatten(s.game.aim, aimAtRunner(f))
		foreseen := read[trace](s, "trace", must(s.trace(request)))
		if shot, err := s.shoot(request); err == nil {
			aims[shot] = request
			after := read[sceneRead](s, "scene", s.redrawn())
			if foreseen.Part != "head" || after.Entities[after.Self].State.Ammo != f.Scene.Entities[f.Scene.Self].State.Ammo-1 {
				t.Fatalf("the trace was %+v, and the shooter then %+v", foreseen, after.Entities[after.Self])
			}
		} else if cause := failureOf(err).Cause; cause != "not_ready" {
			t.Fatalf("%s: %v", cause, err)
		}
		sparks += len(f.Effects)
		for _, v := range f.Verdicts {
			switch {
			case v.Outcome == lagcomp.Refused:
				refusals++
			case v.Outcome != lagcomp.Hit || !slices.Equal(v.Hits, []hit{{foreseen.Target, "head", 10}}):
				t.Fatalf("got %+v", v)
			default:
				hits++
				if read[trace](s, "trace", must(s.traceNewest(aims[v.Shot]))).Outcome == lagcomp.Miss {
					wouldMiss++
				}
			}
		}
	})
	if hits < 90 || refusals > 2 || wouldMiss != hits || sparks < hits-5 || s.player.Stats().Loss == 0 {
		t.Errorf("%d hits, of which %d would have missed, with %d sparks; %d refused; %+v", hits, wouldMiss, sparks, refusals, s.player.Stats())
	}

	// A page that is reloaded counts on from the last shot.
	if w := read[welcome](s, "welcome", s.welcome()); int(w.LastShot) != len(aims) || w.Tag != "åda-1" {
		t.Errorf("after %d shots the welcome is %+v", len(aims), w)
	}
	newest := &frameRead{Muzzle: s.drawn.Muzzle, Scene: *read[sceneRead](s, "scene", s.newest())}
	if got := read[trace](s, "trace", must(s.traceNewest(flatten(s.game.aim, aimAtRunner(newest))))); got.Outcome != lagcomp.Hit || got.Part != "head" {
		t.Errorf("a ray at the newest snapshot's runner gave %+v", got)
	}
}

func TestInputMovesThePlayerAndABotTakesItsPlace(t *testing.T) {
	walk := gallery.Input{Intent: body.Intent{Walk: geom.Vec3{Y: 2}}}
	s := join(t, "reference", 1, nil)
	s.held = flatten(s.game.input, walk)
	f := s.frames(time.Second, nil)
	if self := f.Scene.Entities[f.Scene.Self].State; math.Abs(self.Pos.Y-2) > 0.2 || self.Name != "åda" || len(f.Roster) != 2 {
		t.Errorf("the player is %+v, in a roster of %+v", self, f.Roster)
	}

	s = join(t, "reference", 1, func(uint64, netcode.Outbox) func(*galleryFrame) galleryTurn {
		return func(f *galleryFrame) (turn galleryTurn) {
			aim, target := gallery.AimAtRunner(f)
			turn.Shot, _ = f.Shoot(aim)
			turn.Target, turn.Input.Jump = target, true
			return turn
		}
	})
	s.held = flatten(s.game.input, walk)
	var shots []fired
	f = s.frames(time.Second, func(f *frameRead) { shots = append(shots, f.Fired...) })
	if self := f.Scene.Entities[f.Scene.Self].State; self.Pos.Y != 0 || self.Jumps == 0 || len(shots) < 9 || len(shots) > 11 || shots[0].Target == 0 {
		t.Errorf("the bot is %+v, and fired %v", self, shots)
	}
}

func TestAMessageOfEveryTypeComesBackAsItWent(t *testing.T) {
	s := join(t, "lan", 0, nil)
	parcel := gallery.Parcel{
		Urgent: true, Small: -7, Kind: gallery.Door, About: 1<<40 + 3, Account: math.MaxUint64, Debt: math.MinInt64, Weight: 2.25,
		Turn: geom.Quat{W: 1}, Words: "né \"x\"", Data: []byte{0, 255}, Items: []gallery.Item{{Label: "a"}, {Label: "b", At: geom.Vec3{Z: -1.5}}},
	}
	if err := s.send(1, flatten(s.game.message.Fields[1].Type, parcel)); err != nil {
		t.Fatal(err)
	}
	var got []string
	s.frames(time.Second, func(f *frameRead) {
		for _, m := range f.Messages {
			got = append(got, string(m))
		}
	})
	const want = `{"echo":{"about":1099511627779,"account":18446744073709551615,"data":"AP8=","debt":-9223372036854775808,` +
		`"items":[{"at":{"x":0,"y":0,"z":0},"label":"a"},{"at":{"x":0,"y":0,"z":-1.5},"label":"b"}],"kind":"door","net weight":2.25,` +
		`"small":-7,"turn":{"w":1,"x":0,"y":0,"z":0},"urgent":true,"words":"né \"x\""}}`
	if !slices.Equal(got, []string{want}) {
		t.Errorf("got %s", got)
	}
}

func TestTheLevelAndItsMeshesCrossOnceForEachLevel(t *testing.T) {
	s := join(t, "lan", 0, nil)
	first := s.frames(time.Second, nil)
	data := read[levelData](s, "level", s.levelData())
	floor := read[mesh](s, "mesh", must(s.mesh(int(data.Mesh))))
	if len(data.Walls) != 1 || data.Walls[0].Part != "post" || len(floor.Positions) != 9*128 || len(floor.Materials) != 2 || floor.Markers[0].Name != "centre" {
		t.Fatalf("got %+v, with %+v", data.Walls, floor.Materials)
	}
	for _, run := range floor.Materials {
		for corners := range slices.Chunk(floor.Positions[9*run.First:9*(run.First+run.Count)], 9) {
			if x := int(min(corners[0], corners[3], corners[6])); run.Name != [...]string{"grass", "stone"}[x&1] || run.Count != 64 {
				t.Fatalf("%+v has the triangle %v", run, corners)
			}
		}
	}
	if hash := gallery.Floor(4).Hash(); (&lastLevel{encoded: data.Downloaded}).Find("", hash) == nil ||
		(&lastLevel{encoded: data.Downloaded[1:]}).Find("", hash) != nil || (&lastLevel{encoded: gallery.Floor(2).Encode()}).Find("", hash) != nil {
		t.Error("only what was downloaded should spare the next download")
	}

	if err := errors.Join(s.setSwitches(flatten(s.game.switches, switches{Hitboxes: true})), s.send(0, flatten(s.game.message.Fields[0].Type, 6))); err != nil {
		t.Fatal(err)
	}
	next := s.frames(2*time.Second, nil)
	data = read[levelData](s, "level", s.levelData())
	door := next.Scene.Entities[0].Hitboxes[0]
	triangles := func(number int32) int { return len(read[mesh](s, "mesh", must(s.mesh(int(number)))).Positions) / 9 }
	if next.LevelNumber == first.LevelNumber || data.Name != "elsewhere" || triangles(data.Mesh) != 288 || triangles(door.Mesh) != 8 || len(first.Scene.Entities[0].Hitboxes) > 0 {
		t.Errorf("level %d became %d, %q, with the door %+v", first.LevelNumber, next.LevelNumber, data.Name, door)
	}
}

func TestAKillCamIsBesideTheFrame(t *testing.T) {
	s := join(t, "lan", 1, nil)
	killer := must(s.match.Join(netsim.Profile{}, netcode.ClientConfig{Name: "killer"}))
	s.match.Run(4 * time.Second)
	if err := s.match.Server.World().KillCam(netcode.KillCam[gallery.State]{Victim: 1, Killer: killer.Welcome().Player}); err != nil {
		t.Fatal(err)
	}
	f := s.frames(time.Second, nil)
	self := func(scene sceneRead) string { return scene.Entities[scene.Self].State.Name }
	if len(f.KillCam) != 1 || self(f.KillCam[0].Scene) != "killer" || self(f.Scene) != "åda" {
		t.Fatalf("got %+v", f)
	}
	if s.link.SkipKillCam(); len(s.frames(50*time.Millisecond, nil).KillCam) != 0 {
		t.Error("it plays on")
	}
}

func TestTheEndOfTheConnectionIsInTheFrame(t *testing.T) {
	s := join(t, "lan", 0, nil)
	s.player.Err = &transport.DisconnectError{Cause: transport.Kicked, Detail: "idle"}
	if got := s.frames(time.Second, nil).Ended; got != (failure{Cause: "kicked", Detail: "disconnected: kicked: idle"}) {
		t.Errorf("got %+v", got)
	}
}

func second[T any](_ T, err error) error { return err }

func TestMistakesAreNamed(t *testing.T) {
	s := join(t, "lan", 0, nil)
	echo := s.game.message.Fields[1].Type
	pastTheEnd := flatten(echo, gallery.Parcel{Words: "hello"})
	for want, err := range map[string]error{
		"Input takes":             second(s.update(nil)),
		"no weapon 2":             second(s.shoot(flatten(s.game.aim, aim{Weapon: 2, Dir: geom.Vec3{X: 1}}))),
		"no weapon -1":            second(s.traceNewest(flatten(s.game.aim, aim{Weapon: -1, Dir: geom.Vec3{X: 1}}))),
		"finite and not zero":     second(s.trace(flatten(s.game.aim, aim{Dir: geom.Vec3{X: math.NaN()}}))),
		"no message 2":            s.send(2, nil),
		"no mesh 9":               second(s.mesh(9)),
		`"small" is outside`:      s.send(1, flatten(echo, gallery.Parcel{Small: 101})),
		`"words": it reaches`:     s.send(1, pastTheEnd[:echo.Size+2]),
		`no bot "x"; the game ha`: second(s.game.dial(context.Background(), flatten(s.game.options, options{Bot: "x"}))),
	} {
		if err == nil || failureOf(err).Cause != "invalid" || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestASteadyFrameAllocatesNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector allocates")
	}
	s := join(t, "reference", 63, nil)
	request := flatten(s.game.aim, aim{Dir: geom.Vec3{X: 1}})
	if err := s.setSwitches(flatten(s.game.switches, switches{Hitboxes: true})); err != nil {
		t.Fatal(err)
	}
	var size int
	allocations := testing.AllocsPerRun(20, func() {
		size = len(must(s.update(s.held)))
		_, _, _ = must(s.trace(request)), s.statistics(), s.redrawn()
	})
	if allocations != 0 || size < 64*8*s.game.aim.Size {
		t.Errorf("%v allocations, for a frame of %d bytes", allocations, size)
	}
}

func TestThePackagesTypesHaveEveryField(t *testing.T) {
	text := string(must(os.ReadFile("../../clients/js/index.d.ts")))
	// The package keeps these to itself.
	private := []string{"Frame.scene", "KillCam.scene", "Frame.levelNumber", "Frame.connecting", "Welcome.resume", "Welcome.lastShot", "LevelData.downloaded"}
	declared := map[string]string{}
	for _, match := range regexp.MustCompile(`(?s)export interface (\w+)(?:<[^>]*>)?(?: extends (\w+)\S*)? \{(.*?)\n\}`).FindAllStringSubmatch(text, -1) {
		declared[match[1]] = match[3] + declared[match[2]]
	}
	declared["LevelData"] = declared["Level"]
	var check func(*flat.Type)
	check = func(layout *flat.Type) {
		if layout.Item != nil {
			check(layout.Item)
		}
		if layout.Name == "State" || layout.Name == "Input" {
			return
		}
		for _, f := range layout.Fields {
			if name := layout.Name + "." + f.Name; !strings.Contains(declared[layout.Name], "\n  "+f.Name+":") && !slices.Contains(private, name) {
				t.Errorf("index.d.ts lacks %s", name)
			}
			check(f.Type)
		}
	}
	b := must(Program[gallery.State, gallery.Input]{Game: netcode.Game[gallery.State, gallery.Input]{State: gallery.New(0).State}}.bind())
	for _, layout := range []*flat.Type{b.frame, b.trace, b.level, b.mesh, b.welcome, b.stats, b.switches, b.recording} {
		check(layout)
	}
}
