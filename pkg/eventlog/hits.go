package eventlog

import (
	"strconv"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// maxPassed keeps a record short however many surfaces a ray goes through.
const maxPassed = 8

// Verdict is the fields of a client's `verdict` or `impact_verdict` record.
func Verdict(v netcode.Verdict) zap.Field { return zap.Inline(answer(v)) }

type answer netcode.Verdict

func (a answer) MarshalLogObject(e zapcore.ObjectEncoder) error {
	e.AddUint32("shot", a.Shot)
	e.AddString("verdict", string(a.Outcome))
	e.AddString("reason", string(a.Reason))
	if a.Outcome != lagcomp.Hit {
		if a.Part != "" {
			_ = e.AddArray("cover", partOnly(a.Part))
		}
		return nil
	}
	e.AddInt("damage", a.Damage)
	if a.Target == 0 {
		return nil
	}
	return e.AddArray("hits", a)
}

func (a answer) MarshalLogArray(e zapcore.ArrayEncoder) error {
	for hit := range netcode.Verdict(a).Hits() {
		_ = e.AppendObject((*toldHit)(&hit))
	}
	return nil
}

// partOnly is a shape of which only the name is known.
type partOnly string

func (p partOnly) MarshalLogArray(e zapcore.ArrayEncoder) error {
	e.AppendString(string(p))
	return nil
}

// toldHit is what a client learns of a hit.
type toldHit netcode.Hit

func (h *toldHit) MarshalLogObject(e zapcore.ObjectEncoder) error {
	e.AddUint64("target", uint64(h.Target))
	e.AddString("part", h.Part)
	e.AddInt("damage", h.Damage)
	return nil
}

type hits []netcode.HitRecord

func (list hits) MarshalLogArray(e zapcore.ArrayEncoder) error {
	for i := range list {
		_ = e.AppendObject((*hit)(&list[i]))
	}
	return nil
}

type hit netcode.HitRecord

func (h *hit) MarshalLogObject(e zapcore.ObjectEncoder) error {
	_ = (*toldHit)(&h.Hit).MarshalLogObject(e)
	e.AddString("target_name", targetName(h.Target, h.Owner))
	_ = e.AddArray("point", &vector{h.Point, coarse})
	if h.Pellet > 0 {
		e.AddInt("pellet", h.Pellet)
	}
	if len(h.Passed) > 0 {
		_ = e.AddArray("passed", h)
	}
	return nil
}

// MarshalLogArray lists what the ray went through first.
func (h *hit) MarshalLogArray(e zapcore.ArrayEncoder) error {
	for i := range min(len(h.Passed), maxPassed) {
		_ = e.AppendObject((*passage)(&h.Passed[i]))
	}
	return nil
}

type passage netcode.Passage

func (p *passage) MarshalLogObject(e zapcore.ObjectEncoder) error {
	e.AddString("part", p.Part)
	e.AddBool("cover", p.Cover)
	e.AddFloat64("thickness_m", round(p.Thickness, fine))
	return nil
}

func targetName(id wire.ID, owner netcode.Player) string {
	if owner.Tag != "" {
		return owner.Tag
	}
	return "#" + strconv.FormatUint(uint64(id), 10)
}

type rays []lagcomp.Ray

func (list rays) MarshalLogArray(e zapcore.ArrayEncoder) error {
	for i := range list {
		_ = e.AppendArray((*ray)(&list[i]))
	}
	return nil
}

type ray lagcomp.Ray

// A ray is its direction and how far it went. All of a shot's share its origin.
func (r *ray) MarshalLogArray(e zapcore.ArrayEncoder) error {
	_ = (&vector{r.Dir, direction}).MarshalLogArray(e)
	e.AppendFloat64(round(r.Range, coarse))
	return nil
}
