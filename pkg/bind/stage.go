package bind

import (
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// stage turns what a client draws into records. They point into what they were made from, and last until reset.
type stage[S any] struct {
	hitboxes func(*S, []lagcomp.Shape) []lagcomp.Shape // nil while they are not wanted
	meshes   meshes

	entities []entity
	shapes   []shape
	effects  []unsafe.Pointer
	verdicts []verdict
	hits     []hit
	scratch  []lagcomp.Shape
}

func (s *stage[S]) reset() {
	s.entities, s.shapes, s.effects, s.verdicts, s.hits = s.entities[:0], s.shapes[:0], s.effects[:0], s.verdicts[:0], s.hits[:0]
}

// scene has the entities with their hitboxes. The player's own is the one with self's id.
func (s *stage[S]) scene(drawn []netcode.Drawn[S], self *netcode.Drawn[S]) scene {
	out := scene{Self: -1, Entities: s.list(drawn)}
	for i := range drawn {
		if self != nil && drawn[i].ID == self.ID {
			out.Self = int32(i)
		}
		if s.hitboxes != nil {
			s.scratch = s.hitboxes(&drawn[i].State, s.scratch[:0])
			out.Entities[i].Hitboxes = s.outline(s.scratch)
		}
	}
	return out
}

func (s *stage[S]) list(drawn []netcode.Drawn[S]) []entity {
	from := len(s.entities)
	for i := range drawn {
		e := &drawn[i]
		s.entities = append(s.entities, entity{
			ID: e.ID, Owner: e.Owner, Predicted: e.Predicted, Coasting: e.Coasting, Since: e.Since,
			Position: e.Position, State: unsafe.Pointer(&e.State),
		})
	}
	return s.entities[from:]
}

func (s *stage[S]) outline(shapes []lagcomp.Shape) []shape {
	from := len(s.shapes)
	for i := range shapes {
		in := &shapes[i]
		out := shape{Part: in.Part, A: in.A, B: in.B, Radius: in.Radius, Turn: in.Turn, Cover: in.Cover}
		if out.Turn == (geom.Quat{}) {
			out.Turn.W = 1
		}
		if in.Solid != nil {
			out.Mesh = s.meshes.number(level.Of(*in))
		}
		s.shapes = append(s.shapes, out)
	}
	return s.shapes[from:]
}

func (s *stage[S]) states(effects []S) []unsafe.Pointer {
	from := len(s.effects)
	for i := range effects {
		s.effects = append(s.effects, unsafe.Pointer(&effects[i]))
	}
	return s.effects[from:]
}

func (s *stage[S]) answers(verdicts []netcode.Verdict) []verdict {
	from := len(s.verdicts)
	for _, v := range verdicts {
		first := len(s.hits)
		for h := range v.Hits() {
			s.hits = append(s.hits, hit{h.Target, h.Part, h.Damage})
		}
		s.verdicts = append(s.verdicts, verdict{v.Shot, v.Outcome, v.Reason, v.Target, v.Part, v.Damage, v.Cover, s.hits[first:]})
	}
	return s.verdicts[from:]
}
