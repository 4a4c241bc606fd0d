package tape

import (
	"errors"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

// Moved returns a hitbox as its entity goes from one place to another. A box along the axes stays so.
func Moved(s lagcomp.Shape, from, to schema.Place) lagcomp.Shape {
	if s.Radius > 0 {
		s.A, s.B = from.Carry(to, s.A), from.Carry(to, s.B)
		return s
	}
	if s.Turn == (geom.Quat{}) {
		from.Heading = to.Heading
	} else {
		q, r := geom.Turn(geom.Vec3{Z: 1}, to.Heading-from.Heading), s.Turn
		mix := func(a, b float64) float64 { return float64(q.W*a) + float64(q.Z*b) }
		s.Turn = geom.Quat{X: mix(r.X, -r.Y), Y: mix(r.Y, r.X), Z: mix(r.Z, r.W), W: mix(r.W, -r.Z)}
	}
	centre := s.A.Lerp(s.B, 0.5)
	shift := from.Carry(to, centre).Sub(centre)
	s.A, s.B = s.A.Add(shift), s.B.Add(shift)
	return s
}

// shapes codes some shapes of an entity at a place, as they are with it at the origin. A mesh becomes its box.
func shapes(c *coder, all *[]lagcomp.Shape, span *Span, place schema.Place) {
	part(c, all, span, maxItems/16, func(kept *lagcomp.Shape) {
		s := *kept
		if mesh := level.Of(s); mesh != nil {
			low, high := mesh.Bounds()
			s = lagcomp.TurnedBox("mesh", s.A.Add(s.Turn.Rotate(low.Lerp(high, 0.5))), high.Sub(low), s.Turn)
			s.Cover = true
		}
		s = Moved(s, place, schema.Place{})
		turned := s.Turn != geom.Quat{}
		c.text(&s.Part)
		c.flags(&s.Cover, &turned)
		c.vector(&s.A, perMetre)
		c.vector(&s.B, perMetre)
		if c.fixed(&s.Radius, perMetre); turned {
			for _, v := range [...]*float64{&s.Turn.X, &s.Turn.Y, &s.Turn.Z, &s.Turn.W} {
				c.fixed(v, perUnit)
			}
		}
		if c.reading {
			*kept = s
		}
	})
}

// Encode returns a level's name, walls and mesh.
func (l *Level) Encode() []byte {
	c, copied, mesh := coder{}, *l, []byte(nil)
	if l.Mesh != nil {
		copied.Shapes, mesh = l.Shapes[:len(l.Shapes)-1], l.Mesh.Encode()
	}
	copied.code(&c, mesh)
	return c.bytes
}

// DecodeLevel is safe on any bytes.
func DecodeLevel(data []byte) (l *Level, err error) {
	c, l := coder{bytes: data, reading: true}, new(Level)
	if mesh := l.code(&c, nil); len(mesh) > 0 {
		if l.Mesh, err = level.Decode(mesh); err == nil {
			l.Shapes = append(l.Shapes, l.Mesh.Shape(geom.Vec3{}, geom.Quat{}))
		}
	}
	return l, errors.Join(err, c.end())
}

func (l *Level) code(c *coder, mesh []byte) []byte {
	all := Grown(0, l.Shapes)
	c.text(&l.Name)
	shapes(c, &l.Shapes, &all, schema.Place{})
	return c.raw(mesh, level.MaxBytes)
}
