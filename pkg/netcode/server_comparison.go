package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// comparison sends a judged ray through the truth as well, for the log. It changes no verdict.
type comparison[S, I any] struct {
	stage         *stage[S, I]
	present, past *pose.Scene[S]
	obstacles     obstacles

	tick     wire.Tick
	covering []wire.ID // the entities that have Cover in the present
}

func newComparison[S, I any](s *stage[S, I]) comparison[S, I] {
	return comparison[S, I]{stage: s, present: s.newScene(), past: s.newScene(), obstacles: newObstacles(s.world.walls, s.rules.Reach)}
}

// fill adds to a record what the present, and a rewind by timestamp, make of its ray.
func (c *comparison[S, I]) fill(record *ShotRecord, ray lagcomp.Ray, struck geom.Vec3) {
	s := c.stage
	if c.tick != s.world.tick {
		c.tick, c.covering = s.world.tick, c.covering[:0]
		c.present.Rewind(s.history, c.tick.Instant())
		for i := 0; s.rules.Reach > 0 && i < c.present.Len(); i++ {
			if c.obstacles.addCover(c.present, i) {
				c.covering = append(c.covering, c.present.Bodies[i].ID)
			}
		}
	}
	c.past.Rewind(s.history, s.claim.View.At)
	record.TimestampOutcome = c.strike(ray, c.past)
	record.PresentOutcome = c.strike(ray, c.present)

	if now := c.present.Index(record.Target); now >= 0 {
		record.TargetExists, record.PresentPos = true, c.present.Position(now)
		if record.Reason == lagcomp.Struck {
			sight := lagcomp.Between(record.Origin, struck.Add(record.PresentPos.Sub(record.TargetPos)))
			record.BehindCover = c.obstacles.Covered(sight, c.present)
		}
	}
}

func (c *comparison[S, I]) strike(ray lagcomp.Ray, scene *pose.Scene[S]) lagcomp.Outcome {
	s, self := c.stage, scene.Index(c.stage.shooter)
	c.obstacles.clearCover()
	for i := 0; s.rules.Reach > 0 && len(c.covering)+len(s.covering) > 0 && i < scene.Len(); i++ {
		id := scene.Bodies[i].ID
		if _, covers := slices.BinarySearch(c.covering, id); i != self && (covers || slices.Contains(s.covering, id)) {
			c.obstacles.addCover(scene, i)
		}
	}
	return c.obstacles.Strike(ray, scene, self).Outcome
}
