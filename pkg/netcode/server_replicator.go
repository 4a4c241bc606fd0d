package netcode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/netcode/interest"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// A client that acknowledges nothing for silentAfter gets a snapshot only every probeEvery, and
	// only while it is heard from.
	silentAfter = 2 * time.Second
	probeEvery  = 250 * time.Millisecond
	// groupSize is how many players a coder has. Smaller groups could use more cores, but would share fewer rows.
	groupSize = 128
)

// roll is the rows of the newest tick of the history, pages included.
type roll[S any] struct {
	entities  []*Entity[S]
	subjects  []subject // and then those of earlier effects
	positions []geom.Vec3
}

// replicator settles what each player is to be told, and has coders make the snapshots. Its fields but the coders
// and the effects are scratch space, good for one tick.
type replicator[S, I any] struct {
	rules   *rules[S, I]
	terms   *wire.Terms
	world   *World[S]
	out     *outgoing
	stats   *ServerStats
	delayed bool        // it is the gallery's
	veil    *veil[S, I] // nil unless the level hides enemies
	taken   *tape.Tick  // nil unless a scribe takes down what is sent

	roll[S]
	count  int // of the rows that are entities
	search uint32

	grid                         interest.Grid
	everything, everywhere, near []int32
	centre                       geom.Vec3
	carrier                      wire.ID // of the viewer's avatar
	staleBefore                  wire.Tick
	effects                      effectLog

	fresh, offers []track
	offered       []offer
	empty         delta.Table

	coders []*coder[S]
	jobs   []func() // by coder
}

func newReplicator[S, I any](rules *rules[S, I], terms *wire.Terms, world *World[S], out *outgoing, stats *ServerStats) *replicator[S, I] {
	return &replicator[S, I]{rules: rules, terms: terms, world: world, out: out, stats: stats}
}

func inTurn(jobs []func()) {
	for _, job := range jobs {
		job()
	}
}

func (r *replicator[S, I]) broadcast(now time.Duration, players []*player, run func(jobs []func())) {
	if r.rules.ViewRadius > 0 {
		r.grid.Fill(r.positions[:r.count], r.rules.ViewRadius*hysteresis)
	}
	r.shareEffects(players)
	r.regroup(players)
	r.offered, r.offers = r.offered[:0], r.offers[:0]
	for _, p := range players {
		if p.delayed == r.delayed {
			r.settle(now, p)
		}
	}
	if len(r.jobs) < 2 {
		run = inTurn
	}
	run(r.jobs)
	for _, c := range r.coders {
		for _, packet := range c.out.take() {
			r.stats.Snapshots++
			r.stats.SnapshotBytes += len(packet.Data)
			r.out.add(packet.To, packet.Delivery, packet.Data)
		}
		if r.taken != nil {
			r.taken.Adopt(&c.sheets)
		}
		r.stats.FullSnapshots += c.full
		r.stats.DeferredEntities += c.deferred
		c.briefs, c.full, c.deferred = c.briefs[:0], 0, 0
	}
}

// regroup gives each newcomer the first coder with room. They keep it, since it holds the rows of their tables.
func (r *replicator[S, I]) regroup(players []*player) {
	for _, c := range r.coders {
		c.members = 0
	}
	for _, p := range players {
		if p.delayed == r.delayed && p.group != 0 {
			r.coders[p.group-1].members++
		}
	}
	for _, p := range players {
		if p.delayed != r.delayed || p.group != 0 {
			continue
		}
		if p.group = 1 + slices.IndexFunc(r.coders, func(c *coder[S]) bool { return c.members < groupSize }); p.group == 0 {
			c := &coder[S]{layout: r.rules.layout, terms: r.terms, world: r.world, roll: &r.roll, taken: r.taken}
			c.stores, c.spare = delta.NewStores(r.terms)
			r.coders, r.jobs, p.group = append(r.coders, c), append(r.jobs, c.run), len(r.coders)+1
		}
		r.coders[p.group-1].members++
	}
	for last := len(r.coders) - 1; last >= 0 && r.coders[last].members == 0; last-- {
		r.coders, r.jobs = slices.Delete(r.coders, last, last+1), slices.Delete(r.jobs, last, last+1)
	}
}

// settle briefs a player's coder, if they are to have a snapshot.
func (r *replicator[S, I]) settle(now time.Duration, p *player) {
	if p.sent.Expire(r.world.tick); p.loading {
		return
	}
	if silent := now-p.ackedAt > silentAfter && (p.heardAt <= p.sentAt || now-p.sentAt < probeEvery); silent || p.budget <= 0 {
		r.stats.WithheldSnapshots++
		return
	}
	base := cmp.Or(p.sent.Get(p.ack.Newest), &r.empty)
	r.retrack(p, base)
	offered, offers := r.offerEffects(p, base)
	c := r.coders[p.group-1]
	c.briefs, p.sentAt = append(c.briefs, brief{p, r.carrier, offered, offers}), now
}
