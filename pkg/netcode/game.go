package netcode

import (
	"errors"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Game is everything that a game tells Hindsight. S is an entity's state and I a player's input for
// one tick. Entities of several kinds share S, with a field for the kind; a field that an entity
// does not use costs no bytes. Only State is required.
type Game[S, I any] struct {
	// State and Input declare the fields that travel. State must declare a Position.
	State func(*S, *wire.Fields)
	Input func(*I, *wire.Fields)
	// Messages lists the game's own messages, in the same order on both sides.
	Messages []MessageKind

	// Step moves one entity by one tick. The server calls it for every entity and a client for those
	// it predicts. Both call it again to replay a prediction, so it must depend on nothing but its arguments. Only an
	// avatar has an input; other entities get the zero value.
	Step func(w *World[S], e *Entity[S], in I)
	// Walls returns the shapes of a level that never move. They stop shots.
	Walls func(level string) []lagcomp.Shape
	// Hitboxes appends the shapes by which an entity in this state can be hit.
	Hitboxes func(s *S, shapes []lagcomp.Shape) []lagcomp.Shape
	// Reach bounds how far a hitbox lies from its entity's position. Setting it makes shots cheaper.
	// Cover may be of any size.
	Reach float64
	// Muzzle returns where an avatar's shots start. The default is its position.
	Muzzle func(s *S) geom.Vec3
	// Alive says whether an entity can shoot and be hurt. The default is always.
	Alive func(s *S) bool
	// Weapons lists what [Sight.ShootWith] chooses from. The default is one with a zero [Weapon].
	Weapons []Weapon[S]

	// Start fills a new match's world. It and all that follow run on the server only.
	Start func(w *World[S])
	// Join returns a new player's avatar. Without it players only watch.
	Join func(w *World[S], p Player) S
	// Rejoin is called when a player is back after losing their connection. Messages that were on
	// their way then are lost, so this is the place to send again what they must know.
	Rejoin func(w *World[S], p Player)
	// Leave is called as a player goes, before the avatar is removed.
	Leave func(w *World[S], p Player)
	// Rules runs once a tick, after every Step.
	Rules func(w *World[S])
	// Shot applies a shot that was not refused, hit or miss, to the present world.
	Shot func(w *World[S], shot *Shot[S])
	// Receive takes a player's message.
	Receive func(w *World[S], from Player, m Envelope)
	// Lobby makes the match wait until its players are ready.
	Lobby Lobby[S]

	// ViewRadius is how near an entity must come to a player's avatar to be sent. It is dropped
	// again at a tenth further. Zero sends everything.
	ViewRadius float64
	// Visible can hide an entity that is in range. The viewer is nil for a player with no avatar.
	Visible func(w *World[S], viewer, e *Entity[S]) bool
}

// Weapon is one way of shooting. Its functions run on both sides, so they must read only declared fields.
type Weapon[S any] struct {
	Name     string
	Range    float64       // in metres; zero means 1000
	Cooldown time.Duration // the time between its shots while the trigger is held
	// Ready can refuse a shot for want of ammunition, say. The client asks it of the avatar as drawn.
	// The server asks it of the state at firing, less what [Game.Shot] has taken for earlier shots since.
	Ready func(shooter *S) bool
	// Passes lets the ray through a target, such as a teammate, as if it were not there. It sees the
	// target as the shooter did, so what it reads must be declared for everyone.
	Passes func(shooter, target *S) bool
	// Launch makes the weapon spawn an entity instead of casting a ray. The shooter sees it at once,
	// and every client predicts its flight with Step. What it hits is for Step or Rules to find.
	Launch func(shooter *S, origin, dir geom.Vec3) S
}

// Player is someone in a match.
type Player struct {
	ID   wire.PlayerID
	Name string // as they asked or were admitted; it may be empty, or another player's too
	Tag  string // what the logs call them, which is unique: "ada-4"
	Data string // what admitted them had to say, such as an account or a team; no client is told
}

const (
	defaultRange = 1000
	maxWeapons   = 256
)

// rules is a Game that has been checked.
type rules[S, I any] struct {
	Game[S, I]
	state  *schema.Schema[S]
	input  *schema.Schema[I]
	layout *delta.Layout
	hash   uint64

	hasReady bool // some weapon has one
}

func compile[S, I any](game Game[S, I]) (r *rules[S, I], err error) {
	r = &rules[S, I]{Game: game}
	if r.state, err = schema.New(game.State); err != nil {
		return nil, fmt.Errorf("game: state %w", err)
	}
	if r.input, err = schema.New(game.Input); err != nil {
		return nil, fmt.Errorf("game: input %w", err)
	}
	if r.layout, err = delta.NewLayout(r.state, r.input); err != nil {
		return nil, fmt.Errorf("game: %w", err)
	}
	if len(game.Weapons) > maxWeapons {
		return nil, fmt.Errorf("game: %d weapons; the limit is %d", len(game.Weapons), maxWeapons)
	}
	if !(game.Reach >= 0 && game.ViewRadius >= 0) {
		return nil, errors.New("game: Reach and ViewRadius must not be negative")
	}

	if err := r.addLobby(); err != nil {
		return nil, err
	}

	hash := fnv.New64a()
	fmt.Fprintln(hash, r.state.Hash(), r.input.Hash())
	r.Weapons = make([]Weapon[S], max(len(game.Weapons), 1))
	copy(r.Weapons, game.Weapons)
	for i := range r.Weapons {
		weapon := &r.Weapons[i]
		if weapon.Range <= 0 {
			weapon.Range = defaultRange
		}
		r.hasReady = r.hasReady || weapon.Ready != nil
		fmt.Fprintln(hash, weapon.Name, weapon.Launch != nil)
	}
	names := map[string]bool{}
	for _, kind := range game.Messages {
		name, signature, err := kind.describe()
		if err == nil && names[name] {
			err = errors.New("it is listed twice")
		}
		if err != nil {
			return nil, fmt.Errorf("game: message %q: %w", name, err)
		}
		names[name] = true
		fmt.Fprintln(hash, name, signature)
	}
	r.hash = hash.Sum64()
	return r, nil
}

func (r *rules[S, I]) alive(s *S) bool { return r.Alive == nil || r.Alive(s) }

func (r *rules[S, I]) muzzle(s *S, position geom.Vec3) geom.Vec3 {
	if r.Muzzle == nil {
		return position
	}
	return r.Muzzle(s)
}

// shapes appends the hitboxes of a target that a weapon's ray can meet.
func (r *rules[S, I]) shapes(weapon int, shooter, target *S, shapes []lagcomp.Shape) []lagcomp.Shape {
	if passes := r.Weapons[weapon].Passes; r.Hitboxes == nil || passes != nil && passes(shooter, target) {
		return shapes
	}
	return r.Hitboxes(target, shapes)
}

func (r *rules[S, I]) walls(level string) []lagcomp.Shape {
	if r.Walls == nil {
		return nil
	}
	return r.Walls(level)
}

// step runs the game's Step, so that effects know which entity made them.
func (r *rules[S, I]) step(w *World[S], e *Entity[S], in *I) {
	if r.Step != nil && !e.removed {
		w.stepping = e
		r.Step(w, e, *in)
		w.stepping = nil
	}
}

// quantise rounds an entity's state to its declared steps, as both sides must after every tick.
func (r *rules[S, I]) quantise(e *Entity[S], values []int32) (clamped string) {
	clamped = r.state.Pack(values, &e.State)
	r.state.Unpack(&e.State, values)
	return clamped
}
