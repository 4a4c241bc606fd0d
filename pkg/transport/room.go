//go:build !js

package transport

import (
	"context"
	"fmt"
	"math/bits"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// room is one match. Its goroutine alone touches the match, the seats and their guests, and runs the
// game's code only through the watchdog.
type room[S, I any] struct {
	server   *Server[S, I]
	name     string
	log      *zap.Logger
	arrivals chan *guest
	closed   chan struct{}
	expected int // guests on their way to arrivals; guarded by the server's lock

	dog        watchdog
	match      *netcode.Server[S, I]
	epoch      time.Time
	seats      map[wire.PlayerID]*seat
	reviewedAt time.Duration
	stopping   bool
	level      string          // the one whose walls the log has
	warnedOf   map[string]bool // fields; a game declares a bounded number

	mu    sync.Mutex
	stats netcode.ServerStats
}

func newRoom[S, I any](s *Server[S, I], name string) *room[S, I] {
	return &room[S, I]{
		server: s, name: name, log: s.log.With(zap.String("room", name)),
		arrivals: make(chan *guest), closed: make(chan struct{}), seats: map[wire.PlayerID]*seat{}, warnedOf: map[string]bool{},
	}
}

func (r *room[S, I]) published() netcode.ServerStats {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stats
}

func (r *room[S, I]) publish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.match != nil {
		r.stats = r.match.Stats()
	}
}

func (r *room[S, I]) run(ctx context.Context) {
	defer close(r.closed)
	stack, ended := r.dog.run(ctx, func() {
		if crash := guard(func() { r.play(ctx) }); crash != nil {
			r.abort(crash)
		}
	})
	if stack != "" {
		r.giveUp(stack, ended)
	}
	if stack == "" && r.match != nil {
		r.match.Close()
	}
	r.log.Info("room_closed")
}

func (r *room[S, I]) play(ctx context.Context) {
	var match *netcode.Server[S, I]
	var err error
	r.dog.patient = true
	r.dog.call(func() { match, err = newMatch(r.server.newGame, &r.server.config, r.name) })
	r.dog.patient = false
	if err != nil {
		panic(err) // the default room was sound when Listen checked it, so the game's code is at fault
	}
	terms := match.Terms()
	r.match, r.epoch = match, r.server.stagger(time.Duration(terms.Period))
	eventlog.Room(r.log, terms, match.World().Walls())
	r.level = match.World().Level()

	timer := time.NewTimer(match.Next())
	defer timer.Stop()
	for stop := ctx.Done(); !r.retireIfEmpty(); {
		select {
		case g := <-r.arrivals:
			g.admitted <- r.join(g)
			r.flush()
		case <-timer.C:
			r.tick()
			timer.Reset(r.match.Next() - time.Since(r.epoch))
		case <-stop:
			// The match goes on until the goodbyes are through, so that what is on its way is taken.
			stop, r.stopping = nil, true
			for _, st := range r.seats {
				r.dismiss(st, Shutdown, stopping)
			}
		}
	}
}

func newMatch[S, I any](newGame func(string) netcode.Game[S, I], config *ServerConfig, room string) (*netcode.Server[S, I], error) {
	match := config.Match
	if config.Configure != nil {
		config.Configure(room, &match)
	}
	// The twin is made first, so that a caller who remembers the last game of each room has the real one.
	twin := newGame(room)
	server, err := netcode.NewServer(newGame(room), match)
	if err == nil {
		server.ReplayWith(twin)
		server.SpreadWith(atOnce)
	}
	return server, err
}

// stagger returns a new room's epoch, up to a tick ago. Each room's ticks fall halfway through the
// widest gap that the earlier rooms left, so that they do not wait for each other.
func (s *Server[S, I]) stagger(period time.Duration) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.firstRoomAt.IsZero() {
		s.firstRoomAt = now
	}
	phase := period * time.Duration(bits.Reverse8(s.roomsOpened)) / 256
	s.roomsOpened++
	return now.Add(-(now.Sub(s.firstRoomAt) + phase) % period)
}

func (r *room[S, I]) tick() {
	now := time.Since(r.epoch)
	late := now - r.match.Next()
	for _, st := range r.seats {
		g := st.guest
		if g == nil {
			if r.stopping || now-st.lostAt > r.server.limits.Grace {
				r.leave(st, st.lost)
			}
			continue
		}
		why := g.ended()
		if r.receive(st); why != nil {
			r.disconnected(st, why)
			continue
		}
		budget := g.out.snapshotBudget()
		if r.match.SetSnapshotBudget(st.ID, budget); budget > 0 {
			g.flowedAt = now
		}
	}
	r.dog.call(func() { r.match.Advance(time.Since(r.epoch)) })
	r.flush()
	if now-r.reviewedAt >= time.Second {
		r.reviewedAt = now.Truncate(time.Second)
		r.review(now)
	}
	if observe := r.server.config.Observer.Tick; observe != nil {
		r.dog.call(func() { observe(TickSample{Room: r.name, Late: max(late, 0), Took: time.Since(r.epoch) - now}) })
	}
}

func (r *room[S, I]) receive(st *seat) {
	g := st.guest
	g.in.drain(func(packet arrival, _ bool) {
		var err error
		r.dog.call(func() { err = r.match.Receive(packet.at.Sub(r.epoch), st.ID, packet.data) })
		if err != nil && !g.faults.Allow() {
			g.expel(Violation, "too many malformed packets; the last: "+err.Error())
		}
	})
}

// flush sends the match's packets and logs its shots.
func (r *room[S, I]) flush() {
	r.sendPackets()
	for _, kick := range r.match.Kicks() {
		if st := r.seats[kick.Player]; st != nil {
			r.dismiss(st, Kicked, printable(kick.Reason))
		}
	}
	r.logShots()
	if w := r.match.World(); w.Level() != r.level {
		r.level = w.Level()
		eventlog.LevelChanged(r.log, r.level, w.Walls())
	}
	r.publish()
	r.warnOfRounding()
}

func (r *room[S, I]) warnOfRounding() {
	if field := r.stats.RoundedField; field != "" && !r.warnedOf[field] {
		r.warnedOf[field] = true
		r.log.Warn("warning", zap.String("detail", fmt.Sprintf(
			"rounding the field %q to its step changes its speed by %+.0f%%; declare a finer step", field, 100*r.stats.RoundedBy)))
	}
}

func (r *room[S, I]) sendPackets() {
	packets := r.match.Packets()
	for _, packet := range packets {
		if st := r.seats[packet.To]; st != nil && st.guest != nil && !st.guest.leaving {
			st.guest.out.send(packet)
			if packet.Delivery == netcode.Latest {
				st.guest.snapshots++
			}
		}
	}
	for _, packet := range packets {
		if packet.Delivery != netcode.Ordered {
			continue
		}
		if st := r.seats[packet.To]; st != nil && st.guest != nil {
			st.guest.out.release()
		}
	}
}

func (r *room[S, I]) logShots() {
	shots := r.match.Shots()
	for i := range shots {
		eventlog.Shot(r.log, &shots[i])
		if observe := r.server.config.Observer.Shot; observe != nil {
			r.dog.call(func() { observe(r.name, &shots[i]) })
		}
	}
}

func (r *room[S, I]) retireIfEmpty() bool {
	if len(r.seats) > 0 || r.name == defaultRoom && !r.stopping {
		return false
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if r.expected > 0 {
		return false
	}
	r.publish()
	r.retire()
	return true
}

// retire frees the room's name and adds its published counts to the totals. The caller holds the server's lock.
func (r *room[S, I]) retire() {
	if r.server.rooms[r.name] != r {
		return
	}
	delete(r.server.rooms, r.name)
	final := r.published()
	final.Players, final.Entities = 0, 0
	addStats(&r.server.totals.ServerStats, final)
}
