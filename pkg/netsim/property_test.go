package netsim_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/toygame"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

var (
	propertySeeds = flag.Int("seeds", 12, "how many random matches the property test plays")
	propertySoak  = flag.Duration("soak", 4*time.Minute, "the virtual time that the long match lasts; try 24h")
)

type (
	propertyMatch = netsim.Match[toygame.State, toygame.Input]
	propertyFrame = netcode.Frame[toygame.State]
)

// propertyShot is what the shooter's own frame said of a shot, and how far the shot has got.
type propertyShot struct {
	impact  lagcomp.Impact
	target  wire.ID
	drawn   geom.Vec3
	weapon  int
	judged  bool
	outcome lagcomp.Outcome
}

// propertyPlayer plays at random, and checks every frame and every verdict.
type propertyPlayer struct {
	*netsim.Player[toygame.State, toygame.Input]
	t      *testing.T
	random *rand.Rand

	resting         bool
	drawnAt, actAt  time.Duration
	open            map[uint32]*propertyShot
	said, heard     int
	exact, refusals int
}

type propertyGame struct {
	*propertyMatch
	t       *testing.T
	random  *rand.Rand
	players []*propertyPlayer
}

func propertyStart(t *testing.T, random *rand.Rand, config netcode.ServerConfig) *propertyGame {
	match, err := netsim.NewMatch(toygame.New(8), config, random.Uint64())
	if err != nil {
		t.Fatal(err)
	}
	g := &propertyGame{propertyMatch: match, t: t, random: random}
	match.OnShot = func(record *netcode.ShotRecord) {
		for _, p := range g.players {
			if p.Welcome().Player == record.Player.ID {
				p.checkRecord(record)
			}
		}
	}
	return g
}

func (g *propertyGame) join(profile netsim.Profile, config netcode.ClientConfig) *propertyPlayer {
	player, err := g.Join(profile, config)
	if err != nil {
		g.t.Fatal(err)
	}
	p := &propertyPlayer{Player: player, t: g.t, random: g.random, open: map[uint32]*propertyShot{}}
	p.OnFrame = func(f *propertyFrame) {
		p.checkFrame(f)
		if !p.resting && f.Self != nil && g.Now >= p.actAt {
			p.actAt = g.Now + propertyUpTo(p.random, 400*time.Millisecond)
			p.act(f)
		}
	}
	g.players = append(g.players, p)
	return p
}

func (p *propertyPlayer) act(f *propertyFrame) {
	r := p.random
	p.Input = toygame.Input{X: r.Float64()*2 - 1, Y: r.Float64()*2 - 1, Yaw: r.Float64() * 7, Jump: r.IntN(8) == 0}
	if r.IntN(4) == 0 && toygame.Chat.Send(p.Client, toygame.Line{Number: p.said + 1}) == nil {
		p.said++
	}
	// About half of these graze the hull, where the least disagreement changes the verdict.
	aim := f.Entities[r.IntN(len(f.Entities))].Position.Sub(f.Muzzle).Add(geom.Vec3{Z: float64(r.IntN(2)) * (0.09 + 0.04*r.Float64())})
	shot := &propertyShot{impact: f.Trace(aim), weapon: toygame.Rifle}
	if shot.impact.Outcome == lagcomp.Hit {
		shot.target, shot.drawn = f.Entities[shot.impact.Target].ID, f.Entities[shot.impact.Target].Position
	}
	if r.IntN(10) == 0 {
		shot.weapon, shot.impact.Outcome = toygame.Blowpipe, lagcomp.Launched
	}
	if number, err := f.ShootWith(shot.weapon, aim); err == nil {
		p.open[number] = shot
	}
}

func (p *propertyPlayer) checkRecord(record *netcode.ShotRecord) {
	shot := p.open[record.Number]
	if shot == nil || shot.judged {
		p.t.Fatalf("a record of a shot that is not open: %+v", record)
	}
	shot.judged, shot.outcome = true, record.Outcome
	switch {
	case record.Outcome == lagcomp.Refused:
		p.refusals++
	case record.Outcome != shot.impact.Outcome,
		record.Outcome == lagcomp.Hit && (record.Target != shot.target || record.TargetPos != shot.drawn || record.Distance != shot.impact.Distance):
		p.t.Fatalf("the shooter saw %+v, but the server %+v", shot, record)
	default:
		p.exact++
	}
}

func (p *propertyPlayer) checkFrame(f *propertyFrame) {
	if f.Time < p.drawnAt {
		p.t.Fatalf("render time went from %v back to %v, with notices %v", p.drawnAt, f.Time, f.Notices)
	}
	p.drawnAt = f.Time
	for _, verdict := range f.Verdicts {
		if shot := p.open[verdict.Shot]; shot == nil || shot.outcome != verdict.Outcome {
			p.t.Fatalf("the verdict %+v does not answer %+v", verdict, shot)
		}
		delete(p.open, verdict.Shot)
	}
	for _, message := range f.Messages {
		line, _ := toygame.Chat.Open(message)
		if p.heard++; line.Number != p.heard {
			p.t.Fatalf("line %d came in place of line %d", line.Number, p.heard)
		}
	}
}

// settle mends every link and lets the players rest, and then checks that nothing is left over.
func (g *propertyGame) settle() {
	for _, p := range g.players {
		p.resting, p.Input, p.FrameTime = true, toygame.Input{}, time.Second/60
		p.SetProfile(netsim.Profile{Delay: 10 * time.Millisecond})
		g.Server.SetSnapshotBudget(p.Welcome().Player, wire.MaxDatagram)
	}
	g.Run(8 * time.Second)
	for _, p := range g.players {
		if stats := p.Stats(); len(p.open) > 0 || stats.OpenShots > 0 || p.heard != p.said || stats.BadPackets > 0 {
			g.t.Errorf("%d shots and %d lines are unanswered: %+v", len(p.open), p.said-p.heard, stats)
		}
	}
	if stats := g.Server.Stats(); stats.BadPackets > 0 || stats.ClampedValues > 0 {
		g.t.Errorf("the server has %+v", stats)
	}

	// Stop just before a snapshot, when the one before it has had time to arrive and be read.
	terms := g.Server.Terms()
	for _, p := range g.players {
		p.SetProfile(netsim.Profile{})
		p.FrameTime = time.Millisecond
	}
	g.Run(2*terms.Interval() - g.Now%terms.Interval() + time.Duration(terms.Period)*9/10 + terms.Interval())
	for _, p := range g.players {
		p.checkMirror(g.Server.World())
	}
}

func (p *propertyPlayer) checkMirror(world *netcode.World[toygame.State]) {
	mirrored := map[wire.ID]bool{}
	for e := range p.Newest() {
		mirrored[e.ID] = true
		if truth := world.Get(e.ID); truth == nil || truth.State.Pos != e.State.Pos || truth.State.Lit != e.State.Lit {
			p.t.Errorf("the client has %+v, and the server %+v", e, truth)
		}
	}
	self := world.Avatar(p.Welcome().Player)
	for e := range world.All() {
		if !mirrored[e.ID()] && e.State.Pos.Dist(self.State.Pos) < toygame.ViewRadius {
			p.t.Errorf("the client lacks %+v", e)
		}
	}
}

func propertyUpTo(random *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(most) + 1))
}

func propertyProfile(r *rand.Rand) netsim.Profile {
	p := netsim.Profile{
		Delay: propertyUpTo(r, 150*time.Millisecond), Loss: 0.5 * r.Float64() * r.Float64(),
		Burst: 1 + 9*r.Float64(), Duplicate: 0.2 * r.Float64(), Reorder: r.IntN(4) > 0,
	}
	p.Jitter = propertyUpTo(r, p.Delay)
	return p
}

// disturb does one bad thing to one player, or to the server.
func (g *propertyGame) disturb() {
	r := g.random
	switch p := g.players[r.IntN(len(g.players))]; r.IntN(9) {
	case 0, 1:
		p.Up.SetProfile(propertyProfile(r))
		p.Down.SetProfile(propertyProfile(r))
	case 2, 3:
		path := []*netsim.Path{p.Up, p.Down}[r.IntN(2)]
		path.SetProfile(netsim.Profile{Loss: 1})
		g.Run(propertyUpTo(r, 3*time.Second))
		path.SetProfile(propertyProfile(r))
	case 4:
		p.FrameTime = time.Second / time.Duration(10+r.IntN(231))
	case 5:
		g.Server.SetSnapshotBudget(p.Welcome().Player, 60+r.IntN(150))
	case 6:
		p.SetSwitches(wire.Switches{NoInterpolation: r.IntN(3) == 0, NoCoasting: r.IntN(3) == 0})
	case 7:
		g.Stall(propertyUpTo(r, 600*time.Millisecond))
	case 8:
		// A detour, long enough that the render clock cannot slew to it.
		p.Down.SetProfile(netsim.Profile{Delay: 400*time.Millisecond + propertyUpTo(r, time.Second)})
		g.Run(propertyUpTo(r, 6*time.Second))
		p.Down.SetProfile(propertyProfile(r))
	}
}

func TestPromisesHoldOnArbitraryLinks(t *testing.T) {
	var exact, refusals, lost, duplicated, reordered, deferred, ran int
	for seed := range *propertySeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 7))
			g := propertyStart(t, r, netcode.ServerConfig{TickRate: []int{10, 20, 20, 30, 64, 128}[r.IntN(6)], SnapshotEvery: 1 + r.IntN(2)})
			g.Now = propertyUpTo(r, 1000*time.Hour)
			for range 3 {
				g.join(propertyProfile(r), netcode.ClientConfig{
					AdaptiveDelay: r.IntN(2) == 0, NoEasing: r.IntN(4) == 0, InputDelay: time.Duration(r.IntN(3)) * 30 * time.Millisecond,
				}).Drift = (r.Float64()*2 - 1) * 1e-3
			}
			for range 15 {
				g.Run(propertyUpTo(r, 2*time.Second))
				g.disturb()
			}
			g.settle()
			ran, deferred = ran+1, deferred+g.Server.Stats().DeferredEntities
			for _, p := range g.players {
				link := p.Down.Stats()
				exact, refusals = exact+p.exact, refusals+p.refusals
				lost, duplicated, reordered = lost+link.Lost, duplicated+link.Duplicated, reordered+link.Reordered
			}
		})
	}
	t.Logf("%d shots exact and %d refused; %d packets lost, %d duplicated and %d reordered; %d updates deferred",
		exact, refusals, lost, duplicated, reordered, deferred)
	// Refusing every shot, or a link that did nothing, would keep every promise too.
	if ran >= 10 && (exact < refusals || min(exact, lost, duplicated, reordered, deferred) == 0) {
		t.Error("the matches did not test what they should")
	}
}

func TestALongMatchNeitherDriftsNorGrows(t *testing.T) {
	g := propertyStart(t, rand.New(rand.NewPCG(1, 7)), netcode.ServerConfig{})
	awful, _ := netsim.ProfileNamed("awful")
	for _, drift := range []float64{-200e-6, 200e-6} {
		g.join(awful, netcode.ClientConfig{}).Drift = drift
	}
	// Each quarter, a stream of visitors comes and goes, and then the state of things is taken.
	const visit = 10 * time.Second
	var firstHeap uint64
	for quarter := range 4 {
		var behind [2]time.Duration
		visits := max(*propertySoak/4/visit, 1)
		for range visits {
			visitor := g.join(awful, netcode.ClientConfig{})
			g.Run(visit)
			g.Leave(visitor.Player)
			g.players = g.players[:2]
			for i, p := range g.players {
				behind[i] += g.Now - p.drawnAt
			}
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		if quarter == 0 {
			firstHeap = memory.HeapAlloc
		}
		behind[0], behind[1] = behind[0]/visits, behind[1]/visits
		t.Logf("at %v: heap %d KiB, frames %v behind the server", g.Now, memory.HeapAlloc>>10, behind)
		if memory.HeapAlloc > firstHeap+512<<10 {
			t.Errorf("the heap grew from %d to %d bytes", firstHeap, memory.HeapAlloc)
		}
		// The link's delay, the render delay, and up to a frame since the last was drawn.
		for _, lag := range behind {
			if want := awful.Delay + g.Server.Terms().RenderDelay; (lag - want).Abs() > 25*time.Millisecond {
				t.Errorf("frames are %v behind the server, not %v", lag, want)
			}
		}
	}
	for _, p := range g.players {
		t.Logf("%d shots exact and %d refused, %d restarts", p.exact, p.refusals, p.Stats().Restarts)
		if p.Down.Stats().Lost == 0 || p.exact < 5*p.refusals {
			t.Errorf("the link did %+v", p.Down.Stats())
		}
	}
	g.settle()
}
