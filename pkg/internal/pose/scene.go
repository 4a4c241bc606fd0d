// Package pose is the one function from a view and the tables that it names to what is drawn. The client
// draws through [Scene.Draw], and the server calls it with the tables that it sent, and so has the
// shooter's very frame. A scene can also be filled with the truth, from the server's history.
package pose

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Body is one entity of a [Scene].
type Body struct {
	ID        wire.ID
	Since     wire.Tick // which unbroken run of its life this is; see [delta.Row]
	Position  geom.Vec3
	Coasting  bool // no later sample was held
	Predicted bool // added by [Scene.AddPredicted]

	// Carried is what has been added to Position, because its carrier is drawn at another instant than it is.
	Carried geom.Vec3

	blend
	easing bool
	truth  *delta.Table // where a body of the history has its pages
}

// Row returns the sample that the body's whole numbers and flags come from.
func (b *Body) Row() *delta.Row { return b.from }

// Samples returns the two that the body is drawn between, and whether its fields come from those alone.
func (b *Body) Samples() (from, to *delta.Row, plain bool) { return b.from, b.to, !b.easing }

// Scene is the entities of one moment. It reads the tables that it was made from, so it is good
// until one of them changes. A Scene is a [lagcomp.Targets].
type Scene[S any] struct {
	Bodies []Body
	// Pool has the lists and bytes of what State returns, until the scene is filled again.
	Pool schema.Pool
	// Predicted says where a client draws a carrier that it predicts.
	Predicted func(id wire.ID) (schema.Place, bool)

	painter
	schema       *schema.Schema[S]
	hitboxes     func(*S, []lagcomp.Shape) []lagcomp.Shape
	view         wire.View
	held, before reel
	easeWeight   float64
	ids          []wire.ID
	blended      [3][]float64
	state        S
	statePool    schema.Pool
	assembler    delta.Assembler
	single       [1]*delta.Table
	history      *History // that of the predicted bodies
	depth        int      // of the carriers that are being looked up
}

// NewScene returns an empty scene. The hitboxes function appends a state's shapes, and may be nil.
func NewScene[S any](states *schema.Schema[S], layout *delta.Layout, terms wire.Terms, hitboxes func(*S, []lagcomp.Shape) []lagcomp.Shape) *Scene[S] {
	s := &Scene[S]{painter: painter{layout, terms}, schema: states, hitboxes: hitboxes}
	for i := range s.blended {
		s.blended[i] = make([]float64, layout.Width())
	}
	return s
}

// Clear empties the scene.
func (s *Scene[S]) Clear() {
	s.Bodies = s.Bodies[:0]
	s.Pool.Reset()
}

// Load empties the scene and points it at a view. It fails if the view names a table that the ring
// does not have.
func (s *Scene[S]) Load(ring *delta.Ring, view *wire.View) bool {
	s.Clear()
	s.view, s.easeWeight = *view, 0
	if length := s.terms.Period.Instant(s.terms.Ease); view.EaseFrom.Newest != 0 && length > 0 {
		s.easeWeight = min(max(1-float64(view.At-view.EaseAt)/float64(length), 0), 1)
	}
	return s.held.load(ring, &view.Held, &s.terms) && s.before.load(ring, &view.EaseFrom, &s.terms)
}

// Draw fills the scene with every interpolated entity as the view shows it, in order of id.
// It fails as Load does.
func (s *Scene[S]) Draw(ring *delta.Ring, view *wire.View) bool {
	if !s.Load(ring, view) {
		return false
	}
	s.ids = s.ids[:0]
	before := 0 // the first table at or before the instant, where there is one after it too
	for i, table := range s.held.tables {
		s.list(table, view.At)
		if table.Tick.Instant() <= view.At {
			before = i
			break
		}
	}
	plain := before > 0 && s.easeWeight == 0 && !view.NoInterpolation
	for _, id := range s.ids {
		if !plain || !s.addBetween(id, before) {
			s.Add(id)
		}
	}
	return true
}

// addBetween is a short cut to what Add does for nearly every entity: one that was sampled in both
// tables around the instant, and runs straight from one to the other.
func (s *Scene[S]) addBetween(id wire.ID, before int) bool {
	tables, hints := s.held.tables, s.held.hints
	early, late := tables[before], tables[before-1]
	from, to := early.Find(id, &hints[before]), late.Find(id, &hints[before-1])
	if !continuous(from, to) || from.Sampled != early.Tick || to.Sampled != late.Tick || from.Gone|to.Gone != 0 {
		return false
	}
	newest := to
	if before > 1 {
		newest = tables[0].Find(id, &hints[0])
	}
	if newest == nil || newest.Born != from.Born || newest.Gone != 0 || s.layout.Meta(newest.Values).Role&^delta.RoleAvatar != 0 {
		return false
	}
	s.Bodies = append(s.Bodies, Body{})
	body := &s.Bodies[len(s.Bodies)-1]
	body.ID, body.Since, body.from, body.to = id, from.Since, from, to
	body.weight = float64(s.view.At-early.Tick.Instant()) / float64((late.Tick - early.Tick).Instant())
	body.Position = body.position(s.layout)
	return true
}

// list merges a table's ids into those already listed.
func (s *Scene[S]) list(table *delta.Table, now wire.Instant) {
	known, at := len(s.ids), 0
	for _, row := range table.Entities() {
		if row.Gone != 0 && (row.Gone == row.Born || row.Gone.Instant() <= now) {
			continue
		}
		id := row.ID
		for at < known && s.ids[at] < id {
			at++
		}
		if at == known || s.ids[at] != id {
			s.ids = append(s.ids, id)
		}
	}
	if known > 0 && len(s.ids) > known {
		slices.Sort(s.ids)
	}
}

// Add draws one entity of the loaded view, and reports whether the view shows it.
func (s *Scene[S]) Add(id wire.ID) bool {
	now, ok := s.pose(&s.held, id, s.view.At, s.view.Switches)
	if !ok {
		return false
	}
	body := Body{ID: id, Since: now.from.Since, Position: now.position, Coasting: now.coasting, blend: now.blend}
	if s.easeWeight > 0 {
		if truer, drawn, ok := s.pop(&body); ok {
			body.Position, body.easing = body.Position.Add(drawn.position.Sub(truer.position).Scale(s.easeWeight)), true
		}
	}
	s.Bodies = append(s.Bodies, body)
	return true
}

// pop returns the two ends of the jump that closing the gap would have shown.
func (s *Scene[S]) pop(body *Body) (truer, drawn pose, ok bool) {
	drawn, wasDrawn := s.pose(&s.before, body.ID, s.view.EaseAt, s.view.Switches)
	truer, isDrawn := s.pose(&s.held, body.ID, s.view.EaseAt, s.view.Switches)
	return truer, drawn, wasDrawn && isDrawn && drawn.from.Since == body.Since && truer.from.Since == body.Since
}

// AddStill adds a row as it is, such as an effect or a card, and returns its place. Its pages are in a table,
// or with nil in those of the loaded view.
func (s *Scene[S]) AddStill(id wire.ID, row *delta.Row, pages *delta.Table) int {
	s.Bodies = append(s.Bodies, Body{ID: id, Position: s.layout.Position(row.Values), blend: blend{row, row, 0}, truth: pages})
	return len(s.Bodies) - 1
}

// Holds reports whether any table of the loaded view has a row.
func (s *Scene[S]) Holds(id wire.ID) bool { return delta.Stack(s.held.tables).Latest(id) != nil }

// Index returns the place of an entity among the Bodies, or -1.
func (s *Scene[S]) Index(id wire.ID) int {
	for i := range s.Bodies {
		if s.Bodies[i].ID == id {
			return i
		}
	}
	return -1
}

// ID returns the i-th body's.
func (s *Scene[S]) ID(i int) wire.ID { return s.Bodies[i].ID }

// State sets the declared fields of state to those of the i-th body.
func (s *Scene[S]) State(i int, state *S) { s.unpack(&s.Bodies[i], state, &s.Pool) }

// StateAt is State at one of the body's samples. Its lists are valid until the next call of this or of Shapes.
func (s *Scene[S]) StateAt(i int, sample *delta.Row, state *S) {
	s.statePool.Reset()
	s.unpack(&Body{ID: sample.ID, Position: s.layout.Position(sample.Values), blend: blend{sample, sample, 0}, truth: s.Bodies[i].truth}, state, &s.statePool)
}

// Blended returns the i-th body's state in steps, valid until the next call.
func (s *Scene[S]) Blended(i int) []float64 { return s.blend(&s.Bodies[i]) }

func (s *Scene[S]) blend(body *Body) []float64 {
	blended := s.blended[0]
	body.write(s.layout, blended)
	if body.easing {
		truer, drawn, _ := s.pop(body)
		truer.write(s.layout, s.blended[1])
		drawn.write(s.layout, s.blended[2])
		s.layout.Shift(blended, s.blended[1], s.blended[2], s.easeWeight)
	}
	s.layout.SetBlendedPosition(blended, body.Position)
	return blended
}

func (s *Scene[S]) unpack(body *Body, state *S, pool *schema.Pool) {
	if s.schema.Kinded() {
		var blank S // another kind's fields may be there
		*state = blank
	}
	s.schema.UnpackBlended(state, s.blend(body))
	if len(s.schema.Of(body.from.Values).Attached) > 0 {
		tables := delta.Stack(s.single[:])
		if s.single[0] = body.truth; body.truth == nil {
			tables = s.upTo(max(s.view.At.Floor(), body.from.Sampled))
		}
		s.schema.UnpackAttached(state, s.assembler.Assemble(s.layout, body.ID, body.from.Values, tables), pool)
	}
}

// upTo returns the loaded tables at or before a tick, or else the oldest.
func (s *Scene[S]) upTo(tick wire.Tick) delta.Stack {
	tables := s.held.tables
	for len(tables) > 1 && tables[0].Tick > tick {
		tables = tables[1:]
	}
	return tables
}

// Cards visits the card of each entity that has one at the loaded view's instant.
func (s *Scene[S]) Cards(yield func(id wire.ID, card *delta.Row, tables delta.Stack) bool) {
	tables := s.upTo(s.view.At.Floor())
	if len(tables) == 0 {
		return
	}
	for _, row := range tables[0].Rows[len(tables[0].Entities()):] {
		if id := delta.CardOf(row.ID); id != 0 && row.Gone == 0 && !yield(id, tables.Latest(row.ID), tables) {
			return
		}
	}
}

// Len returns the number of bodies.
func (s *Scene[S]) Len() int { return len(s.Bodies) }

// Position returns where the i-th body is.
func (s *Scene[S]) Position(i int) geom.Vec3 { return s.Bodies[i].Position }

// Shapes appends the i-th body's hit shapes.
func (s *Scene[S]) Shapes(i int, shapes []lagcomp.Shape) []lagcomp.Shape {
	if s.hitboxes == nil {
		return shapes
	}
	s.statePool.Reset()
	s.unpack(&s.Bodies[i], &s.state, &s.statePool)
	return s.hitboxes(&s.state, shapes)
}
