package rollback

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	maxPlayers    = 8
	maxWindow     = 60
	maxDelay      = wire.MaxInputDelay
	maxInputWidth = 32
	defaultWindow = 16
)

// Game is the rules. S is the whole state and I one player's input for one frame.
type Game[S, I any] struct {
	// Input declares the fields that travel. Step sees them rounded, on every peer alike.
	Input func(*I, *wire.Fields)
	// Step moves the state on by a frame, given each player's input. It is called again on each
	// replay, and must give the same bits on every peer.
	Step func(state *S, inputs []I)
	// Digest sums up all of a state that matters to later frames.
	Digest func(state *S) determinism.Digest
	// Copy makes to equal from, sharing nothing that Step changes. It may reuse to's memory.
	// A state with no slice, map or pointer needs none.
	Copy func(to, from *S)
}

// Config is one peer's place and tuning. Peers may differ in InputDelay and Window.
type Config struct {
	Players int // from 2 to 8; zero means 2
	Player  int // which of them this peer is, from 0

	// InputDelay holds this player's inputs back by up to 16 frames, so that the others guess less.
	InputDelay int
	// Window is how many frames may rest on guesses before the session waits: up to 60; zero means 16.
	Window int

	_ [0]func() // so that fields can be added: no == and no unkeyed literals
}

func (c *Config) check() error {
	switch {
	case c.Players < 2 || c.Players > maxPlayers:
		return fmt.Errorf("config: Players is %d; it must be from 2 to %d", c.Players, maxPlayers)
	case c.Player < 0 || c.Player >= c.Players:
		return fmt.Errorf("config: Player is %d; it must be from 0 to %d", c.Player, c.Players-1)
	case c.InputDelay < 0 || c.InputDelay > maxDelay:
		return fmt.Errorf("config: InputDelay is %d; it must be from 0 to %d frames", c.InputDelay, maxDelay)
	case c.Window < 1 || c.Window > maxWindow:
		return fmt.Errorf("config: Window is %d; it must be from 1 to %d frames", c.Window, maxWindow)
	}
	return nil
}

func (g *Game[S, I]) compile() (*schema.Schema[I], error) {
	inputs, err := schema.NewFlat(g.Input)
	switch {
	case err != nil:
		return nil, fmt.Errorf("game: input %w", err)
	case inputs.Width() < 1 || inputs.Width() > maxInputWidth:
		return nil, fmt.Errorf("game: Input declares %d numbers; it must have from 1 to %d", inputs.Width(), maxInputWidth)
	case g.Step == nil || g.Digest == nil:
		return nil, errors.New("game: Step and Digest are required")
	case g.Copy == nil && shares(reflect.TypeFor[S]()):
		return nil, fmt.Errorf("game: %v holds a slice, a map or a pointer, so it needs Copy", reflect.TypeFor[S]())
	case g.Copy == nil:
		g.Copy = func(to, from *S) { *to = *from }
	}
	return inputs, nil
}

// shares reports whether assigning a value of the type leaves both with the same mutable memory.
func shares(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return shares(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if shares(field.Type) {
				return true
			}
		}
	case reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface:
		return true
	}
	return false
}
