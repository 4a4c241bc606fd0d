package netcode

import (
	"iter"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/volley"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Frame is what to show now, and what has happened since the frame before.
type Frame[S any] struct {
	Sight

	// Time is the render instant, as time since the server started. Every entity that is not
	// predicted is drawn at it.
	Time     time.Duration
	Entities []Drawn[S]
	// Loading says that the level is on its way, and there is nothing to draw; see [ClientStats.Loaded].
	Loading bool
	// Mesh is the level's, or nil if it has none or that is still on its way; see [LevelLoaded].
	Mesh *level.Mesh
	// Self is the player's avatar among the Entities, or nil.
	Self *Drawn[S]
	// Roster is every entity that has fields for [wire.Always], in view or not, at the render instant. It has
	// only those fields and its kind.
	Roster []Drawn[S]
	// Viewpoint is where the game has the player watch from while they have no avatar; see [World.Watch].
	Viewpoint wire.Viewpoint
	// KillCam is another player's screen of some seconds ago, while that plays: draw it instead. Its Self is the
	// killer, and it has only the mesh, entities, the roster and effects. See [World.KillCam] and [Client.SkipKillCam].
	KillCam *Frame[S]

	Effects     []S // each is in one frame only; see [World.Effect]
	Verdicts    []Verdict
	Impacts     []Verdict // what the player's launched entities did; see [World.Impact]
	Corrections []Correction
	Messages    []Envelope
	Notices     []Notice

	self  int
	scope *scope[S]
}

// Drawn is an entity as a frame shows it.
type Drawn[S any] struct {
	ID        wire.ID
	Owner     wire.PlayerID
	State     S
	Position  geom.Vec3
	Predicted bool
	Coasting  bool // no later sample has arrived
	// Since is the tick at which it last appeared or teleported. When it changes, so should any
	// trail or animation that follows the entity.
	Since wire.Tick
}

// Correction says that the player's avatar was mispredicted: the server had it otherwise, or a snapshot
// brought news, such as something in its way, that changed the prediction.
type Correction struct {
	Tick     wire.Tick
	Field    string  // the field that was furthest out,
	By       float64 // and the new value less the predicted one
	Distance float64 // how far out the position was
	// Abnormal marks a correction much larger than the recent ones, or one of an unbroken second of
	// them, which suggests that Step depends on something that the client does not have.
	Abnormal bool
}

// Notice is news of the connection.
type Notice string

// The notices.
const (
	Restarted     Notice = "restarted"       // a clock jumped to follow a real discontinuity
	Unpaused      Notice = "unpaused"        // Update was not called for a while, and the backlog was dropped
	Diverged      Notice = "diverged"        // the tables differed from the server's, and are being sent afresh
	InputOverflow Notice = "input_overflow"  // the round trip outgrew the inputs kept, and prediction skipped ahead
	LinkTooSlow   Notice = "link_too_slow"   // shots miss the server's rewind limit even when drawn ahead
	SpawnTimedOut Notice = "spawn_timed_out" // a predicted launch never appeared in a snapshot
	LevelLoaded   Notice = "level_loaded"    // Walls and Mesh are new: after joining a level with a mesh, and after each change
	LevelDiffers  Notice = "level_differs"   // the client's own copy of the mesh is not the server's, which is used instead
	WallsDiffer   Notice = "walls_differ"    // Game.Walls gives other shapes than the server's: this is another build of the game
	LevelNotKept  Notice = "level_not_kept"  // the LevelStore could not keep the mesh
	LevelFailed   Notice = "level_failed"    // the mesh arrived damaged, so there is no playing until the next level or connection
)

// Get returns the entity that a reference names, or nil if this frame does not have it.
func (f *Frame[S]) Get(id wire.ID) *Drawn[S] {
	for i := range f.Entities {
		if f.Entities[i].ID == id {
			return &f.Entities[i]
		}
	}
	return nil
}

// Newest visits the entities as the newest snapshot has them, with no interpolation or prediction.
// The player's own is where the server last had it.
func (c *Client[S, I]) Newest() iter.Seq[Drawn[S]] {
	return func(yield func(Drawn[S]) bool) {
		if c.terms == nil || c.mirror.ring.Get(c.mirror.newest) == nil {
			return
		}
		layout, table := c.rules.layout, c.mirror.ring.Get(c.mirror.newest)
		var memory unpacker
		tables := c.mirror.stack(nil, table)
		for _, row := range table.Entities() {
			row = c.mirror.latest(table, row)
			drawn := Drawn[S]{ID: row.ID, Owner: layout.Meta(row.Values).Owner, Position: layout.Position(row.Values), Since: row.Since}
			c.rules.unpack(&drawn.State, row.ID, row, tables, &memory)
			if row.Gone == 0 && !yield(drawn) {
				return
			}
		}
	}
}

// draw fills the frame from c.view, and from nothing else that the server could not know.
func (c *Client[S, I]) draw(before *wire.View) {
	f, view := &c.frame, &c.view
	c.ease(before)
	c.scene.Draw(c.mirror.ring, view)
	c.predictor.advance(c.now, view.Own, c.mirror.newest)
	c.scene.Ride()
	f.Time, f.Mesh = c.terms.Period.Duration(view.At), c.level.terrain.mesh
	f.Entities = slices.Grow(f.Entities[:0], len(c.scene.Bodies))[:len(c.scene.Bodies)]
	for i := range c.scene.Bodies {
		body, drawn := &c.scene.Bodies[i], &f.Entities[i]
		*drawn = Drawn[S]{}
		drawn.ID, drawn.Owner, drawn.Since = body.ID, c.rules.layout.Meta(body.Row().Values).Owner, body.Since
		drawn.Position, drawn.Coasting = body.Position, body.Coasting
		c.scene.State(i, &drawn.State)
	}
	c.drawPredicted()
	c.drawRoster()
	f.Effects = c.predictor.effects.due(view.At)

	if view.Held.Newest != 0 {
		c.stats.Frames++
		if past := view.At - view.Held.Newest.Instant(); past > 0 {
			c.stats.CoastedFrames++
			if past > c.terms.Period.Instant(c.terms.Coast) && !view.NoCoasting {
				c.stats.CappedFrames++
			}
		}
	}
}

// drawPredicted puts the predicted entities after the interpolated ones.
func (c *Client[S, I]) drawPredicted() {
	f := &c.frame
	f.Entities, f.self = c.predictor.draw(f.Entities[:len(c.scene.Bodies)], &c.scene.Pool)
	f.Self, f.Sight = nil, Sight{view: c.view, client: c}
	if f.self >= 0 {
		f.Self = &f.Entities[f.self]
		f.Muzzle = volley.Round(c.rules.muzzle(&f.Self.State, f.Self.Position), volley.OriginSteps)
		f.alive = c.view.Held.Newest != 0 && c.rules.alive(&f.Self.State)
	}
}

func (c *Client[S, I]) drawRoster() {
	f := &c.frame
	f.Roster = f.Roster[:0]
	c.unpacker.pool.Reset()
	c.scene.Cards(func(id wire.ID, card *delta.Row, tables delta.Stack) bool {
		f.Roster = append(f.Roster, Drawn[S]{ID: id, Owner: c.rules.layout.Meta(card.Values).Owner})
		c.rules.unpack(&f.Roster[len(f.Roster)-1].State, id, card, tables, &c.unpacker)
		return true
	})
}

// ease starts an ease when new snapshots would have drawn the frame before differently.
func (c *Client[S, I]) ease(before *wire.View) {
	view, length := &c.view, c.terms.Period.Instant(c.terms.Ease)
	if view.Epoch != before.Epoch || view.Held.Newest == 0 || view.NoInterpolation || c.config.NoEasing || c.timing.waiting() {
		view.EaseFrom = wire.Held{}
		return
	}
	// There is one ease at a time, so a second gap takes over only from one that has mostly run.
	free := view.EaseFrom.Newest == 0 || view.At-view.EaseAt > length/2
	if free && before.Held.Newest != 0 && before.Held != view.Held &&
		bracket(&before.Held, before.At, c.terms) != bracket(&view.Held, before.At, c.terms) {
		view.EaseFrom, view.EaseAt = before.Held, before.At
	}
	// After an outage of over a second, the server may no longer have the tables from before it.
	if view.At-view.EaseAt >= length || view.Held.Newest-view.EaseFrom.Newest > wire.Tick(c.terms.Window()*c.terms.SnapshotEvery) {
		view.EaseFrom = wire.Held{}
	}
}

// bracket returns the held snapshots on either side of an instant, or 0.
func bracket(held *wire.Held, at wire.Instant, terms *wire.Terms) (around [2]wire.Tick) {
	for age := range terms.Window() + 1 {
		switch tick := held.Newest - wire.Tick(age*terms.SnapshotEvery); {
		case !held.Has(age):
		case tick.Instant() > at:
			around[1] = tick
		case tick.Instant() == at:
			return [2]wire.Tick{tick, tick}
		default:
			return [2]wire.Tick{tick, around[1]}
		}
	}
	return around
}
