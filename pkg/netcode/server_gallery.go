package netcode

import (
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/wire"
)

// gallery is the match as delayed spectators have it. To them it is a server whose clock is behind, with a world
// that is read back from what the scribe took down.
type gallery[S, I any] struct {
	inert[S]
	rules  *rules[S, I]
	scribe *scribe[S, I]
	delay  wire.Tick

	terrain    terrain
	levels     levelSender[S]
	world      World[S]
	replicator *replicator[S, I]
	viewers    []*player

	table    delta.Table
	entities []Entity[S]
	unpacker unpacker
}

// newGallery takes from the live level sender what both have in common.
func newGallery[S, I any](scribe *scribe[S, I], delay time.Duration, live levelSender[S], stats *ServerStats) *gallery[S, I] {
	g := &gallery[S, I]{rules: scribe.rules, scribe: scribe, delay: live.terms.Period.Instant(delay).Ceil(), terrain: *live.world.terrain, levels: live}
	g.world = World[S]{period: live.terms.Period, terrain: &g.terrain, host: g, sealed: true}
	g.levels.world, g.replicator = &g.world, newReplicator(g.rules, live.terms, &g.world, live.out, stats)
	g.replicator.delayed = true
	return g
}

// clock returns the time in the gallery, which stands at 0 until the delay has passed.
func (g *gallery[S, I]) clock(now time.Duration) time.Duration {
	return max(now-g.world.period.Duration(g.delay.Instant()), 0)
}

// play brings the gallery up to a delay before a tick.
func (g *gallery[S, I]) play(now time.Duration, present wire.Tick, players []*player) {
	g.viewers = slices.DeleteFunc(append(g.viewers[:0], players...), func(p *player) bool { return !p.delayed })
	var shown *tape.Tick
	for tick := g.world.tick + 1; tick <= min(present-g.delay, g.world.tick+wire.Tick(len(g.scribe.kept))); tick++ {
		if t := g.scribe.tick(tick); t != nil {
			if g.pass(t); tick%wire.Tick(g.replicator.terms.SnapshotEvery) == 0 && len(g.viewers) > 0 {
				// Only the last is sent, but the effects of each are.
				shown = t
				g.load(t)
				g.replicator.shareEffects(g.viewers)
			}
		}
	}
	if shown != nil && shown.Tick >= g.terrain.Since {
		g.replicator.broadcast(g.clock(now), g.viewers, inTurn)
	}
	g.world.tick = max(present-g.delay, 0)
}

// pass hands on a tick's level and its messages to all.
func (g *gallery[S, I]) pass(t *tape.Tick) {
	changed := t.Level.Number != g.terrain.Number
	if changed {
		g.terrain = terrain{t.Level.Level, t.Level.Mesh, t.Level.Shapes, g.terrain.edition + 1}
	}
	for _, p := range g.viewers {
		if changed {
			g.levels.announce(p)
		}
		for _, m := range t.Mail {
			if m.To == 0 {
				g.levels.out.add(p.ID, Delivery(m.Delivery), tape.Of(t.Bytes, m.Packet))
			}
		}
	}
}

// load makes a tick the gallery's world. Nothing there is predicted, since what came next is known.
func (g *gallery[S, I]) load(t *tape.Tick) {
	layout := g.rules.layout
	g.table.Reset(t.Tick)
	for i := range t.Rows {
		row := &t.Rows[i]
		values := g.table.Add(&delta.Row{ID: row.ID, Sampled: t.Tick, Born: row.Born, Since: row.Since, Gone: row.Gone, Values: tape.Of(t.Values, row.Values)}).Values
		meta := layout.Meta(values)
		meta.Role &^= delta.RolePredicted
		layout.SetMeta(values, meta)
	}
	g.unpacker.pool.Reset()
	g.replicator.begin()
	g.world.tick, g.world.lists[0], g.world.lists[1] = t.Tick, g.world.lists[0][:0], g.world.lists[1][:0]
	g.entities = slices.Grow(g.entities[:0], len(t.Rows))[:len(t.Rows)]
	for i, row := range g.table.Rows {
		taped, meta, e := &t.Rows[i], layout.Meta(row.Values), &g.entities[i]
		if taped.Parent >= 0 {
			g.replicator.indexPage(&entityPage{delta.Page{Audience: taped.Audience, Bulk: taped.Bulk}, taped.Parent}, row)
			continue
		}
		*e = Entity[S]{
			Global: taped.Global, Priority: taped.Priority, id: row.ID, owner: meta.Owner,
			born: row.Born, since: row.Since, gone: row.Gone, removed: row.Gone != 0, effect: meta.Role&delta.RoleEffect != 0,
		}
		g.rules.unpack(&e.State, row.ID, row, delta.Stack{&g.table}, &g.unpacker)
		g.world.insert(e)
		g.replicator.index(e, row.Values)
	}
}

func (g *gallery[S, I]) avatar(id wire.PlayerID) *Entity[S] {
	if row := avatarRow(g.rules.layout, &g.table, id); row != nil {
		return g.world.Get(row.ID)
	}
	return nil
}
