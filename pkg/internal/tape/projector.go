package tape

import (
	"cmp"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// reach is how long before or after its own instant a view is looked for, and how far a pause is bridged.
const reach = time.Second

// Drawn has the fields of package netcode's.
type Drawn[S any] struct {
	ID        wire.ID
	Owner     wire.PlayerID
	State     S
	Position  geom.Vec3
	Predicted bool
	Coasting  bool
	Since     wire.Tick
}

// Projector draws frames again from ticks, through the scene that clients and the judge use. Rows that do not
// fit the layout are left out, so the ticks may have come from anywhere.
type Projector[S any] struct {
	Scene *pose.Scene[S]
	// Fill sets a blank state to that of one of the scene's bodies.
	Fill func(body int, state *S)

	// The last frame.
	Entities, Roster []Drawn[S]
	Self             int // the viewer's avatar among the Entities, or -1

	layout *delta.Layout
	terms  wire.Terms
	ticks  func(wire.Tick) *Tick // nil for one that is missing
	sent   *delta.Ring
	viewer wire.PlayerID // whose tables those are
	truth  *pose.History
	single delta.Table

	oldest, newest wire.Instant // of the truth
}

// NewProjector returns one that reads states by a schema, or with none by whatever Fill is set to.
func NewProjector[S any](states *schema.Schema[S], layout *delta.Layout, terms wire.Terms, ticks func(wire.Tick) *Tick) *Projector[S] {
	p := &Projector[S]{
		Scene: pose.NewScene(states, layout, terms, nil), Self: -1,
		layout: layout, terms: terms, ticks: ticks, sent: delta.NewRing(&terms), truth: lagcomp.NewHistory[delta.Table](2),
	}
	p.Fill = p.Scene.State
	return p
}

// DrawTruth shows every entity as it truly was at an instant.
func (p *Projector[S]) DrawTruth(at wire.Instant) {
	p.viewer = 0
	p.Scene.Rewind(p.truth, p.loadTruth(at))
	p.collect()
	if span, ok := p.truth.Clamped(at); ok {
		p.collectCards(span.Before)
	}
}

// DrawView shows what a player saw. It fails if a table that the view names is missing.
func (p *Projector[S]) DrawView(player wire.PlayerID, view wire.View) bool {
	if player != p.viewer {
		p.viewer = player
		p.sent.Clear()
	}
	for _, held := range [...]*wire.Held{&view.EaseFrom, &view.Held} {
		for age := range p.terms.Window() + 1 {
			if tick := held.Newest - wire.Tick(age*p.terms.SnapshotEvery); held.Has(age) && tick > 0 && p.sent.Get(tick) == nil {
				p.loadSent(tick)
			}
		}
	}
	view.Own = p.loadTruth(view.Own)
	drawn := view.Held.Newest > 0 && p.Scene.Draw(p.sent, &view)
	if drawn {
		p.Scene.AddPredicted(p.truth)
	} else {
		p.Scene.Clear()
	}
	if p.collect(); drawn {
		p.Scene.Cards(func(id wire.ID, card *delta.Row, _ delta.Stack) bool {
			p.Roster = append(p.Roster, p.still(id, card, nil))
			return true
		})
	}
	return drawn
}

// ViewAt returns what a player was drawing as their own timeline reached an instant. Between the views that
// they reported it is an estimate.
func (p *Projector[S]) ViewAt(player wire.PlayerID, own wire.Instant) (view wire.View, ok bool) {
	before, after := p.Around(player, own)
	if before == nil {
		return view, false
	}
	view, passed := *before, own-before.Own
	if view.Own, view.At = own, before.At+passed; after != nil && passed > 0 && after.Epoch == before.Epoch {
		view.At = before.At + wire.Instant(float64(after.At-before.At)*float64(passed)/float64(after.Own-before.Own))
		view.Held, view.EaseFrom, view.EaseAt = after.Held, after.EaseFrom, after.EaseAt
	}
	return view, true
}

// Around returns a player's last view at or before an instant of their own timeline, and their first after it.
func (p *Projector[S]) Around(player wire.PlayerID, own wire.Instant) (before, after *wire.View) {
	span := p.terms.Period.Instant(reach)
	consider := func(r *Report) {
		switch v := &r.View; {
		case r.Player != player || v.Held.Newest == 0 || v.Own < own-span || v.Own > own+span:
		case v.Own <= own && (before == nil || v.Own > before.Own):
			before = v
		case v.Own > own && (after == nil || v.Own < after.Own):
			after = v
		}
	}
	for tick := (own - span).Floor(); tick <= (own + span).Ceil(); tick++ {
		if t := p.ticks(tick); t != nil {
			for i := range t.Reports {
				consider(&t.Reports[i])
			}
			for i := range t.Shots {
				consider(&t.Shots[i].Report)
			}
		}
	}
	return before, after
}

// Effects appends those of the ticks after one, up to another, that the last frame's viewer was sent.
func (p *Projector[S]) Effects(effects []S, after, upTo wire.Tick) []S {
	every := wire.Tick(p.terms.SnapshotEvery)
	for tick := max(after, upTo-p.terms.Period.Instant(reach).Ceil()) + 1; tick <= upTo; tick++ {
		// An effect stays a while, and a clip has it only from the next snapshot on.
		if t := cmp.Or(p.ticks((tick+every-1)/every*every), p.ticks(tick)); t != nil {
			p.fill(&p.single, t)
			for _, row := range p.single.Entities() {
				if row.Born == tick && p.layout.Meta(row.Values).Role&delta.RoleEffect != 0 && (p.viewer == 0 || p.Scene.Holds(row.ID)) {
					effects = append(effects, p.still(row.ID, row, &p.single).State)
				}
			}
		}
	}
	return effects
}

// loadTruth readies the ticks around an instant, and returns the nearest instant that they cover.
func (p *Projector[S]) loadTruth(at wire.Instant) wire.Instant {
	nearest := func(from, step wire.Tick) *Tick {
		for n := range p.terms.Period.Instant(reach).Ceil() {
			if t := p.ticks(from + n*step); t != nil {
				return t
			}
		}
		return nil
	}
	if at < p.oldest || at > p.newest || p.newest == 0 {
		before, after := nearest(at.Floor(), -1), nearest(at.Floor()+1, 1)
		before, after = cmp.Or(before, after, &Tick{}), cmp.Or(after, before, &Tick{})
		p.truth.Record(0).Reset(0)
		p.fill(p.truth.Record(before.Tick), before)
		p.fill(p.truth.Record(after.Tick), after)
		p.oldest, p.newest = before.Tick.Instant(), after.Tick.Instant()
	}
	return min(max(at, p.oldest), p.newest)
}

func (p *Projector[S]) fill(table *delta.Table, t *Tick) {
	table.Reset(t.Tick)
	for i := range t.Rows {
		if row, values := &t.Rows[i], Of(t.Values, t.Rows[i].Values); p.layout.Fits(row.ID, values) {
			table.Add(&delta.Row{ID: row.ID, Sampled: t.Tick, Born: row.Born, Since: row.Since, Gone: row.Gone, Values: values})
		}
	}
}

// loadSent rebuilds the table that the viewer was sent at a tick.
func (p *Projector[S]) loadSent(tick wire.Tick) {
	t := p.ticks(tick)
	if t == nil || t.Sheet(p.viewer) == nil {
		return
	}
	sheet, table := t.Sheet(p.viewer), p.sent.Slot(tick)
	table.Reset(tick)
	t.Sent(sheet, func(e Entry) {
		source := t
		if e.Run == 0 {
			source = p.ticks(e.Sampled)
		}
		if n := len(table.Rows); source == nil || n > 0 && table.Rows[n-1].ID >= e.ID {
			return
		}
		at, found := source.Find(e.ID)
		if !found || !p.layout.Fits(e.ID, Of(source.Values, source.Rows[at].Values)) {
			return
		}
		truth := &source.Rows[at]
		row := table.Add(&delta.Row{ID: e.ID, Sampled: e.Sampled, Born: e.Born, Since: e.Since, Gone: e.Gone, Values: Of(source.Values, truth.Values)})
		if meta := p.layout.Meta(row.Values); delta.IsEntity(e.ID) {
			p.layout.Conceal(row.Values, sheet.Audiences(meta, truth.Team))
			if meta.Owner == p.viewer && meta.Role&delta.RoleAvatar != 0 {
				meta.Role |= delta.RolePredicted
				p.layout.SetMeta(row.Values, meta)
			}
		}
	})
}

func (p *Projector[S]) collect() {
	p.Entities, p.Roster, p.Self = p.Entities[:0], p.Roster[:0], -1
	for i := range p.Scene.Bodies {
		body := &p.Scene.Bodies[i]
		meta := p.layout.Meta(body.Row().Values)
		p.Entities = append(p.Entities, Drawn[S]{
			ID: body.ID, Owner: meta.Owner, Position: body.Position, Predicted: body.Predicted, Coasting: body.Coasting, Since: body.Since,
		})
		if p.Fill(i, &p.Entities[i].State); p.viewer != 0 && meta.Owner == p.viewer && meta.Role&delta.RoleAvatar != 0 {
			p.Self = i
		}
	}
}

func (p *Projector[S]) collectCards(table *delta.Table) {
	for _, row := range table.Rows[len(table.Entities()):] {
		if id := delta.CardOf(row.ID); id != 0 && row.Gone == 0 {
			p.Roster = append(p.Roster, p.still(id, row, table))
		}
	}
}

// still reads one row by itself. Its pages are in a table, or else in those of the scene's view.
func (p *Projector[S]) still(id wire.ID, row *delta.Row, pages *delta.Table) Drawn[S] {
	drawn := Drawn[S]{ID: id, Owner: p.layout.Meta(row.Values).Owner}
	p.Fill(p.Scene.AddStill(id, row, pages), &drawn.State)
	p.Scene.Bodies = p.Scene.Bodies[:len(p.Scene.Bodies)-1]
	return drawn
}
