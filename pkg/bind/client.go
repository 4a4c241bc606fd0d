package bind

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

// connection is a [transport.Client].
type connection[S, I any] interface {
	netcode.Outbox
	Update(input I) (*netcode.Frame[S], error)
	Welcome() wire.Welcome
	Walls() []lagcomp.Shape
	Newest() iter.Seq[netcode.Drawn[S]]
	SetSwitches(wire.Switches)
	SkipKillCam()
	Stats() netcode.ClientStats
	Reconnecting() bool
	Transport() string
	LastShot() uint32
	Close()
}

// client is one player's connection, with flat buffers in and out. It belongs to one goroutine at a time.
type client[S, I any] struct {
	screen[S, I]
	link connection[S, I]

	newBot NewBot[S, I]
	think  func(*netcode.Frame[S]) Turn[I]

	input  I
	drawn  *netcode.Frame[S]
	levels *lastLevel

	sights sights[S]
	scene  scene
	stats  netcode.ClientStats
}

// plan is whom to dial, and how.
type plan struct {
	config transport.ClientConfig
	levels *lastLevel
	bot    string
}

// plan reads the flat form of some options.
func (b *binding[S, I]) plan(request []byte) (*plan, error) {
	var o options
	if err := flat.Read(request, b.options, &o); err != nil {
		return nil, mistake{fmt.Errorf("options: %w", err)}
	}
	if o.Bot != "" && b.Bots[o.Bot] == nil {
		return nil, mistake{fmt.Errorf("there is no bot %q; the game has %q", o.Bot, b.description.Bots)}
	}
	levels := &lastLevel{encoded: o.Level}
	return &plan{levels: levels, bot: o.Bot, config: transport.ClientConfig{
		Server: o.Server, Transport: o.Transport, Fingerprint: o.Fingerprint, CAFile: o.CAFile,
		Reconnect: true, ReconnectFor: o.ReconnectFor,
		Play: netcode.ClientConfig{
			Name: cmp.Or(o.Name, o.Bot), Room: o.Room, Token: o.Token, Resume: o.Resume, LastShot: o.LastShot,
			Spectator: o.Spectator, AdaptiveDelay: o.AdaptiveDelay, InputDelay: o.InputDelay, Levels: levels,
		},
	}}, nil
}

// dial connects and joins, by the flat form of some options.
func (b *binding[S, I]) dial(ctx context.Context, request []byte) (*client[S, I], error) {
	plan, err := b.plan(request)
	if err != nil {
		return nil, err
	}
	link, err := transport.Dial(ctx, b.Game, plan.config)
	if err != nil {
		return nil, err
	}
	return b.attach(link, plan.levels, plan.bot), nil
}

func (b *binding[S, I]) attach(link connection[S, I], levels *lastLevel, bot string) *client[S, I] {
	return &client[S, I]{
		screen: screen[S, I]{game: b}, link: link, levels: levels, newBot: b.Bots[bot], drawn: new(netcode.Frame[S]),
		sights: sights[S]{hitboxes: b.Game.Hitboxes, weapons: b.weapons()},
	}
}

// update takes the player's input and returns the frame. The end of the connection is in the frame, with
// the last verdicts, and is not an error.
func (c *client[S, I]) update(input []byte) ([]byte, error) {
	if c.newBot == nil {
		if err := flat.Read(input, c.game.input, &c.input); err != nil {
			return nil, mistake{fmt.Errorf("input: %w", err)}
		}
	}
	drawn, err := c.link.Update(c.input)
	c.drawn, c.frame.Fired = drawn, c.frame.Fired[:0]
	if err != nil && c.frame.Ended.Cause == "" {
		c.frame.Ended = failureOf(err)
	}
	if c.newBot != nil && err == nil && !c.frame.Connecting && !c.link.Reconnecting() {
		c.playBot()
	}
	f, welcome := &c.frame, c.link.Welcome()
	if now := (levelID{welcome.Level, drawn.Mesh}); !f.Connecting && (f.LevelNumber == 0 || now != c.level) {
		c.changeLevel(now)
	}
	f.Player, f.Reconnecting, f.Input = welcome.Player, c.link.Reconnecting(), unsafe.Pointer(&c.input)
	return c.flatten(drawn), nil
}

func (c *client[S, I]) playBot() {
	if c.think == nil || slices.Contains(c.drawn.Notices, transport.JoinedAfresh) {
		c.think = c.newBot(rand.Uint64(), c.link)
	}
	turn := c.think(c.drawn)
	if c.input = turn.Input; turn.Shot != 0 {
		c.frame.Fired = append(c.frame.Fired, fired{turn.Shot, turn.Target})
	}
}

// shoot fires from the last frame; see [netcode.Sight.ShootWith].
func (c *client[S, I]) shoot(request []byte) (uint32, error) {
	a, err := c.sights.read(request, c.game.aim)
	if err != nil {
		return 0, err
	}
	return c.drawn.ShootWith(int(a.Weapon), a.Dir)
}

// redrawn returns the last frame's scene again, with what its shots have spent and launched.
func (c *client[S, I]) redrawn() []byte { return c.show(c.drawn.Entities) }

// newest returns the scene of the newest snapshot; see [netcode.Client.Newest].
func (c *client[S, I]) newest() []byte { return c.show(c.sights.collect(c.link.Newest())) }

func (c *client[S, I]) show(entities []netcode.Drawn[S]) []byte {
	c.stage.reset()
	c.scene = c.stage.scene(entities, c.drawn.Self)
	return flat.Write(&c.replies, c.game.scene, &c.scene)
}

// trace returns what a shot from the last frame would do; see [netcode.Frame.TraceWith].
func (c *client[S, I]) trace(request []byte) ([]byte, error) {
	a, err := c.sights.read(request, c.game.aim)
	if err != nil {
		return nil, err
	}
	return flat.Write(&c.replies, c.game.trace, c.sights.traceFrame(c.drawn, a)), nil
}

// traceNewest returns what a ray meets in the newest snapshot: about what a server with no rewind would say.
func (c *client[S, I]) traceNewest(request []byte) ([]byte, error) {
	a, err := c.sights.read(request, c.game.aim)
	if err != nil {
		return nil, err
	}
	c.sights.collect(c.link.Newest())
	return flat.Write(&c.replies, c.game.trace, c.sights.traceCollected(c.link.Walls(), c.drawn.Self, a)), nil
}

// send queues the message with an index among the game's.
func (c *client[S, I]) send(index int, request []byte) error {
	if index < 0 || index >= len(c.game.messages) {
		return mistake{fmt.Errorf("there is no message %d: the game has %d", index, len(c.game.messages))}
	}
	m := &c.game.messages[index]
	value := reflect.New(m.Type).UnsafePointer()
	if err := flat.ReadAt(request, c.game.message.Fields[index].Type, value); err != nil {
		return mistake{fmt.Errorf("message %q: %w", m.Name, err)}
	}
	if err := m.Send(c.link, value); err != nil {
		return mistake{err} // unless it wraps one of the link's errors, which come first
	}
	return nil
}

func (c *client[S, I]) setSwitches(request []byte) error {
	var s switches
	if err := flat.Read(request, c.game.switches, &s); err != nil {
		return mistake{err}
	}
	c.link.SetSwitches(wire.Switches{NoInterpolation: s.NoInterpolation, NoCoasting: s.NoCoasting})
	c.showHitboxes(s.Hitboxes)
	return nil
}

func (c *client[S, I]) statistics() []byte {
	c.stats = c.link.Stats()
	return flat.Write(&c.replies, c.game.stats, &c.stats)
}

func (c *client[S, I]) welcome() []byte {
	w := c.link.Welcome()
	return flat.Write(&c.replies, c.game.welcome, &welcome{
		Player: w.Player, Tag: w.Tag, Transport: c.link.Transport(), Resume: w.Resume, LastShot: c.link.LastShot(),
		Tick: time.Duration(w.Terms.Period), RenderDelay: w.Terms.RenderDelay, MaxRewind: w.Terms.MaxRewind,
	})
}

func (c *client[S, I]) levelData() []byte {
	var downloaded []byte
	if c.level.mesh != nil && c.level.mesh == c.levels.downloaded {
		downloaded = c.level.mesh.Encode()
	}
	return c.flattenLevel(c.link.Walls(), downloaded)
}
