package viewer

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// idleFrame is the longest wait for the page to ask for a frame. Inputs then still leave on time,
	// and a page that paints slowly has a fresh frame to paint.
	idleFrame = 20 * time.Millisecond
	// A page that has said nothing for awayAfter is hidden or closed: its keys are let go, and it is sent
	// no more. One that merely paints slowly must still have a fresh frame.
	awayAfter = 2 * time.Second
	// keptFrames covers the 150 ms for which a frame can be fired from, on a 360 Hz display.
	keptFrames = 64
)

// player owns the client. Everything happens on the goroutine that calls run.
type player struct {
	client *host.Client[arena.State, arena.Input]

	tab     *tab
	greeted bool        // the tab has had a level,
	mesh    *level.Mesh // which is this
	heardAt time.Time
	input   arena.Input
	news    news

	sent   [keptFrames]*sentFrame
	number int // of the last frame sent
}

// sentFrame is a copy of a frame that the page was given.
type sentFrame struct {
	frame
	number int
}

func (p *player) run(ctx context.Context, tabs *tabs) error {
	idle := time.NewTimer(0)
	defer idle.Stop()
	for {
		select {
		case <-ctx.Done():
			if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		case t := <-tabs.opened:
			if p.tab != nil {
				close(p.tab.out)
			}
			p.tab, p.greeted, p.news = t, false, news{}
			continue
		case r := <-tabs.requests:
			if r.from != p.tab {
				continue
			}
			if p.obey(r.request); r.Next == nil {
				continue
			}
		case <-idle.C:
		}
		idle.Reset(idleFrame)
		if err := p.update(); err != nil {
			return err
		}
	}
}

// obey fires before any later frame is presented, as the server requires.
func (p *player) obey(r request) {
	if p.heardAt = time.Now(); r.Next != nil {
		p.steer(r.Next)
	}
	if r.Halt {
		p.halt()
	}
	if r.Follow != 0 {
		_ = arena.Follow.Send(p.client, arena.Followed{Player: r.Follow}) // with no connection, there is nobody to follow
	}
	shown := p.sent[uint(r.Shown)%keptFrames]
	if shown == nil || shown.number != r.Shown {
		if r.Fire != nil {
			add(&p.news.Notices, "frame_too_old")
		}
		return
	}
	if r.Fire != nil && !p.client.TimeUp() {
		p.fire(&shown.frame, r.Fire)
	}
	shown.Present()
}

func (p *player) steer(c *controls) {
	in := c.Input.Input
	in.MoveX, in.MoveY = c.Input.X, c.Input.Y
	if !in.KillCam {
		p.client.SkipKillCam()
	}
	p.input = in
	p.client.SetSwitches(wire.Switches{NoInterpolation: c.NoInterpolation, NoCoasting: c.NoCoasting})
}

func (p *player) halt() {
	p.input = arena.Input{Yaw: p.input.Yaw, Pitch: p.input.Pitch, Weapon: p.input.Weapon, KillCam: p.input.KillCam}
}

func (p *player) fire(f *frame, t *trigger) {
	if t.Weapon < 0 || t.Weapon >= len(arena.Magazines) {
		return
	}
	trace := f.TraceWith(t.Weapon, t.Aim)
	trace.Rays, trace.Hits = slices.Clone(trace.Rays), slices.Clone(trace.Hits)
	// A held button asks in every frame, whether or not the weapon is ready.
	switch number, err := f.ShootWith(t.Weapon, t.Aim); {
	case err == nil:
		p.client.Fired(f, number, 0)
		add(&p.news.Shots, shotOf(f, number, t.Weapon, trace))
	case errors.Is(err, netcode.ErrBacklog):
		add(&p.news.Notices, "backlog")
	}
}

func (p *player) update() error {
	away := time.Since(p.heardAt) > awayAfter
	if away {
		p.halt()
		p.news.Effects = nil
	}
	f, err := p.client.Update(p.input)
	p.input.Jump, p.input.Reload, p.input.Heal = false, false, false
	if slices.Contains(f.Notices, transport.JoinedAfresh) || slices.Contains(f.Notices, transport.Reconnected) {
		clear(p.sent[:]) // they belong to the connection before
	}
	if p.news.gather(f); away {
		f.Present()
	}
	if err != nil || away || len(p.tab.out) == backlog {
		return err
	}
	p.number++
	p.sent[p.number%keptFrames] = keep(f, p.number)
	return p.send(f)
}

func (p *player) send(f *frame) error {
	pic := picture{
		Number: p.number, Player: p.client.Welcome().Player, Following: f.Viewpoint.Follow,
		Scene: sceneOf(f.Entities, f.Self), Newest: sceneOf(slices.Collect(p.client.Newest()), f.Self), Roster: each(f.Roster, entityOf),
		Loading: f.Loading, Reconnecting: p.client.Reconnecting(), Transport: p.client.Transport(), Stats: statsOf(p.client.Stats()),
		News: p.news,
	}
	if f.KillCam != nil {
		pic.KillCam = new(sceneOf(f.KillCam.Entities, f.KillCam.Self))
	}
	if !p.greeted || p.mesh != f.Mesh {
		pic.Level = surfacesOf(f.Mesh)
	}
	p.greeted, p.mesh, p.news = true, f.Mesh, news{}
	message, err := json.Marshal(pic)
	if err == nil {
		p.tab.out <- message
	}
	return err
}

func keep(f *frame, number int) *sentFrame {
	kept := &sentFrame{*f, number}
	kept.Entities = slices.Clone(f.Entities)
	for i := range f.Entities {
		if f.Self == &f.Entities[i] {
			kept.Self = &kept.Entities[i]
		}
	}
	return kept
}
