package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hindsight/hindsight/pkg/bind"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	maxBots      = 4096
	maxFrameRate = 1000
	// maxDialling keeps a large squad from overrunning the server's accept queue.
	maxDialling = 8
)

// Bot is a kind of player that a program drives. Like a person, it has only what its client draws.
type Bot[S, I any] struct {
	Name string // for --bot, and what the log calls its players
	// New starts one bot, and returns what it does with each frame. It may shoot from the frame, and send
	// messages to the server. New is called from many goroutines, and again if the bot joins afresh.
	New func(seed uint64, server netcode.Outbox) func(*netcode.Frame[S]) Turn[I]

	// InDemo is how many of them play in a demo, and Opponents how many in one with --play. Where no kind
	// has a number, 4 of the first kind play.
	InDemo, Opponents int

	_ [0]func() // so that fields can be added: no unkeyed literals
}

// Turn is what a bot did with a frame. A bot that also plays in a browser names it [bind.Turn].
type Turn[I any] = bind.Turn[I]

// Squad is some bots of one kind, each on a socket of its own.
type Squad[S, I any] struct {
	Game      func(room string) netcode.Game[S, I] // called with "", once for each bot
	Bot       Bot[S, I]
	Count     int // up to 4096: 1
	FrameRate int // frames a second, up to 1000: 60
	Session   Session

	_ [0]func() // so that fields can be added: no unkeyed literals
}

// Run plays until the session's time is up or the context ends. If one bot fails, all stop.
func (s Squad[S, I]) Run(ctx context.Context) error {
	s.Count, s.FrameRate = cmp.Or(s.Count, 1), cmp.Or(s.FrameRate, 60)
	if s.Count < 1 || s.Count > maxBots || s.FrameRate < 1 || s.FrameRate > maxFrameRate {
		return Usage(fmt.Errorf("a squad has 1 to %d bots, at 1 to %d frames a second", maxBots, maxFrameRate))
	}
	s.Session.Config.Play.Name = cmp.Or(s.Session.Config.Play.Name, s.Bot.Name)
	dialling := make(chan struct{}, maxDialling)
	bot := func(ctx context.Context) error {
		dialling <- struct{}{}
		dialled := sync.OnceFunc(func() { <-dialling })
		defer dialled()
		return Join(ctx, s.Game(""), s.Session, func(_ context.Context, client *Client[S, I]) error {
			dialled()
			return s.play(client)
		})
	}
	return together(ctx, slices.Repeat([]player{bot}, s.Count))
}

func (s Squad[S, I]) play(client *Client[S, I]) error {
	think := s.Bot.New(rand.Uint64(), client)
	frames := time.NewTicker(time.Second / time.Duration(s.FrameRate))
	defer frames.Stop()
	for turn := (Turn[I]{}); ; <-frames.C {
		frame, err := client.Update(turn.Input)
		if err != nil {
			return err
		}
		if slices.Contains(frame.Notices, transport.JoinedAfresh) {
			// Its plans are in the time of a match that may be gone.
			think = s.Bot.New(rand.Uint64(), client)
		}
		if client.TimeUp() || client.Reconnecting() {
			continue
		}
		if turn = think(frame); turn.Shot != 0 {
			client.Fired(frame, turn.Shot, turn.Target)
		}
	}
}

type player = func(context.Context) error

// together runs players side by side. If one fails, all stop.
func together(ctx context.Context, players []player) error {
	playing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var all sync.WaitGroup
	for _, play := range players {
		all.Go(func() {
			if err := play(playing); err != nil {
				stop(err)
			}
		})
	}
	all.Wait()
	if err := context.Cause(playing); !errors.Is(err, context.Cause(ctx)) {
		return err
	}
	return nil
}
