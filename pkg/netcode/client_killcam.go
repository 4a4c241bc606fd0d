package netcode

import (
	"errors"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// cinema gathers a kill cam, and plays it once it is all there.
type cinema[S, I any] struct {
	rules *rules[S, I]
	terms *wire.Terms
	data  []byte

	clip      tape.Clip
	projector *tape.Projector[S] // nil while none plays
	beganAt   time.Duration
	begun     bool
	shown     wire.Tick
	frame     Frame[S]
}

func (c *cinema[S, I]) take(part *wire.Clip) error {
	if len(c.data)+len(part.Data)+part.Left > tape.MaxClip {
		c.data = nil
		return errors.New("left: the kill cam is too large")
	}
	if c.data = append(c.data, part.Data...); part.Left > 0 {
		return nil
	}
	var clip tape.Clip
	err := clip.Decode(c.data)
	if c.data = nil; err == nil {
		c.clip, c.begun, c.shown = clip, false, 0
		c.projector = tape.NewProjector(c.rules.state, c.rules.layout, *c.terms, c.clip.Tick)
	}
	return err
}

func (c *cinema[S, I]) stop() { c.projector, c.clip = nil, tape.Clip{} }

// play returns the frame of the kill cam that is playing, or nil.
func (c *cinema[S, I]) play(now time.Duration, mesh *level.Mesh) *Frame[S] {
	p, f := c.projector, &c.frame
	if p == nil {
		return nil
	}
	if !c.begun {
		c.begun, c.beganAt = true, now
	}
	own := c.clip.From + c.terms.Period.Instant(now-c.beganAt)
	if own > c.clip.To {
		c.stop()
		return nil
	}
	view, _ := p.ViewAt(c.clip.Viewer, own)
	p.DrawView(c.clip.Viewer, view)
	*f = Frame[S]{
		Time: c.terms.Period.Duration(view.At), Entities: f.Entities[:0], Roster: f.Roster[:0], Effects: f.Effects[:0],
		Viewpoint: wire.Viewpoint{Follow: c.clip.Viewer}, Mesh: mesh,
	}
	for _, drawn := range p.Entities {
		f.Entities = append(f.Entities, Drawn[S](drawn))
	}
	for _, card := range p.Roster {
		f.Roster = append(f.Roster, Drawn[S](card))
	}
	if p.Self >= 0 {
		f.Self = &f.Entities[p.Self]
		f.Muzzle = c.rules.muzzle(&f.Self.State, f.Self.Position)
	}
	if c.shown != 0 {
		f.Effects = p.Effects(f.Effects, c.shown, view.At.Floor())
	}
	c.shown = max(c.shown, view.At.Floor())
	return f
}
