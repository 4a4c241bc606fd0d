package arena

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/arena/trace"
	"github.com/hindsight/hindsight/pkg/geom"
)

// route is what a server-driven target is doing.
type route struct {
	runner bool
	input  Input
	until  time.Duration
	life   int // of the trace's player that it replays
}

// pace moves the runner between x=0 and x=4 at 4 m/s, turning every second.
func pace(w *world, s *State) {
	from, phase := s.Pos, (w.Time() % (2 * time.Second)).Seconds()
	s.Pos, s.Yaw = geom.Vec3{X: 4 * phase}, 0
	if phase >= 1 {
		s.Pos.X, s.Yaw = 4*(2-phase), math.Pi
	}
	stride(s, from)
}

// wander drives a target as a restless player would.
func (m *match) wander(w *world, s *State) {
	r := &s.route
	r.input.Jump = false
	if w.Time() >= r.until {
		yaw := float64(m.random.Float64()) * 2 * math.Pi
		heading := geom.Direction(yaw, 0)
		r.until = w.Time() + time.Duration(300+m.random.IntN(1200))*time.Millisecond
		r.input = Input{
			MoveX: heading.X, MoveY: heading.Y, Yaw: yaw,
			Run: m.random.IntN(2) == 0, Crouch: m.random.IntN(6) == 0, Jump: m.random.IntN(4) == 0,
		}
	}
	move(w, s, r.input)
}

// LoadTrace reads a movement trace and checks that it fits the arena's coordinates.
func LoadTrace(path string) (*trace.Trace, error) {
	t, err := trace.Load(path)
	if err != nil {
		return nil, err
	}
	for tick, samples := range t.Ticks {
		for _, s := range samples {
			if max(math.Abs(s.X), math.Abs(s.Y), math.Abs(s.Z)) > Extent {
				return nil, fmt.Errorf("%s: player %d is more than %d m from the origin, %d ticks in; positions must be metres",
					path, s.Player, Extent, tick)
			}
		}
	}
	return t, nil
}

func position(s trace.Sample) geom.Vec3 { return geom.Vec3{X: s.X, Y: s.Y, Z: s.Z} }

// middle is where on the ground a trace's players mostly are.
func middle(t *trace.Trace) geom.Vec3 {
	var sum geom.Vec3
	var count float64
	for _, samples := range t.Ticks {
		for _, s := range samples {
			sum, count = sum.Add(geom.Vec3{X: s.X, Y: s.Y}), count+1
		}
	}
	return sum.Scale(1 / max(count, 1))
}

// replay moves one target for each living player of the trace, round and round.
func (m *match) replay(w *world) {
	ticks := m.Trace.Ticks
	elapsed := int(w.Time() / trace.Period)
	lap, now, next := elapsed/len(ticks), ticks[elapsed%len(ticks)], ticks[min(elapsed%len(ticks)+1, len(ticks)-1)]
	fraction := float64(w.Time()%trace.Period) / float64(trace.Period)
	for player, e := range m.replayed {
		if !slices.ContainsFunc(now, func(s trace.Sample) bool { return s.Player == player }) {
			w.Remove(e)
			delete(m.replayed, player)
		}
	}
	for _, from := range now {
		to := from
		if at := slices.IndexFunc(next, func(s trace.Sample) bool { return s.Player == from.Player && s.Life == from.Life }); at >= 0 {
			to = next[at]
		}
		e := m.replayed[from.Player]
		if e == nil {
			e = w.Spawn(State{Kind: Target, Health: MaxHealth})
			m.replayed[from.Player] = e
		}
		s := &e.State
		if s.route.life != from.Life || lap != m.lap {
			w.Teleport(e)
		}
		const radians = math.Pi / 180
		before := s.Pos
		s.Pos, s.route.life = position(from).Lerp(position(to), fraction), from.Life
		s.Yaw = (from.Yaw + float64(math.Remainder(to.Yaw-from.Yaw, 360)*fraction)) * radians
		s.Pitch = -(from.Pitch + float64((to.Pitch-from.Pitch)*fraction)) * radians
		stride(s, before)
	}
	m.lap = lap
}
