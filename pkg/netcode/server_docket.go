package netcode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// docket is the shots that wait to be judged, and the records and verdicts of those that have been.
type docket struct {
	claims  []claim
	impacts []impact // of this tick

	records  batch[ShotRecord]
	shapes   batch[lagcomp.Shape]
	rays     batch[lagcomp.Ray]
	hits     batch[HitRecord]
	passages batch[Passage]

	out     *outgoing
	encoder wire.Encoder
	list    wire.Hits
	stats   *ServerStats

	takeDown  func(r *ShotRecord, view wire.View, targetYaw float64) // may be nil
	targetYaw float64                                                // of the shot in hand
}

// launcher is who fired a launched entity, and with what.
type launcher struct {
	player *player
	weapon int
}

// impact is one thing that a projectile did. With no target it came to nothing.
type impact struct {
	projectile wire.ID
	by         launcher
	reason     lagcomp.Reason
	at         geom.Vec3
	hit        HitRecord
}

func (d *docket) take() []ShotRecord {
	d.shapes.take()
	d.rays.take()
	d.hits.take()
	d.passages.take()
	return d.records.take()
}

// setHits gives a record its hits. Its released fields describe the first.
func (d *docket) setHits(record *ShotRecord, hits []HitRecord) {
	if len(hits) == 0 {
		return
	}
	record.Hits = d.hits.add(hits...)
	for i := range record.Hits {
		record.Hits[i].Passed = d.passages.add(hits[i].Passed...)
	}
	first := &hits[0]
	record.Outcome, record.Gap = lagcomp.Hit, 0
	record.Target, record.TargetOwner, record.TargetPos, record.Part, record.Damage = first.Target, first.Owner, first.TargetPos, first.Part, first.Damage
}

// close counts a shot that has been decided, and answers it if its client is still there.
func (d *docket) close(record *ShotRecord, view wire.View, to *player) {
	if d.takeDown != nil {
		d.takeDown(record, view, d.targetYaw)
	}
	switch {
	case record.Impact:
		d.stats.Impacts++
	case record.Outcome == lagcomp.Hit:
		d.stats.Hits++
	case record.Outcome == lagcomp.Miss:
		d.stats.Misses++
	case record.Outcome == lagcomp.Launched:
		d.stats.Launches++
	default:
		d.stats.Refusals++
	}
	switch {
	case to == nil:
	case to.version > wire.Version && (record.Impact || len(record.Hits) > 1):
		d.list = wire.Hits{Shot: record.Number, Impact: record.Impact, Reason: string(record.Reason), Hits: d.list.Hits[:0]}
		for _, hit := range record.Hits {
			part := strings.ToValidUTF8(hit.Part[:min(len(hit.Part), wire.MaxName)], "")
			d.list.Hits = append(d.list.Hits, wire.Hit{Target: hit.Target, Part: part, Damage: hit.Damage})
		}
		d.out.add(to.ID, Ordered, d.encoder.Hits(&d.list))
	case !record.Impact:
		verdict := wire.Verdict{Shot: record.Number, Outcome: string(record.Outcome), Reason: string(record.Reason), Damage: record.Damage}
		if record.Outcome == lagcomp.Hit {
			verdict.Target, verdict.Part = record.Target, record.Part
		} else if to.version > wire.Version && record.Outcome == lagcomp.Miss {
			verdict.Part = record.Cover.Part
		}
		d.out.add(to.ID, Ordered, d.encoder.Verdict(&verdict))
	}
}

// closeImpacts makes one record and one verdict of all that each projectile has done in a tick.
func closeImpacts[S any](d *docket, weapons []Weapon[S], w *World[S], scratch []HitRecord) []HitRecord {
	slices.SortStableFunc(d.impacts, func(a, b impact) int { return cmp.Compare(a.projectile, b.projectile) })
	for rest := d.impacts; len(rest) > 0; {
		first := &rest[0]
		record := &d.records.add(ShotRecord{
			Impact: true, Player: first.by.player.Player, Number: uint32(first.projectile), Weapon: weapons[first.by.weapon].Name,
			Outcome: lagcomp.Miss, Reason: lagcomp.NoTarget, View: w.Time(), RTT: first.by.player.rtt.Smoothed, Origin: first.at,
		})[0]
		for scratch = scratch[:0]; len(rest) > 0 && rest[0].projectile == first.projectile && len(scratch) < wire.MaxHits; rest = rest[1:] {
			if rest[0].hit.Target != 0 {
				if scratch = append(scratch, rest[0].hit); len(scratch) == 1 {
					record.Reason = rest[0].reason
				}
			}
		}
		d.setHits(record, scratch)
		d.close(record, wire.View{}, findPlayer(w.host.roster(), record.Player.ID))
	}
	d.impacts = slices.Delete(d.impacts, 0, len(d.impacts))
	return scratch
}
