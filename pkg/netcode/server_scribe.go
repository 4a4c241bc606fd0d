package netcode

import (
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// outlineEvery is how often an entity's hitboxes are recorded while its stance stays the same.
const outlineEvery = 500 * time.Millisecond

// Recorder takes a match as it is played. Package replay makes them.
type Recorder = tape.Sink

// scribe takes down each tick, for a recorder, for kill cams and for delayed spectators. It only copies.
// A nil scribe takes down nothing.
type scribe[S, I any] struct {
	rules    *rules[S, I]
	terms    *wire.Terms
	recorder Recorder // may be nil
	begun    bool

	next    tape.Tick   // filled between ticks, and during one
	kept    []tape.Tick // by tick, as a ring
	level   *tape.Level
	players []tape.Person
}

func newScribe[S, I any](rules *rules[S, I], terms *wire.Terms, config *ServerConfig) *scribe[S, I] {
	keep := config.SpectatorDelay
	if config.KillCam > 0 {
		keep = max(keep, config.KillCam+leadIn(terms))
	}
	if keep == 0 && config.Recorder == nil {
		return nil
	}
	return &scribe[S, I]{rules: rules, terms: terms, recorder: config.Recorder, kept: make([]tape.Tick, terms.Period.Instant(keep).Ceil()+1)}
}

// tick returns one that is still kept, or nil.
func (s *scribe[S, I]) tick(tick wire.Tick) *tape.Tick {
	if t := &s.kept[uint64(tick)%uint64(len(s.kept))]; t.Tick == tick && tick > 0 {
		return t
	}
	return nil
}

func (s *scribe[S, I]) roster(players []*player) {
	if s == nil {
		return
	}
	s.players = nil
	for _, p := range players {
		s.players = append(s.players, tape.Person{ID: p.ID, Tag: p.Tag, Spectator: p.Spectator})
	}
}

func (s *scribe[S, I]) report(p *player, view *wire.View) {
	// A player cannot grow a tick without bound by sending packets.
	const most = 8
	if s != nil && view.Held.Newest != 0 && *view != p.reported && p.reports < most {
		p.reported, p.reports = *view, p.reports+1
		s.next.Reports = append(s.next.Reports, tape.Report{Player: p.ID, View: *view})
	}
}

func (s *scribe[S, I]) mail(to wire.PlayerID, delivery Delivery, packet []byte) {
	if s != nil && len(s.next.Bytes) < maxBacklog {
		t, from := &s.next, len(s.next.Bytes)
		t.Bytes = append(t.Bytes, packet...)
		t.Mail = append(t.Mail, tape.Mail{To: to, Packet: tape.Grown(from, t.Bytes), Delivery: uint8(delivery)})
	}
}

// shot takes a record, the view that it was fired from, and which way its target faced there.
func (s *scribe[S, I]) shot(r *ShotRecord, view wire.View, yaw float64) {
	t, hits := &s.next, len(s.next.Hits)
	for i := range r.Hits {
		t.Hits = append(t.Hits, wire.Hit{Target: r.Hits[i].Target, Part: r.Hits[i].Part, Damage: r.Hits[i].Damage})
	}
	shot := tape.Shot{
		Report: tape.Report{Player: r.Player.ID, View: view}, Number: r.Number, Impact: r.Impact,
		Weapon: r.Weapon, Outcome: string(r.Outcome), Reason: string(r.Reason), Part: r.Part,
		Origin: r.Origin, Dir: r.Dir, Distance: r.Distance, Hits: tape.Grown(hits, t.Hits),
		Target: tape.Outline{ID: r.Target, Place: schema.Place{Pos: r.TargetPos, Heading: yaw}, Muzzle: r.TargetPos},
	}
	if r.Outcome == lagcomp.Miss {
		shot.Part = r.Cover.Part
	}
	from := len(t.Shapes)
	t.Shapes = append(t.Shapes, r.Hitboxes...)
	shot.Target.Shapes = tape.Grown(from, t.Shapes)
	t.Shots = append(t.Shots, shot)
}

// truth takes the tick's rows, before any snapshot is made of them.
func (s *scribe[S, I]) truth(r *replicator[S, I]) {
	if s == nil {
		return
	}
	t, layout := &s.next, s.rules.layout
	t.Tick, t.Players = r.world.tick, s.players
	if ground := r.world.terrain; s.level == nil || s.level.Number != ground.Number {
		s.level = &tape.Level{Level: ground.Level, Shapes: ground.walls, Mesh: ground.mesh}
	}
	t.Level = s.level
	every := s.terms.Period.Instant(outlineEvery).Ceil()
	for i := range r.subjects {
		sub, e := &r.subjects[i], r.entities[i]
		values := t.AddRow(tape.Row{
			ID: sub.id, Born: sub.born, Since: sub.since, Gone: sub.gone, Team: sub.team,
			Priority: e.Priority, Parent: sub.parent, Audience: sub.audience, Global: sub.global, Bulk: sub.bulk,
		}, sub.values)
		if sub.parent >= 0 {
			continue
		}
		if clear(layout.Input(values)); s.recorder == nil || sub.gone != 0 {
			continue
		}
		stance := layout.Stance(values)
		if !s.rules.alive(&e.State) {
			stance = ^stance
		}
		if stance != e.stance || e.since == t.Tick || (t.Tick+wire.Tick(uint16(e.id)))%every == 0 {
			e.stance = stance
			s.outline(e, schema.Place{Pos: r.positions[i], Heading: delta.Yaw(layout, values)})
		}
	}
}

func (s *scribe[S, I]) outline(e *Entity[S], place schema.Place) {
	t, from, muzzle := &s.next, len(s.next.Shapes), place.Pos
	if s.rules.Hitboxes != nil {
		// The game may take the whole of the slice that it is given for its own.
		t.Shapes = append(t.Shapes, s.rules.Hitboxes(&e.State, t.Shapes[from:])...)
	}
	if e.driver != nil {
		muzzle = s.rules.muzzle(&e.State, place.Pos)
	}
	t.Outlines = append(t.Outlines, tape.Outline{ID: e.id, Place: place, Muzzle: muzzle, Shapes: tape.Grown(from, t.Shapes)})
}

// close ends a tick, once the replicator has added the sheets of its snapshots.
func (s *scribe[S, I]) close(players []*player) {
	if s == nil {
		return
	}
	t := &s.next
	for _, p := range players {
		p.reports = 0
	}
	if s.recorder != nil {
		if !s.begun {
			s.begun = true
			s.recorder.Begin(s.header())
		}
		s.recorder.Take(t)
	}
	slot := &s.kept[uint64(t.Tick)%uint64(len(s.kept))]
	*slot, *t = *t, *slot
	// A match that has emptied must not keep the memory of its fullest moment.
	if t.Reset(); cap(t.Rows) > 4*len(slot.Rows)+64 {
		*t = tape.Tick{}
	}
}

func (s *scribe[S, I]) end() {
	if s != nil && s.begun {
		s.recorder.End()
		s.recorder, s.begun = nil, false
	}
}

func (s *scribe[S, I]) header() *tape.Header {
	h := &tape.Header{Terms: *s.terms, State: s.rules.state.Hash(), Inputs: s.rules.input.Width()}
	for _, kind := range s.rules.state.Kinds() {
		h.Kinds = append(h.Kinds, kind.Columns)
	}
	for _, kind := range s.rules.Messages {
		h.Messages = append(h.Messages, kind.describe().name)
	}
	return h
}
