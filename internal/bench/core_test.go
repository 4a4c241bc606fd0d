package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

const framesPerTick = 3

// crowd is a server and its clients joined by plain calls, so that only the core is measured.
type crowd struct {
	server  *netcode.Server[arena.State, arena.Input]
	clients []*netcode.Client[arena.State, arena.Input]
	minds   []*bot.Bot
	now     time.Duration
	shots   int
	lose    func() bool // decides whether a snapshot is lost, if set

	inServer, inClients time.Duration
}

func newCrowd(tb testing.TB, game netcode.Game[arena.State, arena.Input], players int, every time.Duration) *crowd {
	return newCrowdWith(tb, game, players, every, netcode.ServerConfig{})
}

func newCrowdWith(tb testing.TB, game netcode.Game[arena.State, arena.Input], players int, every time.Duration, config netcode.ServerConfig) *crowd {
	config.Level = arena.Open
	server, err := netcode.NewServer(game, config)
	if err != nil {
		tb.Fatal(err)
	}
	c := &crowd{server: server}
	for n := range players {
		client, err := netcode.NewClient(0, game, netcode.ClientConfig{})
		if err != nil {
			tb.Fatal(err)
		}
		var hello wire.Hello
		_ = new(wire.Decoder).Hello(client.Packets()[0].Data, &hello)
		if _, err := server.Join(0, hello, netcode.Player{}); err != nil {
			tb.Fatal(err)
		}
		mind := bot.New(bot.Perfect, uint64(n))
		mind.Every = every
		c.clients, c.minds = append(c.clients, client), append(c.minds, mind)
	}
	// Long enough for every ring to have gone round, and grown to its size.
	for range 200 {
		c.tick()
	}
	c.inServer, c.inClients, c.shots = 0, 0, 0
	return c
}

func (c *crowd) tick() {
	for range framesPerTick {
		c.now += time.Second / tickRate / framesPerTick
		for n, client := range c.clients {
			started := time.Now()
			frame := client.Update(c.now, c.minds[n].Input)
			c.inClients += time.Since(started)
			c.minds[n].Play(frame)
			started = time.Now()
			for _, packet := range client.Packets() {
				_ = c.server.Receive(c.now, wire.PlayerID(n+1), packet.Data)
			}
			c.inServer += time.Since(started)
		}
	}
	c.now = c.now.Round(time.Second / tickRate)
	started := time.Now()
	c.server.Advance(c.now)
	packets := c.server.Packets()
	c.shots += len(c.server.Shots())
	c.inServer += time.Since(started)
	started = time.Now()
	for _, packet := range packets {
		if c.lose == nil || packet.Delivery != netcode.Latest || !c.lose() {
			_ = c.clients[packet.To-1].Receive(c.now, packet.Data)
		}
	}
	c.inClients += time.Since(started)
}

func TestTheSteadyTickAndFrameAllocateNothing(t *testing.T) {
	for name, options := range map[string]arena.Options{"all in view": {NPCs: 20}, "by interest": {NPCs: 20, ViewRadius: 1000}} {
		c := newCrowd(t, options.Game(), 4, time.Millisecond)
		// Rapid fire comes first, so that every table has had its most tracers.
		for range 600 {
			c.tick()
		}
		for _, mind := range c.minds {
			mind.Every = 250 * time.Millisecond
		}
		// One run of many ticks, so that the result is a total and not a mean rounded down.
		if allocations := testing.AllocsPerRun(1, func() {
			for range 100 {
				c.tick()
			}
		}); allocations != 0 || c.server.Stats().Hits < 100 {
			t.Errorf("%s: %v allocations in 100 ticks; %+v", name, allocations, c.server.Stats())
		}
	}
}

func TestAnEmptiedMatchGivesBackItsPlayersMemory(t *testing.T) {
	before := heap()
	c := newCrowdWith(t, arena.Options{}.Game(), 32, time.Second, netcode.ServerConfig{KillCam: 3 * time.Second})
	// Loss gives the clients different baselines, and so rows of their own.
	random := rand.New(rand.NewPCG(1, 1))
	c.lose = func() bool { return random.IntN(2) == 0 }
	for range 100 {
		c.tick()
	}
	c.clients, c.minds = nil, nil
	full := heap() - before
	for n := range 32 {
		c.server.Leave(wire.PlayerID(n + 1))
	}
	for range 200 {
		c.now += time.Second / tickRate
		c.server.Advance(c.now)
	}
	if empty := heap() - before; empty > full/3 {
		t.Errorf("%.0f bytes with 32 players, and still %.0f with none", full, empty)
	}
	runtime.KeepAlive(c)
}

func BenchmarkMatchOf64(b *testing.B) {
	c := newCrowd(b, arena.Options{}.Game(), 64, time.Second)
	b.ReportAllocs()
	for b.Loop() {
		c.tick()
	}
	b.ReportMetric(c.inServer.Seconds()*1e6/float64(b.N), "server-µs/tick")
	b.ReportMetric(c.inClients.Seconds()*1e6/float64(b.N*64*framesPerTick), "client-µs/frame")
}

// BenchmarkShot times the judging of shots against 64 players with bone hitboxes: the checks, the
// rebuilt frame, the ray, both other methods and the verdict. The game's own hooks mark when one
// shot is done, so the time between two in a tick is one whole shot.
func BenchmarkShot(b *testing.B) {
	game := arena.Options{}.Game()
	var last time.Time
	var spent time.Duration
	var shots int
	game.Rules = func(*netcode.World[arena.State]) { last = time.Time{} }
	game.Shot = func(*netcode.World[arena.State], *netcode.Shot[arena.State]) {
		if !last.IsZero() {
			spent, shots = spent+time.Since(last), shots+1
		}
		last = time.Now()
	}
	c := newCrowd(b, game, 64, time.Second)
	spent, shots = 0, 0
	for b.Loop() {
		c.tick()
	}
	b.ReportMetric(spent.Seconds()*1e6/float64(shots), "µs/shot")
}

// BenchmarkWorld compares 10,000 entities with 1,000 at the same density. The two take turns, so that
// a change in the machine's speed falls on both.
func BenchmarkWorld(b *testing.B) {
	sizes := [2]int{1000, 10_000}
	var worlds [2]*crowd
	var micros, megabytes [2]float64
	empty := heap()
	for i, entities := range sizes {
		worlds[i] = newWorld(b, entities)
	}
	for b.Loop() {
		for i, c := range worlds {
			// The first ticks refill the caches that the other world emptied, and are not counted.
			ticks := 100_000 / sizes[i]
			for range ticks / 2 {
				c.tick()
			}
			c.inServer = 0
			for range ticks {
				c.tick()
			}
			micros[i] += c.inServer.Seconds() * 1e6 / float64(ticks)
		}
	}
	for i, c := range worlds {
		stats := c.server.Stats()
		b.ReportMetric(float64(stats.SnapshotBytes)/float64(stats.Snapshots), fmt.Sprint("B/snapshot-of-", sizes[i]))
		c.clients = nil
	}
	both := heap()
	worlds[1].server = nil
	small := heap()
	runtime.KeepAlive(worlds)
	megabytes[0], megabytes[1] = (small-empty)/1e6, (both-small)/1e6
	for i, entities := range sizes {
		b.ReportMetric(micros[i]/float64(b.N), fmt.Sprint("µs/tick-of-", entities))
		b.ReportMetric(megabytes[i], fmt.Sprint("MB-for-", entities))
	}
	b.ReportMetric(micros[1]/micros[0], "time-ratio")
}

// newWorld has one wandering entity per 100 m², and one player, who sees 40 m, per 100 entities.
// Wanderers are kept inside and players out of sight of the edge, or a small world would be the thinner.
func newWorld(b *testing.B, entities int) *crowd {
	b.Helper()
	random, half := rand.New(rand.NewPCG(1, 1)), 5*math.Sqrt(float64(entities))
	edge := func(kind arena.Kind) float64 {
		if kind == arena.Player {
			return half - 44
		}
		return half
	}
	anywhere := func(kind arena.Kind) arena.State {
		at := geom.Vec3{X: random.Float64() - 0.5, Y: random.Float64() - 0.5}.Scale(2 * edge(kind))
		return arena.Figure(kind, at)
	}
	game := arena.Options{ViewRadius: 40}.Game()
	game.Join = func(*netcode.World[arena.State], netcode.Player) arena.State { return anywhere(arena.Player) }
	game.Start = func(w *netcode.World[arena.State]) {
		for range entities {
			w.Spawn(anywhere(arena.Target))
		}
	}
	rules := game.Rules
	game.Rules = func(w *netcode.World[arena.State]) {
		if rules(w); w.Tick()%50 != 0 {
			return
		}
		for e := range w.All() {
			at, edge := &e.State.Pos, edge(e.State.Kind)
			at.X, at.Y = 2*min(max(at.X, -edge), edge)-at.X, 2*min(max(at.Y, -edge), edge)-at.Y
		}
	}
	return newCrowd(b, game, entities/100, 0)
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func TestClientsThatJoinedAtDifferentTimesDecodeSharedRows(t *testing.T) {
	mobile, _ := netsim.ProfileNamed("mobile")
	match, err := netsim.NewMatch(arena.Options{NPCs: 20}.Game(), arena.Options{}.Configure(netcode.ServerConfig{}), 1)
	if err != nil {
		t.Fatal(err)
	}
	var players []*netsim.Player[arena.State, arena.Input]
	for n := range 12 {
		player, err := match.Join([]netsim.Profile{{}, mobile}[n%2], netcode.ClientConfig{})
		if err != nil {
			t.Fatal(err)
		}
		players = append(players, player)
		match.Run(2 * time.Second)
	}
	for n, player := range players {
		if s := player.Stats(); s.BadPackets != 0 || s.Snapshots < 25 {
			t.Errorf("client %d could not decode %d snapshots, and kept %d", n, s.BadPackets, s.Snapshots)
		}
	}
}

// BenchmarkRecording plays two equal matches by turns, so that the machine's moods fall on both. It times the
// server's own calls; the writing is done beside them.
func BenchmarkRecording(b *testing.B) {
	folder, err := replay.OpenFolder(replay.FolderConfig{Dir: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	plain := newCrowd(b, arena.Options{}.Game(), 10, 250*time.Millisecond)
	recorded := newCrowdWith(b, arena.Options{}.Game(), 10, 250*time.Millisecond, netcode.ServerConfig{Recorder: folder.Match("main")})
	var ratios []float64
	for b.Loop() {
		plain.inServer, recorded.inServer = 0, 0
		plain.tick()
		recorded.tick()
		ratios = append(ratios, float64(recorded.inServer)/float64(plain.inServer))
	}
	recorded.server.Close()
	folder.Wait()
	slices.Sort(ratios)
	stats := folder.Stats()
	b.ReportMetric(100*(ratios[len(ratios)/2]-1), "%-more-tick")
	b.ReportMetric(float64(stats.Bytes)/1000/float64(recorded.server.Stats().Ticks-stats.LostTicks)*60*tickRate, "kB/minute")
}
