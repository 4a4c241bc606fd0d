package replay

import (
	"math"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// outlineAge is longer than an entity goes without its hitboxes being recorded.
const outlineAge = 700 * time.Millisecond

// Figure is an entity's state as a recording describes it, for a program that has none of the game's code.
type Figure struct {
	Fields []Field // its numbers and flags; texts, bytes and lists are left out
	Avatar bool    // it is its Owner's
	Yaw    float64 // its Heading, or else its first Angle
	// Hitboxes are the last that were recorded, moved and turned to where it is drawn. That is exact for a rigid
	// figure, and an animated one's pose can be half a second old. A shot's target has those that it was judged by.
	Hitboxes []lagcomp.Shape
	Muzzle   geom.Vec3 // an avatar's, in the same way
}

// Field is one declared number, or one part of a vector, as "pos.x" is.
type Field struct {
	Name  string
	Value float64
}

// NewViewer returns a player of any game's recording.
func NewViewer(r *Recording) *Player[Figure] {
	projector := tape.NewProjector[Figure](nil, r.layout, r.header.Terms, r.tick)
	p := newPlayer(r, projector)
	p.muzzle = func(self *netcode.Drawn[Figure]) geom.Vec3 { return self.State.Muzzle }
	projector.Fill = func(i int, f *Figure) {
		body, blended := &projector.Scene.Bodies[i], projector.Scene.Blended(i)
		f.Fields, f.Yaw, f.Muzzle = fields(r.layout.Columns(blended), blended), delta.Yaw(r.layout, blended), body.Position
		if !delta.IsEntity(body.Row().ID) {
			return
		}
		f.Avatar = r.layout.Meta(body.Row().Values).Role&delta.RoleAvatar != 0
		place := schema.Place{Pos: body.Position, Heading: f.Yaw}
		muzzle, shapes := r.outline(body.ID, body.Row().Sampled)
		if f.Muzzle = (schema.Place{}).Carry(place, muzzle); body.ID == p.moment.target && len(p.moment.judged) > 0 {
			shapes = p.moment.judged
		}
		for _, shape := range shapes {
			f.Hitboxes = append(f.Hitboxes, tape.Moved(shape, schema.Place{}, place))
		}
	}
	return p
}

func fields(columns []column.Column, blended []float64) (all []Field) {
	for i := 0; i < len(columns); i++ {
		c, value := &columns[i], blended[i]*columns[i].Step
		switch {
		case c.Holds == column.Checksum:
			continue
		case c.Holds != column.Number && i+2 < len(columns):
			bits := uint64(blended[i]) | uint64(blended[i+1])<<column.WideBits | uint64(blended[i+2])<<(2*column.WideBits)
			if value, i = float64(bits), i+2; c.Holds == column.SignedWide {
				value = float64(int64(bits>>1 ^ -(bits & 1)))
			}
		case c.Loop:
			period := float64(c.Max-c.Min+1) * c.Step
			value -= period * math.Floor(value/period)
		}
		all = append(all, Field{c.Name, value})
	}
	return all
}

// outline returns an entity's last muzzle and hitboxes up to a tick, around the origin. At the start of a file
// it takes the next.
func (r *Recording) outline(id wire.ID, at wire.Tick) (muzzle geom.Vec3, shapes []lagcomp.Shape) {
	span := r.instant(outlineAge).Ceil()
	for n := range 2 * span {
		tick := at - n
		if n > span {
			tick = at + n - span
		}
		t := r.tick(tick)
		for i := 0; t != nil && i < len(t.Outlines); i++ {
			if o := &t.Outlines[i]; o.ID == id {
				return o.Muzzle, tape.Of(t.Shapes, o.Shapes)
			}
		}
	}
	return muzzle, nil
}
