package body

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
)

const (
	// slip is how far a body that follows the ground may slide down something steep to find it.
	slip = 0.05
	// maxStrides bounds the work of one tick. Beyond it strides are longer, and may fail to climb stairs.
	maxStrides = 16
)

// motion is a body on its way through one tick.
type motion struct {
	tracer
	footing
	vel  geom.Vec3
	left float64 // seconds
}

// run uses up the tick, in which the body may leave the ground and land again.
func (m *motion) run(wish geom.Vec3) {
	start, forwards := m.footing, m.grounded && m.vel.Dot(wish) > 0
	for phase := 0; phase < 4 && m.left > 0; phase++ {
		if m.grounded {
			m.walk()
		} else {
			m.fly()
		}
	}
	// Uneven ground can turn a body back, from where it would come again. Never losing way rules that out.
	if forwards && m.feet.Sub(start.feet).Dot(wish) < 0 {
		m.footing, m.vel = start, geom.Vec3{}
	} else if forwards && m.vel.Dot(wish) < 0 {
		m.vel = up(m.vel.Z)
	}
}

func (m *motion) land(drop float64) bool {
	if m.footing = m.settle(m.feet, drop+tolerance, slip); m.grounded {
		m.vel.Z = 0
	}
	return m.grounded
}

// walk goes in strides short enough to meet one stair at a time, until the time or the ground ends.
func (m *motion) walk() {
	strides := min(math.Ceil(2*m.vel.Len()*m.left/m.radius), maxStrides)
	each := m.left / strides
	// Walls are remembered from stride to stride, or a corner would bounce the body between its sides.
	var walls planes
	for ; strides > 0 && m.grounded; strides-- {
		walls = m.stride(m.vel.Scale(each), &walls)
	}
	if m.vel, m.left = walls.clip(m.vel), 0; strides > 0 {
		m.left = float64(strides * each)
	}
}

// stride returns the walls that are known after it.
func (m *motion) stride(move geom.Vec3, known *planes) planes {
	from, dir := m.footing, move.Unit()
	drop := max(m.config.StepHeight, move.Len()*m.sinMax/m.cosMax) + tolerance
	plain := m.follow(move, drop, *known)
	if !plain.stopped {
		return plain.walls
	}
	// Something is in the way, so try going over it. Under a low ceiling, only the least lift will do.
	for _, lift := range [...]float64{m.config.StepHeight, min(plain.edge, m.config.StepHeight)} {
		if lift == 0 {
			break
		}
		fraction, _, _ := m.advance(from.feet, up(lift))
		over := m.slide(from.feet.Add(up(lift*fraction)), move, known)
		if over.stopped && over.feet.Sub(plain.feet).Dot(dir) < fineStep {
			continue
		}
		top := m.settle(over.feet, over.feet.Z-from.feet.Z+drop, lift)
		gain := top.feet.Sub(m.feet)
		higher, further := gain.Z > margin && gain.Dot(dir) >= fineStep, gain.Dot(dir) > tolerance
		// A step that is met at the very end of a stride gains nothing yet, and must not cost the speed.
		unhindered := !over.stopped && flat(top.feet) == flat(over.feet)
		if top.grounded && top.height <= max(from.height, m.height)+m.config.StepHeight+tolerance && (unhindered || higher || further) {
			m.footing = top
			return over.walls
		}
	}
	return plain.walls
}

// follow makes a level move along the ground. If that would end up on something too steep, from which the
// body would slide back and try again for ever, the steep thing counts as a wall.
func (m *motion) follow(move geom.Vec3, drop float64, walls planes) slid {
	for try := range 3 {
		s := m.slide(m.feet, move, &walls)
		end := m.settle(s.feet, drop, slip)
		steep := flat(end.ground.Normal)
		if end.grounded || steep.Dot(s.feet.Sub(m.feet)) >= 0 || end.height < m.feet.Z-tolerance {
			m.footing, s.stopped = end, s.stopped || try > 0
			return s
		}
		walls.add(steep.Unit())
	}
	return slid{feet: m.feet, walls: walls, stopped: true}
}

// fly falls until the time ends or the body lands.
func (m *motion) fly() {
	// The mean velocity makes a jump as high at any tick rate.
	halfFall := up(m.config.Gravity * m.left * -0.5)
	mean := m.vel.Add(halfFall)
	var walls, met planes
	for range maxBumps {
		// A jump from level ground can end just as a tick does.
		move := met.clip(walls.clip(mean)).Scale(m.left + tie)
		fraction, contact, blocked := m.advance(m.feet, move)
		if m.feet = m.feet.Add(move.Scale(fraction)); !blocked {
			break
		}
		m.left = float64(m.left * (1 - fraction))
		if normal := contact.Normal; normal.Z > 0 {
			if (mean.Z <= 0 || m.gentle(normal)) && m.land(2*margin/max(normal.Z, 0.1)) {
				m.vel = flat(met.clip(walls.clip(flat(m.vel))))
				return
			}
			// Running at a steep slope must not turn into climbing it.
			walls.add(flat(normal).Unit())
		}
		met.add(contact.Normal)
	}
	m.vel, m.left = met.clip(walls.clip(mean.Add(halfFall))), 0
}
