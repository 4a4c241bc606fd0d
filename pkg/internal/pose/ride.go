package pose

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Ride moves each body that has a carrier to where that is drawn. One may be predicted and the other in the
// past, or one may be coasting, and what must stay true is where the rider is on the carrier.
func (s *Scene[S]) Ride() {
	for i := 0; s.layout.Rides && i < len(s.Bodies); i++ {
		body := &s.Bodies[i]
		if at, rides := s.seat(body); rides {
			body.Carried, body.Position = at.Sub(body.Position), at
		}
	}
}

// Place returns where an entity is drawn, whether or not Ride has been called yet.
func (s *Scene[S]) Place(id wire.ID) (schema.Place, bool) {
	if s.depth == schema.MaxCarriers {
		return schema.Place{}, false
	}
	s.depth++
	defer func() { s.depth-- }()
	i := s.Index(id)
	if i < 0 && s.Predicted != nil {
		return s.Predicted(id)
	} else if i < 0 {
		return schema.Place{}, false
	}
	body := &s.Bodies[i]
	at, _ := s.seat(body)
	heading := body.place(s.layout).Heading
	if body.easing {
		truer, drawn, _ := s.pop(body)
		heading += float64(math.Remainder(drawn.place(s.layout).Heading-truer.place(s.layout).Heading, 2*math.Pi) * s.easeWeight)
	}
	return schema.Place{Pos: at, Heading: heading}, true
}

// seat returns where a body is drawn. Between a sample with a carrier and one without, it goes over by degrees.
func (s *Scene[S]) seat(body *Body) (at geom.Vec3, rides bool) {
	from, to := s.layout.Carrier(body.from.Values), s.layout.Carrier(body.to.Values)
	if at = s.on(body, from); to != from {
		at = at.Lerp(s.on(body, to), body.weight)
	}
	return at, from|to != 0
}

// on returns where a body is drawn if it rides on a given carrier.
func (s *Scene[S]) on(body *Body, carrier wire.ID) geom.Vec3 {
	if carrier != 0 {
		if beside, ok := s.beside(body, carrier); ok {
			if drawn, ok := s.Place(carrier); ok {
				return beside.Carry(drawn, body.position(s.layout))
			}
		}
	}
	return body.Position.Sub(body.Carried)
}

// beside returns where a carrier was at the instant that a body's samples stand for.
func (s *Scene[S]) beside(body *Body, carrier wire.ID) (schema.Place, bool) {
	if body.truth != nil {
		span := spanAt(s.history, s.view.Own)
		between, ok := span.blend(carrier)
		if !ok {
			return schema.Place{}, false
		}
		return between.place(s.layout), true
	}
	at := s.view.At
	if body.from == body.to {
		at = body.from.Sampled.Instant()
	}
	pose, ok := s.paint(&s.held, carrier, at, wire.Switches{}, samples{predicted: true})
	if !ok {
		return schema.Place{}, false
	}
	place := pose.place(s.layout)
	if pose.coasting {
		place.Pos = pose.position
	}
	return place, true
}

func (b blend) place(l *delta.Layout) schema.Place {
	return schema.Place{Pos: b.position(l), Heading: l.Heading(b.from.Values, b.to.Values, b.weight)}
}
