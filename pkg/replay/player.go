package replay

import (
	"errors"
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/post"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Player plays a recording as frames. A frame is valid until the next, and cannot be traced or fired from.
type Player[S any] struct {
	// Speed is 1 at first. At 0 it is paused, and below that it runs backwards.
	Speed float64
	// Viewer is whose screen is shown, or 0 for the truth. While they had none, the frame is empty.
	Viewer wire.PlayerID

	recording *Recording
	projector *tape.Projector[S]
	messages  []netcode.MessageKind
	muzzle    func(*netcode.Drawn[S]) geom.Vec3

	now    wire.Instant
	moment Moment // that is being drawn
	level  *tape.Level
	frame  netcode.Frame[S]
	shots  []Shot

	// The last ticks whose effects, and whose shots and messages, have been played; 0 after a jump.
	drawnUpTo, heardUpTo wire.Tick
}

// NewPlayer returns a player at the start of a recording. It fails if the game declares another state than
// the one that was recorded.
func NewPlayer[S, I any](r *Recording, game netcode.Game[S, I]) (*Player[S], error) {
	state, err := schema.New(game.State)
	input, inputErr := schema.NewFlat(game.Input)
	var layout *delta.Layout
	if err = errors.Join(err, inputErr); err == nil {
		layout, err = delta.NewLayout(state, input)
	}
	if err != nil {
		return nil, fmt.Errorf("game: %w", err)
	}
	if state.Hash() != r.header.State || input.Width() != r.header.Inputs {
		return nil, errors.New("the recording is of another game, or another version of it; `hindsight replay` can still show it")
	}
	p := newPlayer(r, tape.NewProjector(state, layout, r.header.Terms, r.tick))
	if p.messages = game.Messages; game.Muzzle != nil {
		p.muzzle = func(self *netcode.Drawn[S]) geom.Vec3 { return game.Muzzle(&self.State) }
	}
	return p, nil
}

func newPlayer[S any](r *Recording, projector *tape.Projector[S]) *Player[S] {
	return &Player[S]{
		Speed: 1, recording: r, projector: projector, now: r.instant(r.Start), level: new(tape.Level),
		muzzle: func(self *netcode.Drawn[S]) geom.Vec3 { return self.Position },
	}
}

// Time returns the player's place. In a viewer's frame that is their own timeline, so their avatar is where the
// truth has it then, and the others are behind by what they were on that screen.
func (p *Player[S]) Time() time.Duration { return p.recording.time(p.now) }

// Seek goes to a time, or to the nearer end.
func (p *Player[S]) Seek(t time.Duration) {
	p.now, p.drawnUpTo, p.heardUpTo = p.recording.instant(min(max(t, p.recording.Start), p.recording.End)), 0, 0
}

// Step pauses, and goes on or back by so many of the viewer's reported frames, or of the truth's ticks.
func (p *Player[S]) Step(frames int) {
	r := p.recording
	for p.Speed = 0; frames != 0; {
		to := (p.now.Floor() + 1).Instant()
		_, view := p.projector.Around(p.Viewer, p.now)
		if frames--; frames < 0 {
			frames, to = frames+2, (p.now.Ceil() - 1).Instant()
			view, _ = p.projector.Around(p.Viewer, p.now-1)
		}
		if view != nil {
			to = view.Own
		}
		if to = min(max(to, r.instant(r.Start)), r.instant(r.End)); to == p.now {
			return
		}
		p.now = to
	}
}

// Update moves on by the time since the last frame, at the player's Speed, and returns what to draw. In a viewer's
// screen, the frames that they reported are exact, and those in between are estimates.
func (p *Player[S]) Update(elapsed time.Duration) *netcode.Frame[S] {
	r := p.recording
	if move := float64(elapsed) * p.Speed; move > 0 || move < 0 {
		p.now = r.instant(time.Duration(min(max(float64(p.Time())+move, float64(r.Start)), float64(r.End))))
	}
	p.moment = Moment{Player: p.Viewer, view: wire.View{At: p.now}}
	if p.Viewer != 0 {
		p.moment.view, _ = p.projector.ViewAt(p.Viewer, p.now)
	}
	return p.draw()
}

// Show goes to a moment and to its player's screen, and returns that very frame. For an impact it shows the truth.
func (p *Player[S]) Show(m Moment) *netcode.Frame[S] {
	if p.Seek(m.Time); m.view.Held.Newest == 0 {
		m = Moment{view: wire.View{At: p.now}}
	}
	p.Viewer, p.moment = m.Player, m
	return p.draw()
}

// Shots returns everyone's that were decided in the time that the last Update moved on by.
func (p *Player[S]) Shots() []Shot { return p.shots }

// Walls returns the last frame's, as [netcode.Client.Walls] does. The notice [netcode.LevelLoaded] says when they change.
func (p *Player[S]) Walls() []lagcomp.Shape { return p.level.Shapes }

// Level returns the name of the last frame's.
func (p *Player[S]) Level() string { return p.level.Name }

func (p *Player[S]) draw() *netcode.Frame[S] {
	f, projector, view := &p.frame, p.projector, &p.moment.view
	if p.Viewer == 0 {
		projector.DrawTruth(view.At)
	} else {
		projector.DrawView(p.Viewer, *view)
	}
	*f = netcode.Frame[S]{
		Time: p.recording.time(view.At), Viewpoint: wire.Viewpoint{Follow: p.Viewer}, Entities: f.Entities[:0], Roster: f.Roster[:0],
		Effects: f.Effects[:0], Verdicts: f.Verdicts[:0], Impacts: f.Impacts[:0], Messages: f.Messages[:0], Notices: f.Notices[:0],
	}
	for _, drawn := range projector.Entities {
		f.Entities = append(f.Entities, netcode.Drawn[S](drawn))
	}
	for _, card := range projector.Roster {
		f.Roster = append(f.Roster, netcode.Drawn[S](card))
	}
	if projector.Self >= 0 {
		f.Self = &f.Entities[projector.Self]
		f.Muzzle = p.muzzle(f.Self)
	}
	if l := p.recording.levelOf(p.now.Floor()); l != p.level {
		p.level, f.Notices = l, append(f.Notices, netcode.LevelLoaded)
	}
	if f.Mesh = p.level.Mesh; p.drawnUpTo != 0 {
		f.Effects = projector.Effects(f.Effects, p.drawnUpTo, view.At.Floor())
	}
	p.drawnUpTo = view.At.Floor()
	p.hear()
	return f
}

// hear adds the shots and the messages of the ticks that have been passed, up to some seconds of them.
func (p *Player[S]) hear() {
	const most = 256
	r, f, upTo := p.recording, &p.frame, p.now.Floor()
	p.shots = p.shots[:0]
	for tick := max(p.heardUpTo, upTo-most) + 1; p.heardUpTo != 0 && tick <= upTo; tick++ {
		t := r.tick(tick)
		for i := 0; t != nil && i < len(t.Shots); i++ {
			shot := r.shot(t, &t.Shots[i])
			if p.shots = append(p.shots, shot); shot.Player == p.Viewer && shot.Impact {
				f.Impacts = append(f.Impacts, shot.verdict())
			} else if shot.Player == p.Viewer {
				f.Verdicts = append(f.Verdicts, shot.verdict())
			}
		}
		for i := 0; t != nil && i < len(t.Mail); i++ {
			if m := &t.Mail[i]; m.To == 0 || m.To == p.Viewer {
				p.open(tape.Of(t.Bytes, m.Packet))
			}
		}
	}
	p.heardUpTo = upTo
}

// open passes over a message that the game no longer has, or declares otherwise.
func (p *Player[S]) open(packet []byte) {
	var m wire.Message
	names := p.recording.header.Messages
	office := post.Lent.(post.Office[netcode.MessageKind, netcode.Envelope, netcode.Outbox])
	if e, err := office.Seal(p.messages, packet); err == nil && new(wire.Decoder).Message(packet, &m) == nil && m.Index < len(names) && names[m.Index] == e.Name {
		p.frame.Messages = append(p.frame.Messages, e)
	}
}

func (s *Shot) verdict() netcode.Verdict {
	v := netcode.Verdict{Shot: s.Shot, Outcome: s.Outcome, Reason: s.Reason, Cover: s.Cover}
	if len(s.Hits) > 0 {
		v.Target, v.Part, v.Damage = s.Hits[0].Target, s.Hits[0].Part, s.Hits[0].Damage
	}
	return v
}
