package netcode

import (
	"math"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// correctionHalfLife is how fast a correction fades from the screen.
	correctionHalfLife = 50 * time.Millisecond
	// A correction is abnormal at abnormalFactor times the usual distance, and at least abnormalFloor metres.
	abnormalFactor = 4
	abnormalFloor  = 0.5
)

// smoothing hides a correction: what is shown is the true guess plus weight × (drawn - truer).
type smoothing struct {
	drawn, truer []float64 // the pose just before and just after the last replay
	weight       float64
}

// dropIfFaded ends a correction that is down to a hundredth of a step, which halving never would.
func (s *smoothing) dropIfFaded() {
	if slices.EqualFunc(s.drawn, s.truer, func(a, b float64) bool { return math.Abs(a-b) < 0.01 }) {
		s.weight = 0
	}
}

// monitor compares what was predicted for the avatar with what the server made of the same tick.
type monitor struct {
	predicted tickRing
	id        wire.ID
	since     wire.Tick
	usual     float64
	streak    int
	decayedAt time.Duration
}

func (p *predictor[S, I]) decay() {
	kept := math.Exp2(-float64(p.now-p.monitor.decayedAt) / float64(correctionHalfLife))
	p.monitor.decayedAt = p.now
	for _, g := range p.guesses {
		g.weight *= kept
	}
}

// blend writes a guess's state at the client's own instant.
func (p *predictor[S, I]) blend(g *guess[S], blended []float64) {
	p.rules.layout.Blend(blended, g.before, g.after, p.view.Own.Fraction())
}

// pose writes what is shown of a guess into p.blended.
func (p *predictor[S, I]) pose(g *guess[S]) {
	if p.blend(g, p.blended); g.weight > 0 {
		p.rules.layout.Shift(p.blended, g.truer, g.drawn, g.weight)
	}
}

// draw appends the guesses, and returns the avatar's place among the entities, or -1.
func (p *predictor[S, I]) draw(entities []Drawn[S]) (_ []Drawn[S], self int) {
	self = -1
	for _, g := range p.guesses {
		// With input delay a guess rests on an older table, which may have it in another mode.
		if g.gone != 0 && g.gone.Instant() <= p.view.Own || p.scene.Index(g.id) >= 0 {
			continue
		}
		if g == p.self {
			self = len(entities)
		}
		p.pose(g)
		entities = append(entities, Drawn[S]{
			ID: g.id, Owner: g.owner, Position: p.rules.layout.BlendedPosition(p.blended), Predicted: true, Since: g.since,
		})
		p.rules.state.UnpackBlended(&entities[len(entities)-1].State, p.blended)
	}
	return entities, self
}

func (p *predictor[S, I]) checkPrediction(row *delta.Row) {
	m, layout := &p.monitor, p.rules.layout
	predicted, ok := m.predicted.get(row.Sampled)
	sameLife := m.id == row.ID && m.since == row.Since
	m.id, m.since = row.ID, row.Since
	if !ok || !sameLife {
		return
	}
	field, by := p.rules.state.Furthest(predicted, row.Values)
	if field == "" {
		m.streak = 0
		return
	}
	distance := layout.Position(predicted).Dist(layout.Position(row.Values))
	m.streak++
	p.stats.Corrections++
	p.corrections.add(Correction{
		Tick: row.Sampled, Field: field, By: by, Distance: distance,
		Abnormal: distance > max(abnormalFactor*m.usual, abnormalFloor) || m.streak > p.terms.Window(),
	})
	m.usual += float64((distance - m.usual) / 8)
}
