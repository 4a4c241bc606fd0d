package gltf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
)

type sampler struct {
	Input, Output int
	Interpolation string
}

type animation struct {
	Name     string
	Samplers list[sampler]
	Channels list[struct {
		Sampler int
		Target  struct {
			Node *int
			Path string
		}
	}]
}

var (
	paths          = map[string]Property{"translation": Translation, "rotation": Rotation, "scale": Scale}
	interpolations = map[string]interpolation{"": linear, "LINEAR": linear, "STEP": step, "CUBICSPLINE": cubic}
)

type interpolation int

const (
	linear interpolation = iota
	step
	cubic
)

// Animation is a clip.
type Animation struct {
	Name    string
	Seconds float64
	Tracks  []Track
}

// Track moves one property of one node.
type Track struct {
	Node int

	property      Property
	interpolation interpolation
	times, values []float32
}

// Animations returns the file's clips, without the tracks that move no node.
func (f *File) Animations() ([]Animation, error) {
	all := make([]Animation, len(f.doc.Animations))
	for i, from := range f.doc.Animations {
		all[i].Name = from.Name
		for _, channel := range from.Channels {
			property, known := paths[channel.Target.Path]
			if !known || channel.Target.Node == nil {
				continue
			}
			t := Track{Node: *channel.Target.Node, property: property}
			if err := f.fill(&t, from.Samplers, channel.Sampler); err != nil {
				return nil, fmt.Errorf("animation %d (%.40q): %w", i, from.Name, err)
			}
			all[i].Tracks, all[i].Seconds = append(all[i].Tracks, t), max(all[i].Seconds, float64(t.times[len(t.times)-1]))
		}
	}
	return all, nil
}

func (f *File) fill(t *Track, samplers []sampler, index int) error {
	if node, err := item(f.Nodes, t.Node, "node"); err != nil {
		return err
	} else if len(node.Matrix) > 0 {
		return fmt.Errorf("it moves %s, which has a matrix in place of a translation, rotation and scale", f.Describe(t.Node))
	}
	s, err := item(samplers, index, "sampler")
	if err != nil {
		return err
	}
	var known bool
	if t.interpolation, known = interpolations[s.Interpolation]; !known {
		return fmt.Errorf("there is no interpolation %.20q", s.Interpolation)
	}
	if t.times, err = f.vectors(s.Input, 1); err != nil {
		return err
	}
	if t.values, err = f.vectors(s.Output, t.property.Width()); err != nil {
		return err
	}
	// Many tracks may share their times, and each looks them over.
	if err := f.spend(len(t.times), 1); err != nil {
		return err
	}
	if len(t.times) == 0 || len(t.values) != len(t.times)*t.stride() || !slices.IsSorted(t.times) {
		return errors.New("a track needs one value for each of its times, and the times in order")
	}
	return nil
}

// stride is the count of numbers to a key. A cubic key is a tangent in, a value and a tangent out.
func (t *Track) stride() int {
	if t.interpolation == cubic {
		return 3 * t.property.Width()
	}
	return t.property.Width()
}

func (t *Track) value(key int) []float32 {
	if t.interpolation == cubic {
		return t.values[key*t.stride()+t.property.Width():]
	}
	return t.values[key*t.stride():]
}

// Apply sets the track's property as it is at a time. Beyond its first or last key it stays as there.
func (t *Track) Apply(p *Placement, seconds float64) {
	next, exact := slices.BinarySearch(t.times, float32(seconds))
	switch {
	case exact || next == 0:
		Set(p, t.property, t.value(next))
		return
	case next == len(t.times) || t.interpolation == step:
		Set(p, t.property, t.value(next-1))
		return
	}
	from, to, width := t.value(next-1), t.value(next), t.property.Width()
	span := float64(t.times[next]) - float64(t.times[next-1])
	u := (seconds - float64(t.times[next-1])) / span
	if t.interpolation == linear && t.property == Rotation {
		p.Rotation = slerp(rotation(from), rotation(to), u)
		return
	}
	var mixed [4]float64
	for i := range width {
		rise := float64(to[i]) - float64(from[i])
		bend := 0.0
		if t.interpolation == cubic {
			// Hermite's curve, as its departure from the straight line.
			leaving, arriving := float64(span*float64(from[width+i])), float64(span*float64(t.values[next*t.stride()+i]))
			bend = float64((1 - u) * (float64((1-u)*(leaving-rise)) - float64(u*(arriving-rise))))
		}
		mixed[i] = float64(from[i]) + float64(u*(rise+bend))
	}
	Set(p, t.property, mixed[:])
}

// Blend moves a placement a fraction of the way to another.
func (p *Placement) Blend(to *Placement, fraction float64) {
	p.Translation, p.Scale = p.Translation.Lerp(to.Translation, fraction), p.Scale.Lerp(to.Scale, fraction)
	p.Rotation = slerp(p.Rotation, to.Rotation, fraction)
}

// slerp turns the short way at a steady rate. It halves the arc until the chord will do, since the
// arc cosine is not the same on every processor.
func slerp(a, b geom.Quat, fraction float64) geom.Quat {
	const straight = 0.999
	if dot(a, b) < 0 {
		b = geom.Quat{X: -b.X, Y: -b.Y, Z: -b.Z, W: -b.W}
	}
	for halvings := 0; halvings < 8 && dot(a, b) < straight; halvings++ {
		middle := chord(a, b, 0.5)
		if fraction = float64(2 * fraction); fraction < 1 {
			b = middle
		} else {
			a, fraction = middle, fraction-1
		}
	}
	return chord(a, b, fraction)
}

func axisOf(q geom.Quat) geom.Vec3 { return geom.Vec3{X: q.X, Y: q.Y, Z: q.Z} }

func dot(a, b geom.Quat) float64 { return axisOf(a).Dot(axisOf(b)) + float64(a.W*b.W) }

func chord(a, b geom.Quat, fraction float64) geom.Quat {
	v := axisOf(a).Lerp(axisOf(b), fraction)
	return geom.Quat{X: v.X, Y: v.Y, Z: v.Z, W: a.W + float64((b.W-a.W)*fraction)}.Unit()
}
