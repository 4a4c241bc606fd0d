package bind

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/bind/internal/reel"
	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// playback is a recording that is being played, with flat buffers in and out. It belongs to one goroutine at a time.
type playback[S, I any] struct {
	screen[S, I]
	reel reel.Reel[S]
}

// open starts on the bytes of a recording, which it keeps.
func (b *binding[S, I]) open(file []byte) (*playback[S, I], error) {
	if b.Replays == nil {
		return nil, mistake{errors.New("this client was built without replays; set Replays in its bind.Program")}
	}
	r, err := b.Replays(b.Game, file)
	if err != nil {
		return nil, unreadable{fmt.Errorf("the file cannot be played: %w", err)}
	}
	return &playback[S, I]{screen[S, I]{game: b}, r}, nil
}

func (p *playback[S, I]) recording() []byte {
	return flat.Write(&p.replies, p.game.recording, p.reel.Recording())
}

func (p *playback[S, I]) control(request []byte) error {
	var c controls
	if err := flat.Read(request, p.game.controls, &c); err != nil {
		return mistake{err}
	}
	if c.Viewer != 0 && !slices.ContainsFunc(p.reel.Recording().Players, func(person reel.Person) bool { return person.ID == c.Viewer }) {
		return mistake{fmt.Errorf("the recording has no player %d", c.Viewer)}
	}
	p.reel.Control(c.Speed, c.Viewer)
	p.showHitboxes(c.Hitboxes)
	p.frame.Player = c.Viewer
	return nil
}

// update takes the time since the last frame, and returns the next.
func (p *playback[S, I]) update(request []byte) ([]byte, error) {
	var elapsed time.Duration
	if err := flat.Read(request, p.game.duration, &elapsed); err != nil {
		return nil, mistake{fmt.Errorf("elapsed: %w", err)}
	}
	drawn := p.reel.Update(elapsed)
	if slices.Contains(drawn.Notices, netcode.LevelLoaded) {
		p.changeLevel(levelID{p.reel.Level(), drawn.Mesh})
	}
	return p.flatten(drawn), nil
}

func (p *playback[S, I]) seek(request []byte) error {
	var to time.Duration
	if err := flat.Read(request, p.game.duration, &to); err != nil {
		return mistake{fmt.Errorf("time: %w", err)}
	}
	p.reel.Seek(to)
	return nil
}

func (p *playback[S, I]) place() []byte {
	return flat.Write(&p.replies, p.game.duration, new(p.reel.Time()))
}

func (*playback[S, I]) close() {}

func (p *playback[S, I]) levelData() []byte { return p.flattenLevel(p.reel.Walls(), nil) }
