package body

import (
	"math"

	"github.com/hindsight/hindsight/pkg/internal/gltf"
	"github.com/hindsight/hindsight/pkg/wire"
)

const turn = 2 * math.Pi

// Pose is a moment of a [Rig]'s animation. As part of an entity's state, it is rewound with the rest.
type Pose struct {
	// Clip is a place in [Rig.Clips]. Any other number, such as -1, is the rest pose.
	Clip int
	// Phase is how far the clip has played, as an angle: 2π is all of it, and beyond that it repeats.
	// So a loop is blended across its seam between snapshots.
	Phase float64
	// Other and OtherPhase are a second clip, of which Blend, from 0 to 1, is mixed in.
	Other      int
	OtherPhase float64
	Blend      float64
	// Pitch bends a [Figure] to aim: positive is up.
	Pitch float64
}

// Declare declares the fields, for any rig.
func (p *Pose) Declare(f *wire.Fields) {
	const steps = 4096
	f.Int("pose.clip", &p.Clip, -1, maxClips-1)
	f.Angle("pose.phase", &p.Phase, steps)
	f.Int("pose.other", &p.Other, -1, maxClips-1)
	f.Angle("pose.other_phase", &p.OtherPhase, steps)
	f.Float("pose.blend", &p.Blend, 0, 1, 1.0/256)
	f.Angle("pose.pitch", &p.Pitch, steps)
}

// poser places bones, parents first. It keeps only the line of ancestors, so it fits on the stack.
type poser struct {
	rig       *Rig
	layers    [2]layer
	blend     float64
	ancestors [maxBoneDepth + 1]gltf.Matrix
}

// layer is a clip at a time.
type layer struct {
	tracks  [][]gltf.Track
	seconds float64
}

func (p *poser) start(pose *Pose, root gltf.Matrix) {
	p.layers = [2]layer{p.rig.layer(pose.Clip, pose.Phase), p.rig.layer(pose.Other, pose.OtherPhase)}
	p.blend, p.ancestors[0] = min(pose.Blend, 1), root
}

func (r *Rig) layer(clip int, phase float64) layer {
	if clip < 0 || clip >= len(r.clips) {
		return layer{}
	}
	played := phase / turn
	if played != 1 {
		played -= math.Floor(played)
	}
	if math.IsNaN(played) {
		played = 0
	}
	return layer{r.tracks[clip], float64(played * r.clips[clip].Length.Seconds())}
}

func (l *layer) apply(bone int, placement *gltf.Placement) {
	if l.tracks != nil {
		for i := range l.tracks[bone] {
			l.tracks[bone][i].Apply(placement, l.seconds)
		}
	}
}

// place returns a bone's transform. A change to it carries over to the bones that hang from it.
func (p *poser) place(index int) *gltf.Matrix {
	b := &p.rig.bones[index]
	parent, world := &p.ancestors[b.depth], &p.ancestors[b.depth+1]
	if b.fixed != nil {
		*world = parent.Times(*b.fixed)
		return world
	}
	placement := b.rest
	p.layers[0].apply(index, &placement)
	if p.blend > 0 {
		other := b.rest
		p.layers[1].apply(index, &other)
		placement.Blend(&other, p.blend)
	}
	*world = parent.Times(placement.Matrix())
	return world
}
