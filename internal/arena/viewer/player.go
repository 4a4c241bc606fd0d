package viewer

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	// idleFrame is the longest wait for the page to ask for a frame. Inputs then still leave on time,
	// and a page that paints slowly has a fresh frame to paint.
	idleFrame = 20 * time.Millisecond
	// A page that has said nothing for awayAfter is hidden or closed, and its keys are let go.
	awayAfter = 500 * time.Millisecond
	// keptFrames covers the 150 ms for which a frame can be fired from, on a 360 Hz display.
	keptFrames = 64
)

var weapons = arena.Options{}.Game().Weapons

// player owns the client. Everything happens on the goroutine that calls run.
type player struct {
	client *host.Client[arena.State, arena.Input]
	link   string // the profile's name, in a demo
	meter  meter

	tab      *tab
	greeted  bool // the tab has had the setup
	heardAt  time.Time
	controls request
	input    arena.Input
	events   []event

	sent   [keptFrames]*sentFrame
	number int // of the last frame sent
	shots  map[uint32]openShot
}

// sentFrame is a copy of a frame that the page was given.
type sentFrame struct {
	frame
	number int
}

func newPlayer(client *host.Client[arena.State, arena.Input]) *player {
	return &player{
		client: client, link: client.Session.Link,
		shots: map[uint32]openShot{},
	}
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
			p.tab, p.greeted, p.events = t, false, nil
			continue
		case r := <-tabs.requests:
			if r.from != p.tab {
				continue
			}
			if p.client.TimeUp() {
				r.Fire = nil
			}
			if p.obey(r.request); !r.Next {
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

// obey takes the page's controls. It fires before any later frame is presented, as the server requires.
func (p *player) obey(r request) {
	p.controls, p.heardAt = r, time.Now()
	p.input.MoveX, p.input.MoveY = min(max(r.Move[0], -1), 1), min(max(r.Move[1], -1), 1)
	p.input.Run, p.input.Crouch, p.input.Jump = r.Run, r.Crouch, r.Jump || p.input.Jump
	p.input.Weapon = min(max(r.Weapon, 0), len(weapons)-1)
	if setLink := p.client.Session.SetLink; r.Link != "" && setLink != nil {
		if profile, err := netsim.ProfileNamed(r.Link); err == nil {
			setLink(profile)
			p.link = profile.Name
		}
	}

	shown := p.sent[uint(r.Shown)%keptFrames]
	if shown == nil || shown.number != r.Shown {
		if r.Fire != nil {
			p.tell(event{Notice: "frame_too_old"})
		}
		return
	}
	const far = 2 * arena.Extent
	pointer := geom.Vec3{X: min(max(r.Pointer[0], -far), far), Y: min(max(r.Pointer[1], -far), far)}
	if shown.Self != nil {
		dir := aim(&shown.frame, pointer, arena.Rifle)
		p.input.Yaw, p.input.Pitch = math.Atan2(dir.Y, dir.X), math.Atan2(dir.Z, math.Hypot(dir.X, dir.Y))
	}
	if r.Fire != nil {
		p.fire(&shown.frame, pointer, *r.Fire)
	}
	shown.Present()
}

func (p *player) update() error {
	away := time.Since(p.heardAt) > awayAfter
	if away {
		p.input, p.events = arena.Input{Yaw: p.input.Yaw, Weapon: p.input.Weapon}, nil
	}
	p.client.SetSwitches(wire.Switches{NoInterpolation: p.controls.NoInterpolation, NoCoasting: p.controls.NoCoasting})
	f, err := p.client.Update(p.input)
	p.input.Jump = false
	p.followReconnects(f)
	p.note(f)
	if away {
		f.Present()
	}
	if err != nil || away || len(p.tab.out) == backlog {
		return err
	}
	p.number++
	p.sent[p.number%keptFrames] = keep(f, p.number)
	return p.send(f)
}

// followReconnects forgets what belonged to the connection before.
func (p *player) followReconnects(f *frame) {
	if !slices.Contains(f.Notices, transport.JoinedAfresh) && !slices.Contains(f.Notices, transport.Reconnected) {
		return
	}
	clear(p.sent[:])
	clear(p.shots)
	p.greeted, p.meter = false, meter{}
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
