// Package reel is what package bind needs of a recording. It keeps package replay, and the decompressor with it,
// out of the clients that play none.
package reel

import (
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Reel is a replay.Player, with what its recording holds.
type Reel[S any] interface {
	Recording() *Recording
	Control(speed float64, viewer wire.PlayerID)
	Update(elapsed time.Duration) *netcode.Frame[S]
	Time() time.Duration
	Seek(time.Duration)
	Step(frames int)
	Level() string
	Walls() []lagcomp.Shape
}

// Recording crosses to other languages, field for field. clients/js/index.d.ts explains the fields.
type Recording struct {
	Room             string
	Started          int64 // in Unix milliseconds
	Tick, Start, End time.Duration
	Players          []Person
	Damage           []string
}

// Person is a replay.Person.
type Person struct {
	ID           wire.PlayerID
	Tag          string
	Spectator    bool
	Joined, Left time.Duration
}
