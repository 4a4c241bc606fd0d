package netcode

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Entity is one thing in a world. The server may change its switches at any time.
type Entity[S any] struct {
	State S

	// Predicted makes every client simulate the entity ahead instead of drawing it in the past.
	// A player always predicts their own avatar.
	Predicted bool
	// Curved draws it along a curve through its samples, and coasts it with its acceleration.
	Curved bool
	// Global sends it to every player at any distance, as a score needs.
	Global bool
	// Priority is its share of a tight byte budget, beside others as far away. Zero means 1.
	Priority float64

	id                wire.ID
	owner             wire.PlayerID
	driver            *player // the player whose avatar it is
	born, since, gone wire.Tick
	removed, cut      bool
	drivenAt          wire.Tick // the first tick with its latest driver; negative until that is recorded
	dead              bool
	diedAt            wire.Tick
	effect            bool
	source            int32
	kind              int32    // one more than its kind when it was last rounded
	pages             []uint16 // how many each attachment has had
	launcher          launcher
	seat              seat
	stance            int32 // when its hitboxes were last recorded
}

// ID returns the entity's id, which is the same on every client.
func (e *Entity[S]) ID() wire.ID { return e.id }

// Owner returns the player who controls or launched the entity, or 0.
func (e *Entity[S]) Owner() wire.PlayerID { return e.owner }

// World is a match at one tick. The server's is the truth. A client's, which Step sees while
// predicting, has the entities it predicts and the rest as the newest snapshot had them.
type World[S any] struct {
	tick    wire.Tick
	period  wire.Period
	terrain *terrain

	// In order of id. Launched entities are kept apart so that Spawn only ever appends.
	lists    [2][]*Entity[S]
	stepping *Entity[S]
	watcher  *player
	sealed   bool // the tick is in the history, and what is done now is part of the next
	position func(*S) geom.Vec3
	host     host[S]
	lobby    lobbyState
	kicks    batch[Kick]
	convoy   convoy[S]
}

// host is the side that a world lives on.
type host[S any] interface {
	spawn(state S) *Entity[S]
	effect(state S, source *Entity[S])
	control(p wire.PlayerID, e *Entity[S])
	avatar(p wire.PlayerID) *Entity[S]
	recall(id wire.ID, at wire.Instant) (S, bool)
	outbox(p wire.PlayerID, all bool) Outbox
	roster() []*player
	impact(impact)
	changeLevel(name string, mesh *level.Mesh) error
	watch(p wire.PlayerID, from wire.Viewpoint)
	killCam(KillCam[S]) error
}

// Tick returns the tick being made. After the server has stalled, numbers may be skipped.
func (w *World[S]) Tick() wire.Tick { return w.tick }

// Time returns Tick as time since the server started.
func (w *World[S]) Time() time.Duration { return w.period.Duration(w.tick.Instant()) }

// Dt returns the length of a tick in seconds.
func (w *World[S]) Dt() float64 { return time.Duration(w.period).Seconds() }

// Level returns the level's name.
func (w *World[S]) Level() string { return w.ground().Name }

// Walls returns the level's static shapes: those of [Game.Walls], and then its mesh.
func (w *World[S]) Walls() []lagcomp.Shape { return w.ground().walls }

// Mesh returns the level's mesh, or nil if it has none.
func (w *World[S]) Mesh() *level.Mesh { return w.ground().mesh }

// ground lets a game's own tests give Step a zero World.
func (w *World[S]) ground() *terrain {
	if w.terrain == nil {
		w.terrain = new(terrain)
	}
	return w.terrain
}

// ChangeLevel goes on to another level, whose mesh may be nil. Nobody is disconnected: each player plays again
// as soon as they have it. Every entity stays and counts as teleported, so move or remove them now. Shots
// that were fired on the old level and are still to be judged are refused. On a client it has no effect.
func (w *World[S]) ChangeLevel(name string, mesh *level.Mesh) error {
	return w.host.changeLevel(name, mesh)
}

// Loading reports whether a player is still getting the level. They see nothing yet and their avatar
// stands still, so keep it out of harm's way. On a client it is false.
func (w *World[S]) Loading(id wire.PlayerID) bool {
	p := findPlayer(w.host.roster(), id)
	return p != nil && p.loading
}

// making returns the tick that a change to the world is part of.
func (w *World[S]) making() wire.Tick {
	if w.sealed {
		return w.tick + 1
	}
	return w.tick
}

// All visits the entities in order of id. It is safe to Spawn and Remove meanwhile.
func (w *World[S]) All() iter.Seq[*Entity[S]] {
	return func(yield func(*Entity[S]) bool) {
		for _, list := range w.lists {
			for _, e := range list {
				if !e.removed && !yield(e) {
					return
				}
			}
		}
	}
}

// Get returns an entity, or nil if it is gone.
func (w *World[S]) Get(id wire.ID) *Entity[S] {
	if e := w.find(id); e != nil && !e.removed {
		return e
	}
	return nil
}

// find also returns an entity that was removed in the last second.
func (w *World[S]) find(id wire.ID) *Entity[S] {
	list := w.list(id)
	if at, found := search(*list, id); found {
		return (*list)[at]
	}
	return nil
}

// Past returns an entity's declared fields as they truly were at a time since the server started,
// blended between ticks. The tick that is being made reads as the one before. It fails in the future,
// where the entity did not exist, on an earlier level, on a client, and from a little beyond [ServerConfig.History].
// What a shooter saw is [Shot.Rewound].
func (w *World[S]) Past(id wire.ID, at time.Duration) (S, bool) {
	return w.host.recall(id, w.period.Instant(at))
}

// Avatar returns the entity that a player controls, or nil.
func (w *World[S]) Avatar(p wire.PlayerID) *Entity[S] { return w.host.avatar(p) }

// Spawn adds an entity. On a client it has no effect; for a predicted spawn see [Weapon].
func (w *World[S]) Spawn(state S) *Entity[S] { return w.host.spawn(state) }

// Remove despawns an entity. Clients see it until their render time reaches this tick.
func (w *World[S]) Remove(e *Entity[S]) { e.removed = true }

// Teleport marks the entity's move in this tick as a jump, as a respawn is. It is not drawn between
// the two places, and shots at where it was do it no harm.
func (w *World[S]) Teleport(e *Entity[S]) { e.cut = true }

// Effect shows something once, such as a spark or a sound, to the players in range of the state's
// position: see [Frame]. If Step calls it for an entity that a client predicts, that client plays it
// at once, and neither on replay nor when the server's arrives.
func (w *World[S]) Effect(state S) { w.host.effect(state, w.stepping) }

// Impact reports what an entity that a weapon launched has done: a direct hit, or one of its blast. With a
// nil target it says only that it has ended. All of one tick make one `impact` record, and one verdict in the
// shooter's [Frame.Impacts]. On a client, and for any other entity, it has no effect.
func (w *World[S]) Impact(projectile, target *Entity[S], part string, damage int) {
	if projectile.launcher.player == nil {
		return
	}
	report := impact{projectile: projectile.id, by: projectile.launcher, reason: lagcomp.Reported, at: w.position(&projectile.State)}
	if target != nil {
		at := w.position(&target.State)
		report.hit = w.hitRecord(target, Hit{Target: target.id, Part: part, Damage: damage, Point: at, Distance: at.Dist(report.at), Power: 1}, at)
	}
	w.host.impact(report)
}

func (w *World[S]) hitRecord(target *Entity[S], hit Hit, at geom.Vec3) HitRecord {
	owner, _ := w.Player(target.owner)
	return HitRecord{Hit: hit, Owner: owner, TargetPos: at}
}

// Control makes an entity a player's avatar, in place of the one before. With nil they only watch: see
// [World.Watch]. On a client, and for a spectator, it has no effect.
func (w *World[S]) Control(p wire.PlayerID, e *Entity[S]) { w.host.control(p, e) }

// To returns the way to send a player a message. On a client what is sent there is dropped.
func (w *World[S]) To(p wire.PlayerID) Outbox { return w.host.outbox(p, false) }

// ToAll is [World.To] for every player.
func (w *World[S]) ToAll() Outbox { return w.host.outbox(0, true) }

// Players visits those in the match, in order of id. On a client there are none.
func (w *World[S]) Players() iter.Seq[Player] { return w.people(false) }

func (w *World[S]) people(spectators bool) iter.Seq[Player] {
	return func(yield func(Player) bool) {
		for _, p := range slices.Clone(w.host.roster()) {
			if p.Spectator == spectators && !yield(p.Player) {
				return
			}
		}
	}
}

// Player returns someone in the match. On a client it fails.
func (w *World[S]) Player(id wire.PlayerID) (Player, bool) {
	if p := findPlayer(w.host.roster(), id); p != nil {
		return p.Player, true
	}
	return Player{}, false
}

// Kick has a player disconnected and told the reason. Their avatar stops, and they leave within about a
// second, once they have the messages sent before. On a client it has no effect.
func (w *World[S]) Kick(id wire.PlayerID, reason string) {
	if p := findPlayer(w.host.roster(), id); p != nil && !p.kicked {
		p.kicked = true
		w.kicks.add(Kick{id, reason})
	}
}

func (w *World[S]) list(id wire.ID) *[]*Entity[S] {
	if id < wire.LaunchedID(0, 0) {
		return &w.lists[0]
	}
	return &w.lists[1]
}

func (w *World[S]) insert(e *Entity[S]) {
	list := w.list(e.id)
	at := len(*list)
	if at > 0 && (*list)[at-1].id > e.id {
		at, _ = search(*list, e.id)
	}
	*list = slices.Insert(*list, at, e)
}

func search[S any](list []*Entity[S], id wire.ID) (int, bool) {
	return slices.BinarySearchFunc(list, id, func(e *Entity[S], id wire.ID) int { return cmp.Compare(e.id, id) })
}
