package eventlog

import (
	"math"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// How finely numbers are written, in parts of a unit.
const (
	coarse    = 1e2
	fine      = 1e4
	direction = 1e6
)

// Shot writes the record of a shot: `launch` for one that spawned something, `impact` for what that did,
// and otherwise `shot`. The logger of a [Log] also writes the triangles of the level near it, a little later.
func Shot(log *zap.Logger, r *netcode.ShotRecord) {
	msg := "shot"
	if r.Impact {
		msg = "impact"
	} else if r.Outcome == lagcomp.Launched {
		msg = "launch"
	}
	log.Info(msg, zap.Inline((*shot)(r)), siteField(r))
}

// Vec3 is a field for a position, as [x, y, z] to a tenth of a millimetre.
func Vec3(key string, v geom.Vec3) zap.Field { return zap.Array(key, &vector{v, fine}) }

// Millis is a field for a duration, in milliseconds.
func Millis(key string, d time.Duration) zap.Field { return zap.Float64(key, millis(d)) }

// Room writes the `room_opened` record, which a report takes the walls from.
func Room(log *zap.Logger, terms wire.Terms, walls []lagcomp.Shape) {
	log.Info("room_opened", zap.Int("tick_rate", int(time.Second/time.Duration(terms.Period))),
		Millis("max_rewind_ms", terms.MaxRewind), zap.Array("walls", shapes(walls)))
}

// LevelChanged writes the `level_changed` record, whose walls replace the room's.
func LevelChanged(log *zap.Logger, name string, walls []lagcomp.Shape) {
	log.Info("level_changed", zap.String("name", name), zap.Array("walls", shapes(walls)))
}

func millis(d time.Duration) float64 { return round(float64(d)/float64(time.Millisecond), coarse) }

// round also turns -0 into 0.
func round(v, parts float64) float64 { return math.Round(v*parts)/parts + 0 }

type shot netcode.ShotRecord

// zap's JSON encoder returns no errors of its own, so those of AddArray are dropped.
func (s *shot) MarshalLogObject(e zapcore.ObjectEncoder) error {
	e.AddString("shooter", s.Player.Tag)
	e.AddUint32("shot", s.Number)
	e.AddString("verdict", string(s.Outcome))
	e.AddString("reason", string(s.Reason))
	if s.Weapon != "" {
		e.AddString("weapon", s.Weapon)
	}
	e.AddFloat64("view_ms", millis(s.View))
	if s.Impact {
		_ = e.AddArray("origin", &vector{s.Origin, fine})
		s.marshalHits(e)
		return nil
	}
	e.AddFloat64("rewind_ms", millis(s.Rewind))
	e.AddFloat64("rtt_ms", millis(s.RTT))
	_ = e.AddArray("origin", &vector{s.Origin, fine})
	_ = e.AddArray("dir", &vector{s.Dir, direction})
	if s.Mesh != nil {
		e.AddString("level_hash", levelHash(s.Mesh))
	}
	switch {
	case s.Reason == lagcomp.Drift:
		e.AddFloat64("drift_m", round(s.OffBy, fine))
		e.AddFloat64("limit_m", round(s.Limit, fine))
	case s.Reason == lagcomp.MuzzleFar:
		e.AddFloat64("muzzle_m", round(s.OffBy, fine))
		e.AddFloat64("limit_m", round(s.Limit, fine))
	case s.Outcome == lagcomp.Launched:
		e.AddUint64("entity", uint64(s.Target))
	case s.Outcome != lagcomp.Refused:
		s.marshalJudgement(e)
	}
	return nil
}

// marshalHits writes what a shot and an impact have in common.
func (s *shot) marshalHits(e zapcore.ObjectEncoder) {
	e.AddInt("damage", s.Damage)
	if s.Target != 0 {
		e.AddUint64("target", uint64(s.Target))
		e.AddString("target_name", targetName(s.Target, s.TargetOwner))
		_ = e.AddArray("target_pos", &vector{s.TargetPos, fine})
		e.AddString("part", s.Part)
	}
	if len(s.Hits) > 0 {
		_ = e.AddArray("hits", hits(s.Hits))
	}
}

func (s *shot) marshalJudgement(e zapcore.ObjectEncoder) {
	s.marshalHits(e)
	e.AddBool("behind_cover", s.BehindCover)
	e.AddString("present_verdict", string(s.PresentOutcome))
	e.AddString("timestamp_verdict", string(s.TimestampOutcome))
	e.AddFloat64("distance_m", round(s.Distance, coarse))
	if c := &s.Cover; c.Solid != nil || c.A != c.B || c.Radius != 0 {
		_ = e.AddArray("cover", (*shape)(c))
	}
	if len(s.Rays) > 0 {
		_ = e.AddArray("rays", rays(s.Rays))
	}
	if s.Radius > 0 {
		e.AddFloat64("radius_m", round(s.Radius, fine))
	}
	if s.Target == 0 {
		return
	}
	e.AddFloat64("miss_m", round(s.Gap, fine))
	if s.TargetExists {
		_ = e.AddArray("present_pos", &vector{s.PresentPos, coarse})
	}
	_ = e.AddArray("hitboxes", shapes(s.Hitboxes))
}

type vector struct {
	geom.Vec3
	parts float64
}

func (v *vector) MarshalLogArray(e zapcore.ArrayEncoder) error {
	e.AppendFloat64(round(v.X, v.parts))
	e.AppendFloat64(round(v.Y, v.parts))
	e.AppendFloat64(round(v.Z, v.parts))
	return nil
}

type shape lagcomp.Shape

// A shape is its part, then 4 numbers for a sphere, 6 for a box, 7 for a capsule, 10 for a turned box or none for a mesh.
func (s *shape) MarshalLogArray(e zapcore.ArrayEncoder) error {
	if e.AppendString(s.Part); s.Solid != nil {
		return nil
	}
	_ = (&vector{s.A, coarse}).MarshalLogArray(e)
	if s.Radius == 0 || s.A != s.B {
		_ = (&vector{s.B, coarse}).MarshalLogArray(e)
	}
	if s.Radius != 0 {
		e.AppendFloat64(round(s.Radius, fine))
	} else if turn := s.Turn; turn.X != 0 || turn.Y != 0 || turn.Z != 0 {
		_ = (&vector{geom.Vec3{X: turn.X, Y: turn.Y, Z: turn.Z}, direction}).MarshalLogArray(e)
		e.AppendFloat64(round(turn.W, direction))
	}
	return nil
}

type shapes []lagcomp.Shape

func (list shapes) MarshalLogArray(e zapcore.ArrayEncoder) error {
	for i := range list {
		if list[i].Solid == nil {
			_ = e.AppendArray((*shape)(&list[i]))
		}
	}
	return nil
}
