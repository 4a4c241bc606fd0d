package arena

import (
	"fmt"
	"math"
	"sync"

	"github.com/hindsight/hindsight/pkg/level"
)

// The yard is a court with its corners cut off. Each team has a base under a gallery: red in the west, and blue
// in the east. Stairs and a ramp lead up to each gallery, a bridge joins the two along the north wall, and the
// lift rises to the middle of the bridge. In the south is a low terrace.

// The yard's materials, beside Wood and Glass.
const (
	paving    = "paving"
	tile      = "tile"
	brick     = "brick"
	concrete  = "concrete"
	metal     = "metal"
	trim      = "trim"
	crate     = "crate"
	redPaint  = "red"
	bluePaint = "blue"
)

// In metres.
const (
	yardX, yardY = 20, 16 // how far the yard reaches from its centre
	cornerCut    = 6
	galleryX     = yardX - cornerCut // where a gallery begins
	bridgeY      = 12.5
	upperFloor   = 3.6
	ceiling      = upperFloor - 0.3
	railTop      = upperFloor + 1
	terrace      = 1.2
)

var yard = sync.OnceValue(func() *Level {
	var m mason
	for _, part := range []func(*mason){shell, gallery, bridge, southTerrace, court, spawns} {
		part(&m)
	}
	mesh, err := level.New(m.triangles, m.markers)
	if err != nil {
		panic(fmt.Sprint("the yard's mesh: ", err))
	}
	l, err := NewLevel(Yard, mesh)
	if err != nil {
		panic(fmt.Sprint("the yard: ", err))
	}
	return l
})

// shell is the ground and the outer walls.
func shell(m *mason) {
	const side = 4
	for x := 0.0; x < yardX; x += side {
		for y := float64(-yardY); y < yardY; y += side {
			m.face([...]string{paving, tile}[int(x+y+yardY)/side%2], rectangle(x, y, x+side, y+side)...)
		}
	}
	const corner = yardY - cornerCut
	outline := plan{{Y: -yardY}, {X: galleryX, Y: -yardY}, {X: yardX, Y: -corner}, {X: yardX, Y: corner}, {X: galleryX, Y: yardY}, {Y: yardY}}
	for i, from := range outline[:len(outline)-1] {
		to, band := outline[i+1], concrete
		if from.X != 0 && to.X != 0 {
			band = bluePaint
		}
		wall := strip(from.X, from.Y, to.X, to.Y, 0.8)
		m.block(concrete, wall, 0, 0.8)
		m.block(brick, wall, 0.8, 6.2)
		m.capped(band, trim, wall, 6.2, 7.2)
	}
	for _, at := range outline[1:5] {
		m.capped(concrete, bluePaint, polygon(at.X, at.Y, 0.9, 8, math.Pi/8), 0, 8.4)
	}
}

func gallery(m *mason) {
	const south = -6
	m.block(concrete, plan{{X: galleryX, Y: south}, {X: yardX, Y: south}, {X: yardX, Y: yardY - cornerCut}, {X: galleryX, Y: yardY}}, ceiling, upperFloor)
	for _, y := range []float64{-5.5, -0.5, 4.5} {
		m.block(bluePaint, polygon(galleryX+0.5, y, 0.4, 8, math.Pi/8), 0, ceiling)
	}
	// The parapet has a pane to shoot through, and a gap to jump from.
	m.capped(bluePaint, trim, rectangle(galleryX, south, galleryX+0.3, -2), upperFloor, railTop)
	m.block(Glass, rectangle(galleryX+0.1, -2, galleryX+0.15, 2), upperFloor, upperFloor+2.2)
	m.capped(bluePaint, trim, rectangle(galleryX, 2, galleryX+0.3, 6), upperFloor, railTop)
	m.capped(bluePaint, trim, rectangle(galleryX+2.5, south, yardX, south+0.3), upperFloor, railTop)
	m.block(crate, polygon(18.3, 8, 0.85, 4, 0.4), upperFloor, upperFloor+1.2)

	const steps, tread = 18, 0.3
	for step := 1.0; step < steps; step++ {
		y := south - float64(step*tread)
		m.block([...]string{concrete, paving}[int(step)%2], rectangle(galleryX, y, galleryX+2.5, y+tread), 0, upperFloor*(steps-step)/steps)
	}
	m.ramp(metal, rectangle(4.5, bridgeY-2.5, galleryX, bridgeY), 0, upperFloor)
}

func bridge(m *mason) {
	m.block(metal, rectangle(0, bridgeY, galleryX, yardY), ceiling, upperFloor)
	// Behind the lift is a wall, so that nobody rises into the bridge's edge.
	m.block(trim, rectangle(0, bridgeY, liftHalf+0.4, bridgeY+0.3), 0, ceiling)
	m.capped(Wood, trim, rectangle(3, bridgeY, 10, bridgeY+0.08), upperFloor, railTop+0.2)
	m.mark("medkit", 0, 14.5, upperFloor+0.4)
}

func southTerrace(m *mason) {
	const front, half = -11.5, 5
	m.capped(brick, concrete, rectangle(0, -yardY, half, front), 0, terrace)
	m.ramp(concrete, rectangle(half, -yardY, half+4.5, front-1.5), terrace, 0)
	m.capped(Wood, trim, rectangle(2, front-0.08, half, front), terrace, terrace+1.3)
	m.mark("medkit", 0, -14, terrace+0.4)
}

// court is the cover between the bases. It is sparse, so that there is nearly always someone to shoot at.
func court(m *mason) {
	m.capped(concrete, bluePaint, strip(10.5, 1, 8, 4.5, 0.5), 0, 2.6)
	m.block(Wood, strip(8, -2.5, 10.5, -4, 0.08), 0, 2.2)
	// Low enough to jump on, and high enough to crouch behind.
	m.block(crate, rectangle(2, -8, 4.5, -7), 0, 1.2)
	m.block(crate, polygon(10.5, -9, 1, 4, 0.5), 0, 1.2)
	// The door slides in front of these.
	m.block(Glass, rectangle(doorHalf, doorY+0.1, 3*doorHalf, doorY+0.15), 0, doorHeight)
	m.block(metal, rectangle(3*doorHalf, doorY-0.15, 3*doorHalf+0.3, doorY+0.25), 0, doorHeight)
	m.block(trim, rectangle(0, doorY-0.15, 3*doorHalf+0.3, doorY+0.25), doorHeight, doorHeight+0.25)
}

func spawns(m *mason) {
	for _, y := range []float64{-3, -1.5, 1, 2.5, 6, 7.5} {
		m.mark("spawn.blue", 16, y, 0)
		m.mark("spawn.blue", 18, y, 0)
	}
	for _, at := range (plan{{X: 2, Y: 3}, {X: 2, Y: -4}, {X: 6, Y: 1}, {X: 6.5, Y: -6}, {X: 7, Y: 7.5}, {X: 11.5, Y: -1}, {X: 1, Y: -9.5}}) {
		m.mark("spawn", at.X, at.Y, 0)
	}
}
