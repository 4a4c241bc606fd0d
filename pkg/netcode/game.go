package netcode

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Game is everything that a game tells Hindsight. S is an entity's state and I a player's input for
// one tick. Entities of several kinds share S; see [wire.Kinds]. Only State is required.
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
	// Walls returns the shapes of a level that never move, beside its mesh. They stop shots.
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
	// Spectate is called for a spectator, who gets no call of Join, Rejoin or Leave. See [World.Watch].
	Spectate func(w *World[S], p Player)
	// Rejoin is called when a player is back after losing their connection. Messages that were on
	// their way then are lost, so this is the place to send again what they must know.
	Rejoin func(w *World[S], p Player)
	// Leave is called as a player goes, before the avatar is removed.
	Leave func(w *World[S], p Player)
	// Rules runs once a tick, after every Step.
	Rules func(w *World[S])
	// Shot applies a shot that was not refused, hit or miss, to the present world.
	Shot func(w *World[S], shot *Shot[S])
	// Receive takes a player's message, or a spectator's.
	Receive func(w *World[S], from Player, m Envelope)
	// Lobby makes the match wait until its players are ready.
	Lobby Lobby[S]

	// Team says which team an entity is on, or 0 for none, for fields whose audience is [wire.Team].
	// A player is on their avatar's, and stays on it while they have none.
	Team func(s *S) int
	// ViewRadius is how near an entity must come to a player's avatar to be sent. It is dropped
	// again at a tenth further. Zero sends everything.
	ViewRadius float64
	// Visible can hide an entity that is in range. The viewer is nil for a player who has no avatar and follows
	// none; [World.Watcher] says who that is.
	Visible func(w *World[S], viewer, e *Entity[S]) bool
}

// Player is someone in a match.
type Player struct {
	ID   wire.PlayerID
	Name string // as they asked or were admitted; it may be empty, or another player's too
	Tag  string // what the logs call them, which is unique: "ada-4"
	Data string // what admitted them had to say, such as an account or a team; no client is told

	Spectator bool // they came only to watch; see [ServerConfig.MaxSpectators]
}

// rules is a Game that has been checked.
type rules[S, I any] struct {
	Game[S, I]
	state  *schema.Schema[S]
	input  *schema.Schema[I]
	layout *delta.Layout
	hashes [2]uint64

	hasReady bool // some weapon has one
	paged    bool // some entity can have pages or a card
	modern   bool // it needs protocol 2
}

func compile[S, I any](game Game[S, I]) (r *rules[S, I], err error) {
	r = &rules[S, I]{Game: game}
	for _, step := range []func() error{r.declare, r.arm, r.listMessages, r.addLobby} {
		if err := step(); err != nil {
			return nil, fmt.Errorf("game: %w", err)
		}
	}
	hash := fnv.New64a()
	fmt.Fprintln(hash, r.state.Hash(), r.input.Hash())
	for i := range r.Weapons {
		fmt.Fprintln(hash, r.Weapons[i].Name, r.Weapons[i].Launch != nil)
	}
	for _, kind := range r.Messages {
		about := kind.describe()
		fmt.Fprintln(hash, about.name, about.signature)
	}
	r.hashes[0] = hash.Sum64()
	for i := range r.Weapons {
		fmt.Fprintln(hash, r.Weapons[i].signature())
	}
	r.hashes[1] = hash.Sum64()
	return r, nil
}

func (r *rules[S, I]) declare() (err error) {
	if r.state, err = schema.New(r.State); err != nil {
		return fmt.Errorf("state %w", err)
	}
	if r.input, err = schema.NewFlat(r.Input); err != nil {
		return fmt.Errorf("input: %w", err)
	}
	if r.layout, err = delta.NewLayout(r.state, r.input); err != nil {
		return err
	}
	if !(r.Reach >= 0 && r.ViewRadius >= 0) {
		return errors.New("neither Reach nor ViewRadius can be negative")
	}
	if r.Team == nil && r.state.Declares(func(c *column.Column) bool { return c.Audience == column.Team }) {
		return errors.New("a field is for the Team, but there is no Game.Team to say who is on it")
	}
	r.paged = r.layout.Paged()
	r.modern = r.state.Declares((*column.Column).Modern) || r.input.Declares((*column.Column).Modern) || r.layout.Width() > delta.MaxColumns
	return nil
}

func (r *rules[S, I]) arm() error {
	if len(r.Weapons) > maxWeapons {
		return fmt.Errorf("%d weapons; the limit is %d", len(r.Weapons), maxWeapons)
	}
	if r.Weapons = slices.Clone(r.Weapons); len(r.Weapons) == 0 {
		r.Weapons = make([]Weapon[S], 1)
	}
	for i := range r.Weapons {
		weapon := &r.Weapons[i]
		if err := weapon.resolve(); err != nil {
			return fmt.Errorf("weapon %d, %q: %w", i, weapon.Name, err)
		}
		r.hasReady, r.modern = r.hasReady || weapon.Ready != nil, r.modern || weapon.needsProtocol2()
	}
	return nil
}

func (r *rules[S, I]) listMessages() error {
	names := map[string]bool{}
	for _, kind := range r.Messages {
		about := kind.describe()
		if about.err == nil && names[about.name] {
			about.err = errors.New("it is listed twice")
		}
		if about.err != nil {
			return fmt.Errorf("message %q: %w", about.name, about.err)
		}
		names[about.name] = true
		r.modern, r.layout.Timed = r.modern || about.modern || about.timed, r.layout.Timed || about.timed
	}
	return nil
}

// hash sums up what both sides must agree on in a protocol. The second covers the weapons' numbers too.
func (r *rules[S, I]) hash(version int) uint64 { return r.hashes[min(max(version, 1), 2)-1] }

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

// newWorld returns an empty world, on the server or for a prediction.
func (r *rules[S, I]) newWorld(period wire.Period, terrain *terrain, guessing bool) World[S] {
	w := World[S]{period: period, terrain: terrain}
	if r.layout.Rides {
		w.convoy = convoy[S]{state: r.state, guessing: guessing}
	}
	return w
}

// step runs the game's Step, so that effects know which entity made them.
func (r *rules[S, I]) step(w *World[S], e *Entity[S], in *I) {
	if r.Step != nil && !e.removed {
		w.stepping = e
		r.Step(w, e, *in)
		w.stepping = nil
		w.convoy.stepped(w, e)
	}
}

// quantise rounds an entity's state to its declared steps, as both sides must after every tick.
func (r *rules[S, I]) quantise(e *Entity[S], to *packed) (clamped string) {
	clamped = r.state.Pack(to.values, &e.State)
	r.state.Unpack(&e.State, to.values)
	if r.state.Kinded() {
		var cut string
		to.attached, cut = r.state.PackAttached(to.attached[:0], to.values, &e.State)
		// Nothing can be blended from one kind to another.
		if kind := to.values[0] + 1; kind != e.kind {
			e.cut, e.kind, e.pages = e.cut || e.kind != 0, kind, e.pages[:0]
		}
		clamped = cmp.Or(cut, clamped)
	}
	return clamped
}

// position returns where a state is, to its step.
func (r *rules[S, I]) position(s *S, scratch *packed) geom.Vec3 {
	r.state.Pack(scratch.values, s)
	return r.layout.Position(scratch.values)
}

// unpack sets a blank state from a row and the pages that go with it.
func (r *rules[S, I]) unpack(s *S, id wire.ID, row *delta.Row, tables delta.Stack, with *unpacker) {
	if r.state.Unpack(s, row.Values); r.paged {
		r.state.UnpackAttached(s, with.Assemble(r.layout, id, row.Values, tables), &with.pool)
	}
}

// unpacker is the memory that the attachments of unpacked states are kept in.
type unpacker struct {
	delta.Assembler
	pool schema.Pool
}
