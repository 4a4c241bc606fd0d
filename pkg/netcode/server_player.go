package netcode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/witness"
	"github.com/hindsight/hindsight/pkg/netcode/clock"
	"github.com/hindsight/hindsight/pkg/wire"
)

// player is what the server keeps of someone for as long as they are in the match.
type player struct {
	Player
	avatar   wire.ID
	kicked   bool
	lastShot uint32
	delayed  bool // a spectator in the gallery
	team     int
	watches  wire.Viewpoint
	sees     standing
	centre   geom.Vec3 // where their avatar is, or last was
	eye      *eye      // the same for hiding; nil if they never had one
	arsenal  arsenal
	link
}

// standing is whose fields a player is sent: their own and their team's, or those of one whom they follow.
type standing struct {
	as   wire.PlayerID
	team int
}

// link is what it keeps for one connection of theirs.
type link struct {
	version  int
	sequence uint32
	echo     echo
	heardAt  time.Duration
	received uint8
	rtt      clock.RTT

	inputs     inputQueue
	inputDelay wire.Tick

	witness   *witness.Witness
	seed      uint64
	fired     []uint32     // by weapon
	queued    int          // shots that wait to be judged
	dismissed bool         // no more are taken
	launches  []launched   // that the client may still be predicting by itself
	jumps     []jump       // see understudy
	replaysAt wire.Instant // when its allowance of replays is whole again

	download
	lag wire.Instant // how far their own instant is ahead of the one that they draw others at

	reported     wire.View // the last that was taken down,
	reports      int       // and how many have been since the last tick
	killCamUntil wire.Tick

	group           int // its coder, from 1
	sent            *delta.Ring
	ack             wire.Held
	ackedAt, sentAt time.Duration
	lastSent        wire.Tick
	tracks          []track
	owed
	deferredAt wire.Tick // the last snapshot that left something out
	budget     int
}

// echo is the packet that the next snapshot tells the client about.
type echo struct {
	sequence uint16
	received uint8
	at       time.Duration
	fresh    bool
}

func newLink(now time.Duration, terms *wire.Terms, version int, inputDelay wire.Tick, inputWidth int) link {
	return link{
		version: version, inputs: newInputQueue(terms, inputWidth), inputDelay: inputDelay, witness: witness.New(*terms, inputDelay),
		sent: delta.NewRing(terms), ackedAt: now, budget: wire.MaxDatagram,
	}
}

// hear takes a packet's header, and reports whether the packet is the newest. Each repeats all that is
// unacknowledged, so an older one has nothing to add.
func (l *link) hear(now time.Duration, in *wire.Input, period wire.Period) bool {
	l.received++
	// The first packet after a snapshot is echoed. The last would never be one that came too late
	// for its tick, and those are the ones that the client must hear of.
	if l.heardAt = now; !l.echo.fresh {
		l.echo = echo{uint16(in.Sequence), l.received, now, true}
	}
	if int32(in.Sequence-l.sequence) <= 0 && l.sequence != 0 {
		return false
	}
	if l.sequence = in.Sequence; in.Ack.Newest > l.ack.Newest {
		l.ackedAt = now
		l.rtt.Observe(now - period.Duration(in.Ack.Newest.Instant()) - in.AckHold)
	}
	l.ack, l.lag = in.Ack, in.View.Own-in.View.At
	return true
}

func findPlayer(players []*player, id wire.PlayerID) *player {
	at, found := slices.BinarySearchFunc(players, id, func(p *player, id wire.PlayerID) int { return cmp.Compare(p.ID, id) })
	if !found {
		return nil
	}
	return players[at]
}

// count returns how many are spectators, or how many are not.
func count(players []*player, spectators bool) (n int) {
	for _, p := range players {
		if p.Spectator == spectators {
			n++
		}
	}
	return n
}
