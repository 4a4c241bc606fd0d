package netcode_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// rubble is a level of about 170 bytes a stone, all of them well away from the players.
func rubble(t *testing.T, stones int) *level.Mesh {
	r := rand.New(rand.NewPCG(1, 2))
	blocks := make([][]level.Triangle, stones)
	for i := range blocks {
		low := vec{X: 20 + 70*r.Float64(), Y: 20 + 70*r.Float64(), Z: r.Float64()}
		blocks[i] = block("stone", low, low.Add(vec{X: 1, Y: 1, Z: 1}))
	}
	return floored(t, blocks...)
}

// ownCopy is a level that a client has brought.
type ownCopy struct{ *level.Mesh }

func (c ownCopy) Find(string, [32]byte) *level.Mesh { return c.Mesh }
func (c ownCopy) Keep(*level.Mesh) error            { return errors.New("it is read-only") }

func TestAClientGetsTheLevelOnceAndNeverPlaysOnAnother(t *testing.T) {
	t.Parallel()
	mesh, cache := rubble(t, 3000), level.Cache(filepath.Join(t.TempDir(), "levels"))
	y := newYard(t, netcode.ServerConfig{Mesh: mesh}, 1)
	play := func(name string, store netcode.LevelStore, downloads bool, notices ...netcode.Notice) {
		p, loading := y.join(named(t, "mobile"), netcode.ClientConfig{Levels: store}), 0
		p.each = func(f *yardFrame) {
			if f.Loading {
				loading++
			}
			if len(f.Entities) > 0 && (f.Mesh == nil || f.Mesh.Hash() != mesh.Hash()) {
				t.Fatalf("%s: it plays without the level", name)
			}
		}
		y.Run(15 * time.Second)
		y.once(p, func(f *yardFrame) {
			stats := p.Stats()
			got := slices.DeleteFunc(p.notices, func(n netcode.Notice) bool { return n == netcode.Restarted })
			if f.Self == nil || !f.Self.State.Grounded || stats.BytesIn > len(mesh.Encode()) != downloads || loading > 0 != downloads || stats.Loaded != 1 ||
				!slices.Equal(got, notices) || stats.BadPackets > 0 {
				t.Errorf("%s: it has %+v after loading for %d frames, and %v; %+v", name, f.Self, loading, p.notices, stats)
			}
		})
		y.Leave(p.yardPlayer)
	}
	play("no store", nil, true, netcode.LevelLoaded)
	play("empty cache", cache, true, netcode.LevelLoaded)
	play("cached", cache, false, netcode.LevelLoaded)
	files, _ := filepath.Glob(filepath.Join(string(cache), "*"))
	if len(files) != 1 || os.WriteFile(files[0], rubble(t, 1).Encode(), 0o600) != nil {
		t.Fatalf("the cache has %v", files)
	}
	play("damaged cache", cache, true, netcode.LevelLoaded)
	play("mended cache", cache, false, netcode.LevelLoaded)
	play("own copy", ownCopy{mesh}, false, netcode.LevelLoaded)
	play("other copy", ownCopy{rubble(t, 2999)}, true, netcode.LevelDiffers, netcode.LevelNotKept, netcode.LevelLoaded)
}

// pair connects a client to a server with nothing in between.
func pair(t *testing.T, server *netcode.Server[figure, body.Intent], g netcode.Game[figure, body.Intent], edit func([]byte)) (*netcode.Client[figure, body.Intent], []netcode.Notice) {
	client, _ := netcode.NewClient(0, g, netcode.ClientConfig{})
	var hello wire.Hello
	_ = new(wire.Decoder).Hello(client.Packets()[0].Data, &hello)
	id, err := server.Join(0, hello, netcode.Player{})
	if err != nil {
		t.Fatal(err)
	}
	for range 5 {
		for _, packet := range server.Packets() {
			edit(packet.Data)
			_ = client.Receive(0, packet.Data)
		}
		for _, packet := range client.Packets() {
			_ = server.Receive(0, id, packet.Data)
		}
	}
	return client, client.Update(0, body.Intent{}).Notices
}

func TestALevelThatIsDamagedOrBuiltOtherwiseIsNotPlayedOnInSilence(t *testing.T) {
	walled := func(x float64) netcode.Game[figure, body.Intent] {
		g := yardGame()
		g.Walls = func(string) []lagcomp.Shape {
			return []lagcomp.Shape{lagcomp.Box("wall", vec{}, vec{X: x, Y: 1, Z: 1})}
		}
		return g
	}
	for x, want := range map[float64][]netcode.Notice{2: nil, 2 + 1e-12: nil, 2 - 1e-12: nil, 2.01: {netcode.WallsDiffer}} {
		server, _ := netcode.NewServer(walled(2), netcode.ServerConfig{})
		if _, notices := pair(t, server, walled(x), func([]byte) {}); !slices.Equal(notices, want) {
			t.Errorf("a wall of %v m: %v", x, notices)
		}
	}
	server, _ := netcode.NewServer(yardGame(), netcode.ServerConfig{Mesh: rubble(t, 10)})
	client, notices := pair(t, server, yardGame(), func(packet []byte) {
		if wire.KindOf(packet) == wire.KindLevelPart {
			packet[60] ^= 1
		}
	})
	if meshOf(client.Walls()) != nil || !slices.Equal(notices, []netcode.Notice{netcode.LevelFailed}) || !server.World().Loading(1) {
		t.Errorf("with a bit changed: %v", notices)
	}
}

func TestAskingForALevelAgainAndAgainSendsEachByteOnce(t *testing.T) {
	mesh := rubble(t, 3000)
	server, _ := netcode.NewServer(yardGame(), netcode.ServerConfig{Mesh: mesh})
	client, _ := netcode.NewClient(0, yardGame(), netcode.ClientConfig{})
	var hello wire.Hello
	_ = new(wire.Decoder).Hello(client.Packets()[0].Data, &hello)
	id, _ := server.Join(0, hello, netcode.Player{})
	r, sent := rand.New(rand.NewPCG(1, 1)), 0
	for range 1000 {
		_ = server.Receive(0, id, new(wire.Encoder).LevelAsk(&wire.LevelAsk{Number: uint32(r.IntN(2)), Have: r.IntN(2) * r.IntN(len(mesh.Encode()))}))
		for _, packet := range server.Packets() {
			var part wire.LevelPart
			if new(wire.Decoder).LevelPart(packet.Data, &part) == nil {
				sent += len(part.Data)
			}
		}
	}
	if sent != len(mesh.Encode()) || server.Stats().BadPackets == 0 {
		t.Errorf("%d bytes were sent of %d; %+v", sent, len(mesh.Encode()), server.Stats())
	}
}

func TestALevelChangesLiveAndASlowLoaderHoldsUpNoOne(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(uint64(seed), 9))
		y, next := newYard(t, netcode.ServerConfig{Level: "first", Mesh: floored(t)}, uint64(seed)), rubble(t, 600)
		fast := y.join(named(t, "reference"), netcode.ClientConfig{Levels: ownCopy{next}})
		slow := y.join(named(t, "narrow"), netcode.ClientConfig{})
		target := y.world.Spawn(figure{State: body.State{Pos: vec{Y: 5}}})
		y.Run(5*time.Second + upTo(r, time.Second))

		var changedAt, backAt time.Duration
		firedOn := map[uint32]string{}
		fast.each = func(f *yardFrame) {
			drawn := f.Get(target.ID())
			if drawn == nil {
				return
			}
			if onNext := fast.Welcome().Level == "next"; onNext != (drawn.Position.Y < 0) || onNext != (meshOf(fast.Walls()) == next) {
				t.Fatalf("seed %d: on %q the target is at %v", seed, fast.Welcome().Level, drawn.Position)
			} else if onNext && backAt == 0 {
				backAt = y.Now
			}
			if shot, err := f.Shoot(drawn.Position.Add(eyes).Sub(f.Muzzle)); err == nil {
				firedOn[shot] = fast.Welcome().Level
			}
		}
		y.Run(time.Second)
		judged := len(y.records)
		if err := y.world.ChangeLevel("next", next); err != nil {
			t.Fatal(err)
		}
		changedAt, target.State.Pos.Y = y.Now, -5
		y.Run(100 * ms)
		if _, ok := y.world.Past(target.ID(), changedAt-100*ms); ok {
			t.Error("the past reaches across the change")
		}
		y.Run(2 * time.Second)
		if id := slow.Welcome().Player; backAt == 0 || backAt-changedAt > 600*ms || !y.world.Loading(id) || y.world.Loading(fast.Welcome().Player) {
			t.Fatalf("seed %d: the fast player was back after %v, and the slow one has %v of the level", seed, backAt-changedAt, slow.Stats().Loaded)
		}
		y.Run(12 * time.Second)
		counts := map[lagcomp.Reason]int{}
		for _, record := range y.records[judged:] {
			if counts[record.Reason]++; record.Reason != map[string]lagcomp.Reason{"first": lagcomp.LevelChanged, "next": lagcomp.Struck}[firedOn[record.Number]] {
				t.Fatalf("seed %d: a shot on %q is %s", seed, firedOn[record.Number], record.Reason)
			}
		}
		y.once(slow, func(f *yardFrame) {
			if len(counts) != 2 || f.Self == nil || meshOf(slow.Walls()).Hash() != next.Hash() || slow.Stats().Loss > 0.1 || slow.Err != nil {
				t.Errorf("seed %d: %v; the slow player has %+v", seed, counts, slow.Stats())
			}
		})
	}
}

func TestAClientOfProtocol1IsToldWhyItCannotHaveAMesh(t *testing.T) {
	r := defaultRig(t)
	old := r.joinWith(roundTrip(20*ms), netcode.ClientConfig{Protocol: wire.Version})
	r.Run(time.Second)
	_ = r.Server.World().ChangeLevel("next", floored(t))
	late := r.joinWith(roundTrip(20*ms), netcode.ClientConfig{Protocol: wire.Version})
	if r.Run(2 * time.Second); old.Err == nil || !errors.Is(late.Err, netcode.ErrProtocol) {
		t.Errorf("the one in the match has %v, and the newcomer %v", old.Err, late.Err)
	}
}

func TestAMaterialReachesTheVerdictAndThePenetrationRule(t *testing.T) {
	wall := func(material string, x, thickness float64) []level.Triangle {
		return block(material, vec{X: x - 1, Y: 2}, vec{X: x + 1, Y: 2 + thickness, Z: 3})
	}
	y := newYard(t, netcode.ServerConfig{Mesh: floored(t, wall("wood", 0, 0.1), wall("stone", 4, 0.1), wall("wood", 8, 0.3))}, 1)
	p := y.join(named(t, "reference"), netcode.ClientConfig{})
	y.Run(2 * time.Second)
	for _, c := range []struct {
		x, aside float64
		weapon   int
		reason   lagcomp.Reason
		cover    string
	}{
		{0, 0, 0, lagcomp.Blocked, "wood"}, {0, 0, 1, lagcomp.Struck, ""}, {4, 0, 1, lagcomp.Blocked, "stone"}, {8, 0, 1, lagcomp.Blocked, "wood"},
		{4, 0.2, 0, lagcomp.Stopped, "stone"}, {0, 0.2, 1, lagcomp.Wide, ""}, {20, 0.2, 0, lagcomp.Wide, ""},
	} {
		target := y.world.Spawn(figure{State: body.State{Pos: vec{X: c.x, Y: 5}}})
		y.put(p, vec{X: c.x})
		y.Run(time.Second)
		var trace netcode.Trace
		y.once(p, func(f *yardFrame) {
			trace = f.TraceWith(c.weapon, vec{X: c.aside, Y: 5})
			_, _ = f.ShootWith(c.weapon, vec{X: c.aside, Y: 5})
		})
		y.Run(time.Second)
		verdict, record := p.verdicts[len(p.verdicts)-1], y.records[len(y.records)-1]
		if verdict.Reason != c.reason || trace.Reason != c.reason || verdict.Cover != c.cover || record.Cover.Part != c.cover || trace.Cover.Part != c.cover {
			t.Errorf("%+v: the verdict is %+v, and the trace %+v", c, verdict, trace.Impact)
		}
		if c.reason == lagcomp.Struck {
			if passed := record.Hits[0].Passed; len(passed) != 1 || passed[0].Part != "wood" || !near(passed[0].Thickness, 0.1, 1e-6) {
				t.Errorf("it passed %+v", passed)
			}
		}
		y.world.Remove(target)
	}
}

func TestAMeshThatMovesIsCoverWhereItWasDrawn(t *testing.T) {
	leaf, _ := level.New(block("oak", vec{Y: -0.05}, vec{X: 1.5, Y: 0.05, Z: 3}), nil)
	g := yardGame()
	hitboxes := g.Hitboxes
	g.Hitboxes = func(s *figure, shapes []lagcomp.Shape) []lagcomp.Shape {
		if s.Deck {
			return append(shapes, leaf.Shape(s.Pos, geom.Turn(up, s.Yaw)))
		}
		return hitboxes(s, shapes)
	}
	match, _ := netsim.NewMatch(g, netcode.ServerConfig{Mesh: floored(t)}, 1)
	y := &yard{Match: match, t: t, world: match.Server.World()}
	y.world.Spawn(figure{State: body.State{Pos: vec{X: -3.5, Y: 5}}, Deck: true, Turning: 3})
	target := y.world.Spawn(figure{State: body.State{Pos: vec{X: -3, Y: 15}}})
	p, traced := y.join(named(t, "mobile"), netcode.ClientConfig{}), map[uint32]lagcomp.Impact{}
	y.Run(3 * time.Second)
	p.each = func(f *yardFrame) {
		aim := f.Get(target.ID()).Position.Add(eyes).Sub(f.Muzzle)
		impact := f.Trace(aim)
		if shot, err := f.Shoot(aim); err == nil {
			traced[shot] = impact
		}
	}
	y.Run(5 * time.Second)
	counts := map[string]int{}
	for _, v := range p.verdicts {
		if want := traced[v.Shot]; v.Outcome != lagcomp.Refused && (v.Reason != want.Reason || v.Outcome == lagcomp.Miss && v.Cover != want.Cover.Part) {
			t.Fatalf("%+v was traced as %+v", v, want)
		}
		counts[v.Cover+v.Part]++
	}
	if counts["oak"] < 50 || counts["head"] < 50 {
		t.Errorf("%v", counts)
	}
}

// meshOf returns the level's mesh, which is the last of its walls, or nil.
func meshOf(walls []lagcomp.Shape) *level.Mesh {
	if len(walls) == 0 {
		return nil
	}
	return level.Of(walls[len(walls)-1])
}
