package pose

import (
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// History is the server's own tables, one for each tick.
type History = lagcomp.History[delta.Table]

// Rewind fills the scene with every entity as it truly was at an instant.
func (s *Scene[S]) Rewind(history *History, at wire.Instant) {
	s.Clear()
	if span := spanAt(history, at); span.Before != nil {
		for i, row := range span.Before.Entities() {
			if row.Gone == 0 {
				span.hints[0] = i
				s.addTrue(&span, row.ID)
			}
		}
	}
}

// AddPredicted adds the entities that the loaded view's client predicts. The server cannot know
// where a guess put them, so they stand where they truly were at the client's own instant.
// It ends with [Scene.Ride].
func (s *Scene[S]) AddPredicted(history *History) {
	if len(s.held.tables) == 0 {
		return
	}
	span := spanAt(history, s.view.Own)
	for _, row := range s.held.tables[0].Entities() {
		inView := row.Gone == 0 || row.Gone.Instant() > s.view.Own
		if inView && s.layout.Meta(row.Values).Role&delta.RolePredicted != 0 && s.addTrue(&span, row.ID) {
			s.Bodies[len(s.Bodies)-1].Predicted = true
		}
	}
	s.history = history
	s.Ride()
}

// AddTrue adds an entity as it truly was at an instant, if it existed then.
func (s *Scene[S]) AddTrue(history *History, id wire.ID, at wire.Instant) bool {
	span := spanAt(history, at)
	return s.addTrue(&span, id)
}

// span is the two recorded ticks around an instant, and where each was last searched.
type span struct {
	lagcomp.Span[delta.Table]
	hints [2]int
}

func spanAt(history *History, at wire.Instant) span {
	around, _ := history.At(at)
	return span{Span: around}
}

// blend goes between the ticks, but never across a teleport.
func (s *span) blend(id wire.ID) (blend, bool) {
	if s.Before == nil {
		return blend{}, false
	}
	from := s.Before.Find(id, &s.hints[0])
	if from == nil || from.Gone != 0 {
		return blend{}, false
	}
	if s.Weight > 0 {
		if to := s.After.Find(id, &s.hints[1]); continuous(from, to) {
			return blend{from, to, s.Weight}, true
		}
	}
	return blend{from, from, 0}, true
}

func (s *Scene[S]) addTrue(span *span, id wire.ID) bool {
	between, ok := span.blend(id)
	if ok {
		s.Bodies = append(s.Bodies, Body{})
		body := &s.Bodies[len(s.Bodies)-1]
		body.ID, body.Since, body.blend, body.truth, body.Position = id, between.from.Since, between, span.Before, between.position(s.layout)
	}
	return ok
}
