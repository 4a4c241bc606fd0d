package viewer

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// maxBodies is how many of the nearest entities the page is given.
	maxBodies = 256
	// maxEvents bounds what waits for the page's next frame; later events are dropped.
	maxEvents = 512
)

func (p *player) tell(e event) {
	if len(p.events) < maxEvents {
		p.events = append(p.events, e)
	}
}

// note turns what a frame brings into events for the page.
func (p *player) note(f *frame) {
	me := p.client.Welcome().Player
	for _, v := range f.Verdicts {
		p.judged(v)
	}
	for _, message := range f.Messages {
		if k, ok := arena.Killed.Open(message); ok {
			mine := f.Self != nil && (k.Killer == f.Self.ID || k.Victim == f.Self.ID)
			p.tell(event{Kill: &kill{
				Killer: nameOf(f, k.Killer), Victim: nameOf(f, k.Victim), Weapon: weapons[k.Weapon].Name, Mine: mine,
			}})
		}
	}
	for _, effect := range f.Effects {
		if effect.Kind == arena.Blast {
			p.tell(event{Blast: &blast{pointOf(effect.Pos), arena.BlastRadius}})
		} else if effect.Shooter != me { // the player's own were drawn as they were fired
			p.tell(event{Tracer: &tracer{pointOf(effect.Pos), pointOf(effect.End)}})
		}
	}
	if len(f.Corrections) > 0 && f.Self != nil {
		p.tell(event{Correction: new(pointOf(f.Self.Position))})
	}
	for _, notice := range f.Notices {
		if notice == netcode.LevelLoaded {
			p.greeted = false
			continue
		}
		p.tell(event{Notice: string(notice)})
	}
	if s, due := p.meter.read(time.Now(), p.client.Stats()); due {
		p.tell(event{Net: &s})
	}
}

func nameOf(f *frame, id wire.ID) string {
	if listed := find(f.Roster, id); listed != nil {
		return host.Printable(listed.State.Name)
	}
	return ""
}

func (p *player) send(f *frame) error {
	pic := picture{Number: p.number, Link: p.link, Stalled: p.meter.stalled(), Events: p.events}
	if !p.greeted {
		pic.Setup = p.setup(f)
	}
	entities, newest, centre := slices.Clone(f.Entities), slices.Collect(p.client.Newest()), geom.Vec3{}
	if f.Self != nil {
		centre, pic.Predicted = f.Self.Position, p.body(f.Self)
		if ghost := find(newest, f.Self.ID); ghost != nil {
			if pic.Ghost = p.body(ghost); p.controls.NoPrediction {
				*find(entities, ghost.ID) = *ghost
			}
		}
	}
	if pic.Bodies = p.bodies(entities, centre); p.controls.Snapshot {
		pic.Snapshot = p.bodies(newest, centre)
	}
	message, err := json.Marshal(pic)
	if err != nil {
		return err
	}
	p.tab.out <- message
	p.greeted, p.events = true, nil
	return nil
}

func (p *player) setup(f *frame) *setup {
	s := &setup{Name: host.Printable(p.client.Welcome().Tag), Walls: outlines(f.Mesh), Links: []link{}}
	for _, w := range weapons {
		s.Weapons = append(s.Weapons, weapon{w.Name, w.Cooldown.Milliseconds()})
	}
	if p.client.Session.SetLink != nil {
		for _, profile := range netsim.Profiles() {
			s.Links = append(s.Links, link{profile.Name, profile.String()})
		}
	}
	return s
}

// bodies reorders entities.
func (p *player) bodies(entities []drawn, centre geom.Vec3) []body {
	entities = slices.DeleteFunc(entities, func(e drawn) bool { return kindNames[e.State.Kind] == "" })
	if len(entities) > maxBodies {
		slices.SortFunc(entities, func(a, b drawn) int { return cmp.Compare(a.Position.Dist(centre), b.Position.Dist(centre)) })
		entities = entities[:maxBodies]
	}
	out := make([]body, len(entities))
	for i := range entities {
		out[i] = *p.body(&entities[i])
	}
	return out
}

func (p *player) body(e *drawn) *body {
	if e == nil {
		return nil
	}
	s := &e.State
	b := &body{
		ID: e.ID, Kind: kindNames[s.Kind], At: pointOf(e.Position), Yaw: rounded(s.Yaw), Shapes: shapesOf(arena.Hitboxes(s, nil)),
		Health: s.Health, Score: s.Kills, Coasting: e.Coasting,
	}
	if s.Kind == arena.Player {
		if b.Name = host.Printable(s.Name); e.Owner == p.client.Welcome().Player {
			b.Kind = "self"
		}
	}
	return b
}

func find(entities []drawn, id wire.ID) *drawn {
	if at := slices.IndexFunc(entities, func(e drawn) bool { return e.ID == id }); at >= 0 {
		return &entities[at]
	}
	return nil
}
