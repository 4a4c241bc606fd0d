package bind

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

var errUnjoined = fmt.Errorf("the client has not joined: %w", netcode.ErrClosed)

// player is a client that can be called while it dials, for a frame loop that has no promise to wait on.
type player[S, I any] struct {
	*client[S, I]
	waiting *unjoined[S, I] // the client's link until an update finds the dialling done
	cancel  context.CancelFunc
	dialled chan dialled[S, I]
	// fault is a panic on a goroutine that dials, which the next call takes up.
	fault atomic.Pointer[panicked]
}

type dialled[S, I any] struct {
	link *transport.Client[S, I]
	err  error
}

// connect starts to dial, by the flat form of some options.
func (b *binding[S, I]) connect(request []byte) (served, error) {
	plan, err := b.plan(request)
	if err != nil {
		return nil, err
	}
	blank, err := netcode.NewClient(0, b.Game, netcode.ClientConfig{})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &player[S, I]{waiting: &unjoined[S, I]{Client: blank}, cancel: cancel, dialled: make(chan dialled[S, I], 1)}
	p.client = b.attach(p.waiting, new(lastLevel), plan.bot)
	p.frame.Connecting = true
	p.waiting.levels = plan.levels

	// Joining asks the game for its walls. So does a redial, on a goroutine that nothing else here guards.
	game := b.Game
	if walls := game.Walls; walls != nil {
		game.Walls = func(level string) []lagcomp.Shape {
			defer p.keepPanic()
			return walls(level)
		}
	}
	go func() {
		var d dialled[S, I]
		defer func() { p.dialled <- d }()
		defer p.keepPanic()
		d.link, d.err = transport.Dial(ctx, game, plan.config)
	}()
	return p, nil
}

func (p *player[S, I]) keepPanic() {
	if fault := panicOf(recover()); fault != nil {
		p.fault.CompareAndSwap(nil, fault)
	}
}

func (p *player[S, I]) call(name string, request []byte, number int) (answer, error) {
	if p.waiting != nil && name == "update" && len(p.dialled) > 0 {
		p.finishDialling()
	}
	a, err := p.client.call(name, request, number)
	if _, unjoined := p.link.(*unjoined[S, I]); unjoined && name == "send" {
		err = errUnjoined
	}
	if fault := p.fault.Load(); fault != nil {
		return answer{}, fault
	}
	return a, err
}

func (p *player[S, I]) finishDialling() {
	d, waiting := <-p.dialled, p.waiting
	p.cancel()
	if p.waiting, p.frame.Connecting, waiting.err = nil, false, d.err; d.link != nil {
		p.link, p.levels = d.link, waiting.levels
		p.link.SetSwitches(waiting.switches)
	}
}

func (p *player[S, I]) close() {
	if p.cancel(); p.waiting != nil {
		p.finishDialling()
	}
	p.link.Close()
}

// unjoined is a connection with nothing to draw.
type unjoined[S, I any] struct {
	*netcode.Client[S, I]
	frame netcode.Frame[S]
	err   error // why the dialling failed

	// For the connection that takes its place:
	switches wire.Switches
	levels   *lastLevel
}

func (u *unjoined[S, I]) Update(I) (*netcode.Frame[S], error) { return &u.frame, u.err }
func (u *unjoined[S, I]) SetSwitches(s wire.Switches)         { u.switches = s }
func (*unjoined[S, I]) Reconnecting() bool                    { return false }
func (*unjoined[S, I]) Transport() string                     { return "" }
