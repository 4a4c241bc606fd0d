package netcode

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// step runs one tick of the game.
func (s *Server[S, I]) step() {
	for _, p := range s.players {
		if p.Spectator {
			continue
		}
		if nextInput(&p.inputs, s.rules.input, s.terms.Period, s.world.tick, &s.stats); p.kicked {
			s.rules.input.Rest(p.inputs.present)
		}
		if len(p.arsenal.spends) > 0 {
			avatar := s.world.Get(p.avatar)
			if avatar != nil && makeSpends(p.arsenal.spends, s.rules.Weapons, s.world.tick, &avatar.State) {
				s.quantise(avatar)
			}
			p.arsenal.forget(s.world.tick, avatar != nil)
		}
	}
	s.world.convoy.carry(&s.world)
	s.rounding.beforeStep(&s.world, s.replicator.entities[:s.replicator.count])
	for _, list := range s.world.lists {
		for _, e := range list {
			if e.driver == nil || e.removed {
				s.rules.step(&s.world, e, &s.still)
			} else {
				s.rules.input.Unpack(&s.input, e.driver.inputs.present)
				s.rules.step(&s.world, e, &s.input)
			}
		}
	}
	if s.rules.Rules != nil {
		s.rules.Rules(&s.world)
	}
	s.rounding.afterStep(&s.stats)
}

// record quantises the world and writes it into the history. A despawned entity stays for a while,
// so that its end can be repeated until it is acknowledged. An effect stays until the replicator has it.
func (s *Server[S, I]) record(afterShots bool) {
	tick, layout := s.world.tick, s.rules.layout
	second := wire.Tick(s.terms.Window() * s.terms.SnapshotEvery)
	s.world.convoy.carry(&s.world)
	truth := s.history.Record(tick)
	truth.Reset(tick)
	s.replicator.begin()
	for n := range s.world.lists {
		s.world.lists[n] = slices.DeleteFunc(s.world.lists[n], func(e *Entity[S]) bool {
			forget := e.gone != 0 && (e.gone <= tick-second || e.effect && e.gone <= s.replicator.effects.upTo)
			if forget && e.effect {
				s.idleEffects = append(s.idleEffects, e)
			}
			return forget
		})
		for _, e := range s.world.lists[n] {
			s.quantise(e)
			if e.drivenAt < 0 {
				e.drivenAt = tick
			}
			if e.drivenAt != 0 {
				s.noteDeath(e, afterShots)
			}
			if e.born == 0 {
				e.born, e.cut = tick, true
			}
			if e.cut {
				e.since, e.cut = tick, false
			}
			if e.removed && e.gone == 0 {
				e.gone = tick
			}
			values := layout.Trim(s.packed.values)
			clear(layout.Input(values))
			if e.driver != nil {
				copy(layout.Input(values), e.driver.inputs.present)
			}
			layout.SetMeta(values, delta.Meta{Owner: e.owner, Role: e.role(), Source: e.source})
			row := truth.Add(&delta.Row{ID: e.id, Sampled: tick, Born: e.born, Since: e.since, Gone: e.gone, Values: values})
			if at := s.replicator.index(e, row.Values); s.rules.paged {
				s.paginate(truth, e, at, values)
			}
		}
	}
	// The folded ids of launched entities are nearly always in order already.
	slices.SortFunc(s.pages, func(a, b entityPage) int { return cmp.Compare(a.ID, b.ID) })
	for i := range s.pages {
		page := &s.pages[i]
		s.replicator.indexPage(page, truth.AddKept(page.ID, page.Values, truth.Rows[page.entity]))
	}
	s.pages = s.pages[:0]
	s.world.convoy.board(&s.world)
}

// entityPage is a page, and the row of its entity.
type entityPage struct {
	delta.Page
	entity int32
}

func (s *Server[S, I]) paginate(truth *delta.Table, e *Entity[S], at int32, values []int32) {
	s.made = s.rules.layout.Paginate(s.made[:0], truth, e.id, values, s.packed.attached, &e.pages)
	for _, page := range s.made {
		if !e.effect || delta.CardOf(page.ID) == 0 {
			s.pages = append(s.pages, entityPage{page, at})
		}
	}
}

func (s *Server[S, I]) quantise(e *Entity[S]) {
	if field := s.rules.quantise(e, &s.packed); field != "" {
		s.stats.ClampedValues++
		s.stats.ClampedField = field
	}
}

// noteDeath keeps when an avatar last died. A teleport that a shot caused is a respawn, although the
// avatar was never seen dead.
func (s *Server[S, I]) noteDeath(e *Entity[S], afterShots bool) {
	dead := e.removed || !s.rules.alive(&e.State)
	if dead && !e.dead || afterShots && e.cut {
		e.diedAt = s.world.tick
	}
	e.dead = dead
}

func (e *Entity[S]) role() (role delta.Role) {
	if e.Predicted {
		role |= delta.RolePredicted
	}
	if e.driver != nil {
		role |= delta.RoleAvatar
	}
	if e.effect {
		role |= delta.RoleEffect
	}
	if e.Curved {
		role |= delta.RoleCurved
	}
	return role
}

func (s *Server[S, I]) spawn(state S) *Entity[S] {
	s.lastID++
	e := &Entity[S]{State: state, id: s.lastID}
	s.rules.state.Unshare(&e.State)
	s.world.insert(e)
	return e
}

// effect reuses entities, which is safe because the game never holds one of these.
func (s *Server[S, I]) effect(state S, source *Entity[S]) {
	if len(s.idleEffects) == 0 {
		s.idleEffects = append(s.idleEffects, new(Entity[S]))
	}
	e := s.idleEffects[len(s.idleEffects)-1]
	s.idleEffects = s.idleEffects[:len(s.idleEffects)-1]
	s.lastID++
	*e = Entity[S]{State: state, id: s.lastID, removed: true, effect: true}
	s.rules.state.Unshare(&e.State)
	if source != nil {
		e.source = delta.ShortID(source.id)
	}
	s.world.insert(e)
}

func (s *Server[S, I]) control(id wire.PlayerID, e *Entity[S]) {
	p := s.player(id)
	if p == nil || p.Spectator {
		return
	}
	if before := s.avatar(id); before != nil {
		before.owner, before.driver = 0, nil
	}
	p.avatar = 0
	if e != nil {
		if e.driver != nil {
			e.driver.avatar = 0
		}
		p.avatar, e.owner, e.driver, e.drivenAt = e.id, id, p, -1
	}
}

func (s *Server[S, I]) avatar(id wire.PlayerID) *Entity[S] {
	if p := s.player(id); p != nil {
		return s.world.Get(p.avatar)
	}
	return nil
}

func (s *Server[S, I]) recall(id wire.ID, at wire.Instant) (state S, ok bool) {
	if _, newest := s.history.Edges(); at <= s.world.tick.Instant() {
		at = min(at, newest)
	}
	s.past.Clear()
	if ok = at >= s.terrain.Since.Instant() && s.past.AddTrue(s.history, id, at); ok {
		s.past.State(0, &state)
		s.rules.state.Unshare(&state)
	}
	return state, ok
}

func (s *Server[S, I]) impact(report impact) { s.docket.impacts = append(s.docket.impacts, report) }

func (s *Server[S, I]) changeLevel(name string, mesh *level.Mesh) error {
	return s.levels.change(name, mesh)
}

func (s *Server[S, I]) watch(id wire.PlayerID, from wire.Viewpoint) {
	p := s.player(id)
	if p == nil || math.IsNaN(from.At.Len()) || math.IsInf(from.At.Len(), 0) {
		return
	}
	if from.Follow == 0 {
		p.centre, p.eye = from.At, &eye{at: from.At}
	}
	if from != p.watches {
		p.watches = from
		s.tellViewpoint(p)
	}
}

func (s *Server[S, I]) tellViewpoint(p *player) {
	if p.version > wire.Version {
		s.out.add(p.ID, Ordered, s.encoder.Viewpoint(&p.watches))
	}
}

func (s *Server[S, I]) killCam(cam KillCam[S]) error {
	return s.editor.order(cam, s.player(cam.Victim), s.world.making())
}

func (s *Server[S, I]) roster() []*player { return s.players }

type addressee[S, I any] struct {
	server *Server[S, I]
	id     wire.PlayerID
	all    bool
}

func (s *Server[S, I]) outbox(id wire.PlayerID, all bool) Outbox { return addressee[S, I]{s, id, all} }

func (a addressee[S, I]) mailbox() mailbox {
	s := a.server
	return mailbox{kinds: s.rules.Messages, encoder: &s.encoder, tick: s.world.making(), post: func(delivery Delivery, packet []byte) error {
		if s.out.full() {
			return ErrBacklog
		}
		if !a.all && s.player(a.id) == nil {
			return fmt.Errorf("player %d is not in the match", a.id)
		}
		for _, p := range s.players {
			if a.all && !p.delayed || a.id == p.ID {
				s.out.add(p.ID, delivery, packet)
			}
		}
		s.scribe.mail(a.id, delivery, packet)
		return nil
	}}
}
