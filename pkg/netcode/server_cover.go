package netcode

import (
	"math/bits"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// coverFinder remembers which samples of entities have Cover. Cover can be anywhere, so without it every shot
// would pose everyone whom its shooter saw.
type coverFinder[S any] struct {
	hitboxes func(*S, []lagcomp.Shape) []lagcomp.Shape
	known    []coverOf // by hash; one that is overwritten is only posed again
	state    S
	shapes   []lagcomp.Shape
}

// coverOf names a sample by its tick and its values, which all who are sent the same fields share.
type coverOf struct {
	values  *int32
	sampled wire.Tick
	covers  bool
}

// mayCover reports whether a body has Cover at either of the samples that it is drawn between.
func (f *coverFinder[S]) mayCover(scene *pose.Scene[S], i int) bool {
	if size := 32 << bits.Len(uint(scene.Len())); size > len(f.known) {
		f.known = make([]coverOf, size)
	}
	from, to, plain := scene.Bodies[i].Samples()
	return f.hitboxes != nil && (!plain || f.covers(scene, i, from) || f.covers(scene, i, to))
}

func (f *coverFinder[S]) covers(scene *pose.Scene[S], i int, sample *delta.Row) bool {
	// Two places for each, since its team may be sent other values than its enemies are.
	hash := (uint64(sample.ID)*0x9E3779B97F4A7C15>>32 + uint64(sample.Sampled)) * 2
	pair := f.known[hash&uint64(len(f.known)-1):][:2]
	for _, k := range pair {
		if k.values == &sample.Values[0] && k.sampled == sample.Sampled {
			return k.covers
		}
	}
	scene.StateAt(i, sample, &f.state)
	f.shapes = f.hitboxes(&f.state, f.shapes[:0])
	covers := slices.ContainsFunc(f.shapes, func(s lagcomp.Shape) bool { return s.Cover })
	pair[0], pair[1] = coverOf{&sample.Values[0], sample.Sampled, covers}, pair[0]
	return covers
}
