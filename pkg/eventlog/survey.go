package eventlog

import (
	"encoding/hex"
	"math"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
)

const (
	// margin is how far around a shot the level is logged, in metres.
	margin = 3.0
	// A shot is followed to its target, up to longestSight. With no target it is followed for openSight.
	longestSight, openSight = 120.0, 40.0

	maxWaitingSites = 4096
	maxKnownCells   = 1 << 16
	// repeatAfter is how long a patch stands for, so that the tail of a long log can be drawn too.
	repeatAfter = 10 * time.Minute
	// workPerFlush, in triangles looked at, keeps patches from holding up or crowding out other records.
	workPerFlush = 50_000
)

// site is the part of a level that a picture of one shot needs.
type site struct {
	mesh   *level.Mesh
	sight  lagcomp.Ray
	target geom.Vec3
}

// siteField is nothing to an encoder. A [Log] takes the site from it.
func siteField(r *netcode.ShotRecord) zap.Field {
	if r.Mesh == nil || r.Outcome == lagcomp.Refused {
		return zap.Skip()
	}
	s := &site{r.Mesh, lagcomp.Ray{Origin: r.Origin, Dir: r.Dir, Range: openSight}, r.Origin}
	switch {
	case r.Outcome == lagcomp.Launched:
	case r.Target != 0:
		s.sight.Range, s.target = min(r.TargetPos.Dist(r.Origin), longestSight), r.TargetPos
	default:
		s.sight.Range = min(r.Distance, openSight)
	}
	return zap.Field{Type: zapcore.SkipType, Interface: s}
}

func levelHash(mesh *level.Mesh) string {
	hash := mesh.Hash()
	return hex.EncodeToString(hash[:6])
}

// cells visits those within the margin of the site and the level's bounds, some more than once.
func (s *site) cells(yield func(cell) bool) {
	low, high := s.mesh.Bounds()
	around := func(p geom.Vec3) bool {
		reach := geom.Vec3{X: margin, Y: margin, Z: margin}
		if !overlaps(p.Sub(reach), p.Add(reach), low, high) {
			return true
		}
		from, to := cellAt(p.Sub(reach)), cellAt(p.Add(reach))
		for x := from[0]; x <= to[0]; x++ {
			for y := from[1]; y <= to[1]; y++ {
				for z := from[2]; z <= to[2]; z++ {
					if !yield(cell{x, y, z}) {
						return false
					}
				}
			}
		}
		return true
	}
	for along := 0.0; along < s.sight.Range+margin; along += margin {
		if !around(s.sight.At(along)) {
			return
		}
	}
	around(s.target)
}

func cellAt(p geom.Vec3) cell {
	return cell{int64(math.Floor(p.X / cellSize)), int64(math.Floor(p.Y / cellSize)), int64(math.Floor(p.Z / cellSize))}
}

// surveyor logs the cells of a level that shots pass through, each once, away from the goroutine that logged the shot.
type surveyor struct {
	mu      sync.Mutex
	waiting []*site
	stale   bool // the output may lack what has been logged

	// These belong to the goroutine that writes.
	known map[levelCell]bool
	since time.Time
}

type levelCell struct {
	level [32]byte
	cell  cell
}

// ask drops a site when the queue is full. A later shot nearby brings it back.
func (s *surveyor) ask(at *site) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) < maxWaitingSites {
		s.waiting = append(s.waiting, at)
	}
}

func (s *surveyor) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale = true
}

// work logs the patches of waiting sites, and leaves the rest for the next flush.
func (s *surveyor) work(log *zap.Logger) {
	s.mu.Lock()
	sites, stale := s.waiting, s.stale
	s.stale = false
	s.mu.Unlock()
	if stale || time.Since(s.since) > repeatAfter || len(s.known) > maxKnownCells {
		s.known, s.since = map[levelCell]bool{}, time.Now()
	}
	done, budget := 0, workPerFlush
	for done < len(sites) && s.survey(log, sites[done], &budget) {
		done++
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.Delete(s.waiting, 0, done)
}

// survey reports whether the budget lasted for the whole site.
func (s *surveyor) survey(log *zap.Logger, at *site, budget *int) bool {
	for c := range at.cells {
		key := levelCell{at.mesh.Hash(), c}
		if s.known[key] {
			continue
		}
		if *budget <= 0 {
			return false
		}
		p, work := cut(at.mesh, c)
		if s.known[key], *budget = true, *budget-work; len(p.faces) > 0 {
			log.Info("level_patch", zap.String("level_hash", levelHash(at.mesh)), zap.Inline(p))
		}
	}
	return true
}

// surveying is a core that hands each shot's site to a surveyor.
type surveying struct {
	zapcore.Core
	surveyor *surveyor
}

func (c surveying) With(fields []zap.Field) zapcore.Core {
	return surveying{c.Core.With(fields), c.surveyor}
}

func (c surveying) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if !c.Enabled(entry.Level) {
		return checked
	}
	return checked.AddCore(entry, c)
}

func (c surveying) Write(entry zapcore.Entry, fields []zap.Field) error {
	if entry.Message == "log_reopened" {
		c.surveyor.forget()
	}
	for i := range fields {
		if at, ok := fields[i].Interface.(*site); ok {
			c.surveyor.ask(at)
		}
	}
	return c.Core.Write(entry, fields)
}
