package main

import (
	"fmt"
	"strings"

	"github.com/hindsight/hindsight/pkg/netcode/determinism"
	"github.com/hindsight/hindsight/pkg/netcode/rollback"
	"github.com/hindsight/hindsight/pkg/wire"
)

type fixed = determinism.Fixed

// The court's origin is its middle. Speeds are per frame.
const (
	one         = determinism.One
	halfLength  = 20 * one
	halfWidth   = 6 * one
	halfPaddle  = one
	paddleSpeed = one / 10
	serveSpeed  = one / 2
)

// court is the whole state. The dice are part of it, so a replay rolls them alike.
type court struct {
	Frame        int
	X, Y, DX, DY fixed
	Paddles      [2]fixed
	Score        [2]int64
	Dice         determinism.Rand
}

var pong = rollback.Game[court, int]{
	Input:  func(stick *int, f *wire.Fields) { f.Int("stick", stick, -1, 1) },
	Step:   (*court).step,
	Digest: (*court).digest,
}

func (c *court) step(sticks []int) {
	c.Frame++
	for i, stick := range sticks {
		c.Paddles[i] = min(max(c.Paddles[i]+fixed(stick)*paddleSpeed, -halfWidth), halfWidth)
	}
	c.X, c.Y = c.X+c.DX, c.Y+c.DY
	if abs(c.Y) > halfWidth {
		c.DY = -c.DY
	}
	side := 0
	if c.X > 0 {
		side = 1
	}
	switch off := c.Y - c.Paddles[side]; {
	case c.DX == 0:
		c.DX, c.DY = fixed(2*c.Dice.IntN(2)-1)*serveSpeed, (c.Dice.Fixed() - one/2).Mul(serveSpeed)
	case abs(c.X) < halfLength:
	case abs(off) <= halfPaddle:
		c.X, c.Y = c.X-c.DX, min(max(c.Y, -halfWidth), halfWidth)
		c.DX, c.DY = -c.DX.Mul(11*one/10), off.Mul(one/4)
	default:
		c.Score[1-side]++
		c.X, c.Y, c.DX, c.DY = 0, 0, 0, 0
	}
}

func (c *court) digest() determinism.Digest {
	return determinism.Digest(0).Add(int64(c.X), int64(c.Y), int64(c.DX), int64(c.DY),
		int64(c.Paddles[0]), int64(c.Paddles[1]), c.Score[0], c.Score[1], int64(c.Dice))
}

// chase is the player: it follows the ball as this peer sees it.
func (c *court) chase(player int) (stick int) {
	switch off := c.Y - c.Paddles[player]; {
	case off > halfPaddle/2:
		return 1
	case off < -halfPaddle/2:
		return -1
	}
	return 0
}

// String draws the court from the side.
func (c *court) String() string {
	length := (2 * halfLength).Floor()
	ball := min(max((c.X+halfLength).Floor(), 0), length)
	return fmt.Sprintf("%2d |%so%s| %-2d", c.Score[0], strings.Repeat(" ", ball), strings.Repeat(" ", length-ball), c.Score[1])
}

func abs(f fixed) fixed { return max(f, -f) }
