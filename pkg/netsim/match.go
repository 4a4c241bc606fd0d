package netsim

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Match is a server and its clients in virtual time. The same seed gives the same run.
// It is not safe for concurrent use.
type Match[S, I any] struct {
	Server *netcode.Server[S, I]
	// Now is the server's time. Set it before the first Join for a server that has been up a while.
	Now time.Duration
	// OnShot is given the record of each shot.
	OnShot func(*netcode.ShotRecord)

	game         netcode.Game[S, I]
	players      []*Player[S, I]
	seed         uint64
	stalledUntil time.Duration
}

// Player is a client in a [Match]. Its fields may be changed at any time.
type Player[S, I any] struct {
	*netcode.Client[S, I]
	Input     I                       // what each frame is given
	OnFrame   func(*netcode.Frame[S]) // draws the frame: here a test looks, shoots and sets Input
	FrameTime time.Duration           // a sixtieth of a second at first
	Drift     float64                 // how much faster its clock runs than the server's
	Up, Down  *Path
	Data      string // its [netcode.Player.Data], if set before it is in the match
	Err       error  // why the server turned it away or kicked it

	id        wire.PlayerID
	clock     time.Duration
	frameAt   time.Duration // of the last frame, in the server's time
	nextFrame time.Duration
	kicked    error
	leavesAt  time.Duration
}

// NewMatch starts a server.
func NewMatch[S, I any](game netcode.Game[S, I], config netcode.ServerConfig, seed uint64) (*Match[S, I], error) {
	server, err := netcode.NewServer(game, config)
	if err != nil {
		return nil, err
	}
	return &Match[S, I]{Server: server, game: game, seed: seed << 16}, nil
}

// Join connects a client over a link of its own. It is in the match a round trip later.
func (m *Match[S, I]) Join(profile Profile, config netcode.ClientConfig) (*Player[S, I], error) {
	if err := profile.Validate(); err != nil {
		return nil, err
	}
	m.seed += 2
	p := &Player[S, I]{
		FrameTime: time.Second / 60, Up: newPath(profile, m.seed), Down: newPath(profile, m.seed+1),
		// No two machines share a clock or a frame phase.
		clock: time.Duration(m.seed%1000+1) * time.Minute, frameAt: m.Now,
		nextFrame: m.Now + time.Duration(m.seed*7%16)*time.Millisecond,
	}
	var err error
	config.Protocol = cmp.Or(config.Protocol, wire.LatestVersion)
	if p.Client, err = netcode.NewClient(p.clock, m.game, config); err != nil {
		return nil, err
	}
	p.flush(m.Now)
	m.players = append(m.players, p)
	return p, nil
}

// Leave disconnects a client at once.
func (m *Match[S, I]) Leave(p *Player[S, I]) {
	m.players = slices.DeleteFunc(m.players, func(other *Player[S, I]) bool { return other == p })
	m.Server.Leave(p.id)
	p.Close()
}

// Stall stops the server for a while, as a pause of its process would.
func (m *Match[S, I]) Stall(d time.Duration) { m.stalledUntil = m.Now + d }

// Run advances time.
func (m *Match[S, I]) Run(d time.Duration) {
	for end := m.Now + d; ; {
		tickAt := max(m.Server.Next(), m.stalledUntil, m.Now)
		next := tickAt
		for _, p := range m.players {
			next = min(next, p.nextFrame)
		}
		if next > end {
			m.Now = end
			return
		}
		m.Now = max(m.Now, next)
		for _, p := range m.players {
			p.Up.pump(m.Now)
			p.Down.pump(m.Now)
		}
		if m.Now >= m.stalledUntil {
			m.serve()
		}
		for _, p := range m.players {
			if p.nextFrame <= m.Now {
				p.frame(m.Now)
			}
		}
	}
}

func (m *Match[S, I]) serve() {
	for _, p := range m.players {
		p.Up.deliver(m.Now, p.Down, func(arrived time.Duration, packet []byte) {
			arrived = max(arrived, m.stalledUntil)
			if p.id != 0 {
				_ = m.Server.Receive(arrived, p.id, packet) // the server counts bad packets
				return
			}
			var hello wire.Hello
			err := new(wire.Decoder).Hello(packet, &hello)
			if p.Err = err; err == nil {
				p.id, p.Err = m.Server.Join(arrived, hello, netcode.Player{Data: p.Data})
			}
		})
	}
	m.Server.Advance(m.Now)
	for _, packet := range m.Server.Packets() {
		for _, p := range m.players {
			if p.id == packet.To {
				p.Down.send(m.Now, packet)
			}
		}
	}
	m.dismiss()
	shots := m.Server.Shots()
	for i := range shots {
		if m.OnShot != nil {
			m.OnShot(&shots[i])
		}
	}
}

// dismiss gives kicked players the time that a real server does to take what was sent to them.
func (m *Match[S, I]) dismiss() {
	for _, kick := range m.Server.Kicks() {
		for _, p := range m.players {
			if p.id == kick.Player {
				p.kicked, p.leavesAt = errors.New("kicked: "+kick.Reason), m.Now+time.Second
			}
		}
	}
	for at := len(m.players) - 1; at >= 0; at-- {
		if p := m.players[at]; p.kicked != nil && m.Now >= p.leavesAt {
			p.Err = p.kicked
			m.Leave(p)
		}
	}
}

// SetProfile changes both directions of the player's link.
func (p *Player[S, I]) SetProfile(profile Profile) {
	p.Up.SetProfile(profile)
	p.Down.SetProfile(profile)
}

func (p *Player[S, I]) frame(now time.Duration) {
	local := func(at time.Duration) time.Duration {
		return p.clock + at - p.frameAt + time.Duration(p.Drift*float64(at-p.frameAt))
	}
	p.Down.deliver(now, p.Up, func(arrived time.Duration, packet []byte) {
		_ = p.Receive(local(arrived), packet) // the client counts bad packets
	})
	p.clock, p.frameAt = local(now), now
	if frame := p.Update(p.clock, p.Input); p.OnFrame != nil {
		p.OnFrame(frame)
	}
	p.nextFrame = now + max(p.FrameTime, time.Microsecond)
	p.flush(now)
}

func (p *Player[S, I]) flush(now time.Duration) {
	for _, packet := range p.Packets() {
		p.Up.send(now, packet)
	}
}
