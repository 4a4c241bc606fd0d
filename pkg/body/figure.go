package body

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/gltf"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// Hitbox is a capsule between two joints, or a sphere at one.
type Hitbox struct {
	Part     string // what a verdict calls it
	From, To string // without To, both ends hang on From
	Radius   float64
	// FromOffset and ToOffset move the ends off their joints, and turn with them. They are as seen in the
	// rest pose: x forward, y left and z up. Without To, ToOffset is added to FromOffset.
	FromOffset, ToOffset geom.Vec3
}

// FigureConfig says how a rig is hit. Radii and offsets are in the game's metres, whatever the Scale.
type FigureConfig struct {
	Hitboxes []Hitbox
	Aim      []string // the joints that share a pose's Pitch equally, such as the spine and the chest
	Scale    float64  // of the skeleton; zero means 1
}

// Figure is a [Rig] with hitboxes.
type Figure struct {
	rig    *Rig
	root   gltf.Matrix
	shapes []lagcomp.Shape
	limbs  []limb // only the bones that move a hitbox
	aiming int    // how many joints share the pitch
}

// limb is a bone, and what a figure does with it.
type limb struct {
	bone int
	aims bool
	pins []pin
}

// pin holds one end of a shape.
type pin struct {
	shape  int
	second bool
	local  geom.Vec3
}

// NewFigure hangs hitboxes on a rig's joints.
func NewFigure(rig *Rig, config FigureConfig) (*Figure, error) {
	scale := cmp.Or(config.Scale, 1)
	if !(scale > 0 && scale <= maxReach) {
		return nil, fmt.Errorf("body: Scale must be above 0 and at most %d", maxReach)
	}
	// A glTF character faces z with y up, and ours faces x with z up.
	f := &Figure{rig: rig, root: gltf.Matrix{X: geom.Vec3{Y: scale}, Y: geom.Vec3{Z: scale}, Z: geom.Vec3{X: scale}}}
	limbs, rest := make([]limb, len(rig.bones)), make([]gltf.Matrix, len(rig.bones))
	p := poser{rig: rig}
	p.start(&Pose{Clip: -1}, f.root)
	for i := range limbs {
		limbs[i].bone, rest[i] = i, *p.place(i)
	}
	for _, name := range config.Aim {
		b, ok := rig.joint(name)
		if !ok || limbs[b].aims {
			return nil, fmt.Errorf("body: Aim has %q twice, or the rig has no such joint; hindsight rig lists them", name)
		}
		limbs[b].aims, f.aiming = true, f.aiming+1
	}
	for i, h := range config.Hitboxes {
		if h.To == "" {
			h.To, h.ToOffset = h.From, h.FromOffset.Add(h.ToOffset)
		}
		offsets := [...]geom.Vec3{h.FromOffset, h.ToOffset}
		for end, name := range [...]string{h.From, h.To} {
			b, ok := rig.joint(name)
			if !ok {
				return nil, fmt.Errorf("body: hitbox %q: the rig has no joint %q; hindsight rig lists them", h.Part, name)
			}
			if !(h.Radius > 0 && h.Radius+offsets[end].Len() <= maxReach) {
				return nil, fmt.Errorf("body: hitbox %q needs a Radius above 0, and must lie within %d m of its joints", h.Part, maxReach)
			}
			limbs[b].pins = append(limbs[b].pins, pin{i, end == 1, rest[b].Undo(offsets[end])})
		}
		f.shapes = append(f.shapes, lagcomp.Sphere(h.Part, geom.Vec3{}, h.Radius))
	}
	f.limbs = rig.prune(limbs)
	return f, nil
}

// prune keeps the limbs with pins, and their ancestors.
func (r *Rig) prune(limbs []limb) (kept []limb) {
	wanted := 0 // the depth of the last one kept, whose parent is the next that is less deep
	for _, l := range slices.Backward(limbs) {
		if depth := r.bones[l.bone].depth; len(l.pins) > 0 || depth < wanted {
			kept, wanted = append(kept, l), depth
		}
	}
	slices.Reverse(kept)
	return kept
}

// Hitboxes appends the shapes of a figure whose origin is at a position, and which faces along yaw as
// [geom.Direction] has it. They come in the config's order.
func (f *Figure) Hitboxes(pose Pose, at geom.Vec3, yaw float64, shapes []lagcomp.Shape) []lagcomp.Shape {
	shapes = append(shapes, f.shapes...)
	own := shapes[len(shapes)-len(f.shapes):]
	facing := geom.Turn(up(1), yaw)
	bend := geom.Turn(geom.Vec3{Y: -1}, pose.Pitch/float64(max(f.aiming, 1)))
	p := poser{rig: f.rig}
	p.start(&pose, f.root)
	for _, l := range f.limbs {
		world := p.place(l.bone)
		if l.aims {
			world.X, world.Y, world.Z = bend.Rotate(world.X), bend.Rotate(world.Y), bend.Rotate(world.Z)
		}
		for _, pin := range l.pins {
			if end := facing.Rotate(world.Point(pin.local)).Add(at); pin.second {
				own[pin.shape].B = end
			} else {
				own[pin.shape].A = end
			}
		}
	}
	return shapes
}
