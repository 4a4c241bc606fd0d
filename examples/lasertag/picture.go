package main

import (
	"fmt"
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

const legend = "You are @. wasd runs, space stops, ijkl fires, q quits."

// picture is the field as text. A metre is one row or two columns.
type picture [height + 1][2 * (width + 1)]byte

func drawField(walls []lagcomp.Shape) *picture {
	var p picture
	for y := range height + 1 {
		for x := range width + 1 {
			cell, text := geom.Vec3{X: float64(x), Y: float64(y)}, "  "
			if x == 0 || y == 0 || x == width || y == height {
				text = "##"
			}
			for _, wall := range walls {
				if wall.Distance(cell) == 0 {
					text = "##"
				}
			}
			p.put(cell, text)
		}
	}
	return &p
}

// drawBeam draws a shot as far as it goes in this frame.
func (p *picture) drawBeam(f *frame, aim geom.Vec3) {
	length := min(f.Trace(aim).Distance, width)
	for along := 1.0; along < length; along++ {
		p.put(f.Muzzle.Add(aim.Scale(along)), "**")
	}
}

// drawEntities draws each player with their score, and whatever the server drives.
func (p *picture) drawEntities(f *frame) {
	for _, e := range f.Entities {
		switch {
		case e.Owner == 0:
			p.put(e.Position, "()")
		case f.Self != nil && e.ID == f.Self.ID:
			p.put(e.Position, fmt.Sprint("@", e.State.Score))
		default:
			p.put(e.Position, fmt.Sprint("x", e.State.Score))
		}
	}
}

func (p *picture) put(at geom.Vec3, text string) {
	row, column := int(math.Round(at.Y)), int(math.Round(2*at.X))
	if row >= 0 && row < len(p) && column >= 0 && column < len(p[row]) {
		copy(p[row][column:], text)
	}
}

func (p *picture) lines() []string {
	lines := []string{legend}
	for _, row := range p {
		lines = append(lines, string(row[:]))
	}
	return lines
}
