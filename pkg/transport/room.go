package transport

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// unacknowledgedFor is how long a snapshot may wait to leave. A peer that sends but never
// acknowledges does not idle out by itself.
const unacknowledgedFor = idleTimeout + 5*time.Second

// guest is a client as the server sees it.
type guest struct {
	*peer
	hello     wire.Hello
	greetedAt time.Time
	admitted  chan error

	id       wire.PlayerID
	flowedAt time.Duration // when a snapshot could last be sent
}

// room is one match. Its goroutine alone touches the match and the guests.
type room[S, I any] struct {
	server   *Server[S, I]
	name     string
	log      *zap.Logger
	match    *netcode.Server[S, I]
	epoch    time.Time
	guests   map[wire.PlayerID]*guest
	arrivals chan *guest
	expected int // guests on their way to arrivals; guarded by the server's lock

	mu    sync.Mutex
	stats netcode.ServerStats
}

func newRoom[S, I any](s *Server[S, I], name string) (*room[S, I], error) {
	match, err := netcode.NewServer(s.newGame(), s.config.Match)
	if err != nil {
		return nil, err
	}
	r := &room[S, I]{
		server: s, name: name, log: s.log.With(zap.String("room", name)), match: match, epoch: time.Now(),
		guests: map[wire.PlayerID]*guest{}, arrivals: make(chan *guest),
	}
	terms := match.Terms()
	r.log.Info("room", zap.Int("tick_rate", int(time.Second/time.Duration(terms.Period))),
		eventlog.Millis("max_rewind_ms", terms.MaxRewind), eventlog.Shapes("walls", match.World().Walls()))
	return r, nil
}

func (r *room[S, I]) published() netcode.ServerStats {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stats
}

func (r *room[S, I]) run(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for open := true; open; {
		select {
		case g := <-r.arrivals:
			g.admitted <- r.join(g)
		case <-timer.C:
			r.tick()
			timer.Reset(r.match.Next() - time.Since(r.epoch))
		case <-ctx.Done():
			for _, g := range r.guests {
				r.receive(g)
				r.leave(g, &DisconnectError{Cause: Shutdown})
			}
			open = false
		}
		r.flush()
		open = open && !r.closeIfEmpty()
	}
}

func (r *room[S, I]) join(g *guest) (err error) {
	r.server.mu.Lock()
	r.expected--
	r.server.mu.Unlock()
	if g.id, err = r.match.Join(g.greetedAt.Sub(r.epoch), g.hello); err != nil {
		return err
	}
	r.guests[g.id], g.flowedAt = g, time.Since(r.epoch)
	r.log.Info("joined", zap.String("player", g.hello.Name), zap.Stringer("addr", g.conn.RemoteAddr()))
	return nil
}

func (r *room[S, I]) leave(g *guest, why *DisconnectError) {
	r.match.Leave(g.id)
	delete(r.guests, g.id)
	r.log.Info("left", zap.String("player", g.hello.Name), zap.String("reason", string(why.Cause)), zap.String("detail", why.Detail))
}

func (r *room[S, I]) receive(g *guest) {
	g.drain(func(packet arrival, _ bool) {
		// The match counts bad packets.
		_ = r.match.Receive(packet.at.Sub(r.epoch), g.id, packet.data)
	})
}

func (r *room[S, I]) tick() {
	terms, now := r.match.Terms(), time.Since(r.epoch)
	for _, g := range r.guests {
		why := g.ended()
		if r.receive(g); why != nil {
			r.leave(g, why)
			continue
		}
		budget := g.budget(terms.Interval())
		if r.match.SetBudget(g.id, budget); budget > 0 {
			g.flowedAt = now
		} else if now-g.flowedAt > unacknowledgedFor {
			g.flowedAt = now
			go g.close(Stalled, "no snapshot was acknowledged for "+unacknowledgedFor.String())
		}
	}
	r.match.Advance(time.Since(r.epoch))
}

// flush sends the match's packets and logs its shots.
func (r *room[S, I]) flush() {
	for _, packet := range r.match.Packets() {
		switch g := r.guests[packet.To]; {
		case g == nil:
		case packet.Delivery == netcode.Latest:
			g.sendSnapshot(packet)
		default:
			g.send(packet)
		}
	}
	shots := r.match.Shots()
	for i := range shots {
		eventlog.Shot(r.log, &shots[i])
	}
	r.mu.Lock()
	r.stats = r.match.Stats()
	r.mu.Unlock()
}

func (r *room[S, I]) closeIfEmpty() bool {
	if len(r.guests) > 0 || r.name == defaultRoom {
		return false
	}
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.expected > 0 {
		return false
	}
	delete(s.rooms, r.name)
	final := r.match.Stats()
	final.Entities = 0
	addStats(&s.retired, final)
	return true
}
