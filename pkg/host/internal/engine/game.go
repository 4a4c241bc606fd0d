package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/hindsight/hindsight/pkg/internal/abi"
	"github.com/hindsight/hindsight/pkg/internal/flat"
)

// game is a description as both languages take it.
type game struct {
	stamp uint64
	// types has each struct, enum and variant once, after those that it has in it.
	types    []*flat.Type
	messages []flat.Field
	// requests names the types that are sent to the library.
	requests map[string]bool
}

func newGame(d *flat.Description) (*game, error) {
	g := &game{stamp: abi.Stamp(d), messages: d.Type("message").Fields, requests: map[string]bool{}}
	weapons := &flat.Type{Kind: flat.Enum, Name: "Weapon"}
	for i, name := range d.Weapons {
		weapons.Names = append(weapons.Names, cmp.Or(name, "unnamed "+strconv.Itoa(i)))
	}
	g.types = append(g.types, weapons)
	for _, listed := range d.Types {
		isRequest := slices.ContainsFunc(abi.Calls[:], func(c abi.Call) bool { return c.Request == listed.Name })
		if err := g.add(listed.Type, isRequest); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func (g *game) add(t *flat.Type, isRequest bool) error {
	if t.Item != nil {
		return g.add(t.Item, isRequest)
	}
	for _, f := range t.Fields {
		if len(words(f.Name)) == 0 {
			return fmt.Errorf("%s: %q has no letter or digit to make a name of in C and C#; rename it", t.Name, f.Name)
		}
		if err := g.add(f.Type, isRequest); err != nil {
			return err
		}
	}
	if t.Name == "" {
		return nil
	}
	g.requests[t.Name] = g.requests[t.Name] || isRequest
	switch at := slices.IndexFunc(g.types, func(known *flat.Type) bool { return typeName(known) == typeName(t) }); {
	case at < 0:
		g.types = append(g.types, t)
	case !reflect.DeepEqual(g.types[at], t):
		return fmt.Errorf("two of the game's messages, lists or enums would both be the type %s in C and C#; rename one", typeName(t))
	}
	return nil
}

// callName tells a replay's calls from a client's.
func callName(c abi.Call) string {
	if c.On == abi.Replay {
		return "replay " + c.Name
	}
	return c.Name
}
