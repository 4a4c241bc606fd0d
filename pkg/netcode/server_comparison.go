package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// comparison sends a judged ray through the truth as well, for the log. It changes no verdict.
type comparison[S, I any] struct {
	stage         *stage[S, I]
	present, past *pose.Scene[S]
	gunnery       gunnery[S]

	tick     wire.Tick
	searched bool
	covering []wire.ID // the entities that have Cover in the present
}

func newComparison[S, I any](s *stage[S, I]) comparison[S, I] {
	return comparison[S, I]{stage: s, present: s.newScene(), past: s.newScene(), gunnery: newGunnery[S](s.world.terrain, s.rules.Reach)}
}

// fill adds to a record what the present, and a rewind by timestamp, make of its aim.
func (c *comparison[S, I]) fill(record *ShotRecord, aim lagcomp.Ray, hits []Hit) {
	s := c.stage
	if c.tick != s.world.tick {
		c.tick, c.covering, c.searched = s.world.tick, c.covering[:0], false
		c.present.Rewind(s.history, c.tick.Instant())
	}
	if !c.searched && c.gunnery.needsCover(&s.rules.Weapons[s.claim.Weapon]) {
		c.searched = true
		for i := range c.present.Len() {
			if c.gunnery.addCover(c.present, i) {
				c.covering = append(c.covering, c.present.ID(i))
			}
		}
	}
	c.past.Rewind(s.history, s.claim.View.At)
	record.TimestampOutcome = c.strike(aim, c.past)
	record.PresentOutcome = c.strike(aim, c.present)

	// A shot that went through cover to hit has not been granted anything by the rewind.
	if c.locate(record); record.TargetExists && record.Reason == lagcomp.Struck && !slices.ContainsFunc(hits[0].Passed, func(p Passage) bool { return p.Cover }) {
		sight := lagcomp.Between(record.Origin, hits[0].Point.Add(record.PresentPos.Sub(record.TargetPos)))
		if record.BehindCover = c.gunnery.Covered(sight, c.present); record.BehindCover {
			record.Cover = c.gunnery.Strike(sight, c.present, c.present.Index(s.shooter)).Cover
		}
	}
}

// locate says where a record's target is now.
func (c *comparison[S, I]) locate(record *ShotRecord) {
	now := c.present.Index(record.Target)
	if record.TargetExists = now >= 0; now >= 0 {
		record.PresentPos = c.present.Position(now)
	}
}

func (c *comparison[S, I]) strike(aim lagcomp.Ray, scene *pose.Scene[S]) lagcomp.Outcome {
	s, self := c.stage, scene.Index(c.stage.shooter)
	weapon := &s.rules.Weapons[s.claim.Weapon]
	c.gunnery.clearCover()
	for i := 0; c.gunnery.needsCover(weapon) && len(c.covering)+len(s.covering) > 0 && i < scene.Len(); i++ {
		if _, covers := slices.BinarySearch(c.covering, scene.ID(i)); i != self && (covers || slices.Contains(s.covering, scene.ID(i))) {
			c.gunnery.addCover(scene, i)
		}
	}
	return c.gunnery.cast(weapon, aim, s.claim.dice, scene, self, false).Outcome
}
