package arena

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// Trace is recorded movement for targets to follow. Package trace reads one from a file.
type Trace interface {
	// Middle is where on the ground its players mostly are.
	Middle() geom.Vec3
	// Replay returns what moves the targets of one match, to be called once a tick.
	Replay() func(*netcode.World[State])
}

// leash is how far a target strays in a level before it turns back, in metres.
const leash = 6

// route is what a server-driven target is doing.
type route struct {
	runner bool
	home   geom.Vec3 // where it spawned
	input  Input
	until  time.Duration
}

// pace moves the runner between x=0 and x=4 at 4 m/s, turning every second.
func pace(w *world, s *State) {
	phase := (w.Time() % (2 * time.Second)).Seconds()
	if s.Yaw = 0; phase >= 1 {
		phase, s.Yaw = 2-phase, math.Pi
	}
	s.Vel = geom.Vec3{}
	s.StepTo(geom.Vec3{X: 4 * phase})
}

// wander drives a target as a restless player would.
func (m *match) wander(w *world, e *entity) {
	r := &e.State.route
	r.input.Jump = false
	if w.Time() >= r.until {
		yaw := float64(m.random.Float64()) * 2 * math.Pi
		heading := geom.Direction(yaw, 0)
		if back := r.home.Sub(e.State.Pos); !isOpen(w) && back.Len() > leash {
			heading = back.Unit()
		}
		r.until = w.Time() + time.Duration(300+m.random.IntN(1200))*time.Millisecond
		r.input = Input{
			MoveX: heading.X, MoveY: heading.Y, Yaw: yaw,
			Run: m.random.IntN(2) == 0, Crouch: m.random.IntN(6) == 0, Jump: m.random.IntN(4) == 0,
		}
	}
	m.move(w, e, r.input)
}
