package bind

import (
	"fmt"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/bind/internal/reel"
	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/internal/post"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Program is all that a client in another language needs of a game.
type Program[S, I any] struct {
	Game netcode.Game[S, I]
	// Bots can play in the person's place, by name: a page's ?bot=NAME.
	Bots map[string]NewBot[S, I]
	// Replays lets the client play recordings, which adds to a page's download. Set it to replays.Open[S, I].
	Replays func(netcode.Game[S, I], []byte) (reel.Reel[S], error)

	_ [0]func() // so that fields can be added: no unkeyed literals
}

// NewBot starts one bot, and returns what it does with each frame. It may shoot from the frame, and send
// messages to the server. It is called again if the bot joins afresh.
type NewBot[S, I any] = func(seed uint64, server netcode.Outbox) func(*netcode.Frame[S]) Turn[I]

// Turn is what a bot did with a frame.
type Turn[I any] struct {
	Input I // for the next frame
	// For the log: the number that Shoot returned, or 0 if nothing was fired, and what the shot was meant for.
	Shot   uint32
	Target wire.ID

	_ [0]func() // so that fields can be added: no unkeyed literals
}

type message = post.Untyped[netcode.Envelope, netcode.Outbox]

// binding is a Program that has been checked and laid out.
type binding[S, I any] struct {
	Program[S, I]
	layouts
	messages    []message
	description flat.Description
}

// layouts has the type of every buffer that crosses.
type layouts struct {
	options, switches, input, message, aim                    *flat.Type // to Go
	frame, scene, trace, level, mesh, welcome, stats, failure *flat.Type // from Go
	recording, controls, duration                             *flat.Type // for a replay
}

func (p Program[S, I]) bind() (*binding[S, I], error) {
	if _, err := netcode.NewClient(0, p.Game, netcode.ClientConfig{}); err != nil {
		return nil, err
	}
	b := &binding[S, I]{Program: p}
	state, err := flat.Declare("State", p.Game.State)
	if err != nil {
		return nil, err
	}
	if b.input, err = flat.Declare("Input", p.Game.Input); err != nil {
		return nil, err
	}
	if b.messages, b.message, err = layOutMessages(p.Game.Messages); err != nil {
		return nil, err
	}

	games := map[string]*flat.Type{"state": state, "input": b.input, "message": b.message, "outcome": flat.NewWords("Outcome", outcomes)}
	d := &b.description
	list := func(name string, t *flat.Type) *flat.Type {
		d.Types = append(d.Types, flat.Field{Name: name, Type: t})
		return t
	}
	for _, name := range []string{"state", "input", "message"} {
		list(name, games[name])
	}
	b.options, b.switches = list("options", flat.Of[options](nil)), list("switches", flat.Of[switches](nil))
	b.frame, b.scene = list("frame", flat.Of[frame](games)), list("scene", flat.Of[scene](games))
	b.aim, b.trace = list("aim", flat.Of[aim](nil)), list("trace", flat.Of[trace](games))
	b.level, b.welcome = list("level", flat.Of[levelData](nil)), list("welcome", flat.Of[welcome](nil))
	b.mesh = list("mesh", flat.Of[mesh](nil))
	b.stats, b.failure = list("stats", flat.Of[netcode.ClientStats](nil)), list("failure", flat.Of[failure](nil))
	b.recording, b.controls = list("recording", flat.Of[reel.Recording](nil)), list("controls", flat.Of[controls](nil))
	b.duration = list("duration", flat.Of[time.Duration](nil))

	d.Version = flat.Version
	for name := range p.Bots {
		// In order, without the 10 kB that a sort adds to a browser's download.
		at, _ := slices.BinarySearch(d.Bots, name)
		d.Bots = slices.Insert(d.Bots, at, name)
	}
	for _, weapon := range b.weapons() {
		d.Weapons = append(d.Weapons, weapon.Name)
	}
	return b, nil
}

// weapons returns the game's, or the one that a game with none is given.
func (b *binding[S, I]) weapons() []netcode.Weapon[S] {
	if len(b.Game.Weapons) == 0 {
		return make([]netcode.Weapon[S], 1)
	}
	return b.Game.Weapons
}

func layOutMessages(kinds []netcode.MessageKind) (messages []message, variant *flat.Type, err error) {
	var cases []flat.Field
	for _, kind := range kinds {
		m := post.Lent.(post.Office[netcode.MessageKind, netcode.Envelope, netcode.Outbox]).Untyped(kind)
		t, err := flat.Declared("Message"+flat.Identifier(m.Name), m.Type, m.Fields)
		if err != nil {
			return nil, nil, fmt.Errorf("message %q: %w", m.Name, err)
		}
		messages, cases = append(messages, m), append(cases, flat.Field{Name: m.Name, Type: t})
	}
	return messages, flat.NewVariant("Message", cases), nil
}
