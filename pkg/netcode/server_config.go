package netcode

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// ServerConfig tunes a [Server]. The zero value works; each zero field takes the default given.
type ServerConfig struct {
	Level         string      // passed to Game.Walls on both sides
	Mesh          *level.Mesh // the level's triangles, which clients get from the server: none
	TickRate      int         // ticks a second, from 10 to 128: 20
	SnapshotEvery int         // ticks per snapshot: 1
	MaxPlayers    int         // 256

	// RenderDelay is how far behind the snapshot stream clients draw: 100 ms, or 50 ms more than
	// the time between snapshots if that is longer.
	RenderDelay time.Duration
	// MinDelay and MaxDelay bound a client's adaptive delay: the time between snapshots, and 250 ms.
	MinDelay, MaxDelay time.Duration
	Coast              time.Duration // how long an entity moves on past its last sample: 250 ms
	Ease               time.Duration // how long it takes to ease back after a gap: 150 ms

	MaxRewind   time.Duration // the oldest frame that a shot may be fired from: 500 ms
	History     time.Duration // at least this much is kept for [World.Past]: MaxRewind
	DriftLimit  float64       // metres between a struck target and where no loss would have drawn it: 2
	MuzzleLimit float64       // metres between a shot's muzzle and where an honest client can have drawn it: 1

	// MaxInputDelay is the most [ClientConfig.InputDelay] that a client gets: MaxRewind, up to 1s. With a
	// negative value there is none. A client on protocol 1 that asks for more is turned away.
	MaxInputDelay time.Duration

	// HideBehindWalls does not send a player an enemy whom the level hides, and will hide for as long as the
	// player's latency. PeekSpeed is how fast that takes a player to be able to move, in metres a second: 8.
	// SeeThrough names the materials and parts that hide nothing, such as glass.
	HideBehindWalls bool
	PeekSpeed       float64
	SeeThrough      []string

	// MaxSpectators is how many may come only to watch, beside the players: none. They see the match
	// SpectatorDelay late, up to 5m, so that they cannot help a team.
	MaxSpectators  int
	SpectatorDelay time.Duration
	// KillCam is how much is kept for [World.KillCam], up to 10s: nothing.
	KillCam time.Duration
	// Recorder takes the match. Give each match its own.
	Recorder Recorder

	_ [0]func() // so that fields can be added: no == and no unkeyed literals
}

// resolve fills in the defaults, and returns the terms that clients are told.
func (c ServerConfig) resolve() (ServerConfig, wire.Terms, error) {
	c.TickRate = cmp.Or(c.TickRate, 20)
	c.SnapshotEvery = cmp.Or(c.SnapshotEvery, 1)
	if c.TickRate < 10 || c.TickRate > 128 {
		return c, wire.Terms{}, fmt.Errorf("the tick rate is %d; it must be from 10 to 128", c.TickRate)
	}
	if c.SnapshotEvery < 1 || c.SnapshotEvery > c.TickRate/2 {
		return c, wire.Terms{}, fmt.Errorf("a snapshot every %d ticks: at %d Hz that must be from 1 to %d",
			c.SnapshotEvery, c.TickRate, c.TickRate/2)
	}
	t := wire.Terms{Period: wire.Period(time.Second / time.Duration(c.TickRate)), SnapshotEvery: c.SnapshotEvery}
	t.RenderDelay = cmp.Or(c.RenderDelay, max(100*time.Millisecond, t.Interval()+50*time.Millisecond))
	t.MinDelay = cmp.Or(c.MinDelay, min(t.Interval(), t.RenderDelay))
	t.MaxDelay = cmp.Or(c.MaxDelay, max(250*time.Millisecond, t.RenderDelay))
	t.Coast = cmp.Or(c.Coast, 250*time.Millisecond)
	t.Ease = cmp.Or(c.Ease, 150*time.Millisecond)
	t.MaxRewind = cmp.Or(c.MaxRewind, 500*time.Millisecond)
	c.History = cmp.Or(c.History, t.MaxRewind)
	c.MaxInputDelay = min(max(cmp.Or(c.MaxInputDelay, t.MaxRewind), 0), time.Second)
	c.MaxPlayers = cmp.Or(c.MaxPlayers, 256)
	c.DriftLimit, c.MuzzleLimit, c.PeekSpeed = cmp.Or(c.DriftLimit, 2), cmp.Or(c.MuzzleLimit, 1), cmp.Or(c.PeekSpeed, 8)

	// A view reaches back one second, and must hold the samples on both sides of the render instant.
	const longestDelay = 750 * time.Millisecond
	// No client gets a shot to the server faster than a frame.
	const leastRoundTrip = 20 * time.Millisecond
	var err error
	switch {
	case len(c.Level) > wire.MaxName:
		err = fmt.Errorf("the level's name is longer than %d bytes", wire.MaxName)
	case c.MaxPlayers < 0, !(c.DriftLimit > 0), !(c.MuzzleLimit > 0), !(c.PeekSpeed > 0):
		err = errors.New("MaxPlayers, DriftLimit, MuzzleLimit and PeekSpeed must not be negative")
	case c.MaxSpectators < 0, c.SpectatorDelay < 0, c.SpectatorDelay > 5*time.Minute, c.KillCam < 0, c.KillCam > maxKillCam:
		err = fmt.Errorf("MaxSpectators must not be negative, SpectatorDelay must be from 0 to 5m, and KillCam from 0 to %v", maxKillCam)
	case min(t.Coast, t.Ease) < 0, max(t.Coast, t.Ease) > time.Second:
		err = errors.New("the Coast and Ease times must be from 0 to 1s")
	case t.MinDelay < 0, t.MinDelay > t.RenderDelay, t.RenderDelay > t.MaxDelay, t.MaxDelay > longestDelay:
		err = fmt.Errorf("the least, usual and greatest render delays are %v, %v and %v; they must rise in that order, up to %v",
			t.MinDelay, t.RenderDelay, t.MaxDelay, longestDelay)
	case t.MaxRewind <= t.RenderDelay:
		err = fmt.Errorf("the rewind limit of %v would refuse every shot: it must be more than the render delay of %v",
			t.MaxRewind, t.RenderDelay)
	case t.MaxRewind-leastDelay(&t) < leastRoundTrip:
		err = fmt.Errorf("the rewind limit of %v leaves no room for a round trip, with a snapshot every %v and %v of coasting: raise it by %v and the longest round trip",
			t.MaxRewind, t.Interval(), t.Coast, max(leastDelay(&t)-t.MaxRewind, 0)+leastRoundTrip)
	case t.MaxRewind > 5*time.Second, c.History > time.Minute:
		err = errors.New("the rewind limit can be 5s at most, and the history 1m")
	case c.History < t.MaxRewind:
		err = fmt.Errorf("the history of %v is shorter than the rewind limit of %v", c.History, t.MaxRewind)
	}
	return c, t, err
}

// ServerStats counts what a server has done, and every way in which it has fallen short.
type ServerStats struct {
	Players, Entities int

	Ticks        int
	LateTicks    int // started more than half a tick after their time
	SkippedTicks int // never run, after a stall

	Snapshots         int
	SnapshotBytes     int
	FullSnapshots     int // sent with no baseline
	WithheldSnapshots int // not sent: no budget, or no acknowledgements
	DeferredEntities  int // updates that the budget put off
	DroppedEffects    int // effects that a player was never sent, since no snapshot had room in time

	MissedInputs   int // ticks run on a repeated input
	LateInputs     int // arrived after their tick
	DroppedPresses int // inputs whose presses came over a second late
	StalePackets   int // overtaken or duplicated
	BadPackets     int // malformed, oversized or out of place

	Hits, Misses, Launches, Refusals int
	Impacts                          int // records of what launched entities did
	RebuiltMuzzles                   int // shots for which the client's prediction had to be run again

	ClampedValues int    // state fields that the game left outside their declared range
	ClampedField  string // the last such field

	// RoundedField is the last field found whose step changes its speed by over 5%: declare a finer one.
	// RoundedBy is 0.28 for 28% too fast, and -1 for one that stands still.
	RoundedField string
	RoundedBy    float64
}
