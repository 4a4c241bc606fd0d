package netsim

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"
)

const (
	relaySessions = 1024
	relayIdle     = time.Minute
	relayDatagram = 2048    // above any Internet path's MTU
	relayBuffer   = 4 << 20 // every client's packets share one socket, and bots send in step
	udpOverhead   = 28      // the UDP and IPv4 headers, which take bandwidth too
)

// Relay forwards UDP between clients and one server, in real time. Each client address has its own
// socket towards the server and its own [Link] each way. It is safe for concurrent use.
//
// It serves 1024 clients at once and forgets one after a minute with no packet either way. Packets
// from further clients, and datagrams over 2048 bytes, are dropped and counted as Overflowed.
type Relay struct {
	front       *net.UDPConn
	server      *net.UDPAddr
	maxSessions int
	idle        time.Duration
	readers     sync.WaitGroup

	mu       sync.Mutex
	profile  Profile
	seeds    *rand.Rand
	sessions map[netip.AddrPort]*relaySession
	up, down LinkStats // what no live session accounts for
	closed   bool
}

type relaySession struct {
	back     *net.UDPConn
	up, down *relayLane
}

// ListenRelay starts a relay on the UDP address listen, for the server at to, which is resolved
// once and need not be running.
func ListenRelay(listen, to string, p Profile, seed uint64) (*Relay, error) {
	return listenRelay(listen, to, p, seed, relaySessions, relayIdle)
}

func listenRelay(listen, to string, p Profile, seed uint64, maxSessions int, idle time.Duration) (*Relay, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	local, err := net.ResolveUDPAddr("udp", listen)
	if err != nil {
		return nil, fmt.Errorf("the address to listen on: %w", err)
	}
	server, err := resolveRelayTarget(to, local)
	if err != nil {
		return nil, fmt.Errorf("the address to relay to: %w", err)
	}
	front, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	_ = front.SetReadBuffer(relayBuffer) // the host's limit will do
	r := &Relay{
		front: front, server: server, maxSessions: maxSessions, idle: idle,
		profile: p, seeds: rand.New(rand.NewPCG(seed, seed)), sessions: map[netip.AddrPort]*relaySession{},
	}
	r.readers.Go(r.readClients)
	return r, nil
}

func resolveRelayTarget(to string, local *net.UDPAddr) (*net.UDPAddr, error) {
	server, err := net.ResolveUDPAddr("udp", to)
	if err != nil {
		return nil, err
	}
	if server.Port == 0 {
		return nil, &net.AddrError{Err: "needs a port other than 0", Addr: to}
	}
	wildcard := func(ip net.IP) bool { return ip == nil || ip.IsUnspecified() }
	sameHost := server.IP.Equal(local.IP) ||
		wildcard(local.IP) && (wildcard(server.IP) || server.IP.IsLoopback()) ||
		wildcard(server.IP) && local.IP.IsLoopback()
	if sameHost && server.Port == local.Port {
		return nil, &net.AddrError{Err: "is the relay itself", Addr: to}
	}
	return server, nil
}

// Addr returns the address that clients send to.
func (r *Relay) Addr() net.Addr { return r.front.LocalAddr() }

// SetProfile applies p to every client's later packets. It panics if p fails [Profile.Validate].
func (r *Relay) SetProfile(p Profile) {
	p.mustBeValid()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.profile = p
	for _, s := range r.sessions {
		s.up.setProfile(p)
		s.down.setProfile(p)
	}
}

// Stats sums the counts of all clients, past and present. Up is towards the server.
func (r *Relay) Stats() (up, down LinkStats) {
	r.mu.Lock()
	defer r.mu.Unlock()
	up, down = r.up, r.down
	for _, s := range r.sessions {
		s.up.addStatsTo(&up)
		s.down.addStatsTo(&down)
	}
	return up, down
}

// Close discards the packets in flight and frees every socket. Stats still works afterwards.
func (r *Relay) Close() error {
	var err error
	r.mu.Lock()
	if !r.closed {
		r.closed = true
		err = r.front.Close()
		for client := range r.sessions {
			r.retire(client)
		}
	}
	r.mu.Unlock()
	r.readers.Wait()
	return err
}

func (r *Relay) readClients() {
	buffer := make([]byte, relayDatagram+1)
	for {
		n, client, err := r.front.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			r.forward(client, buffer[:n])
		}
	}
}

// forward holds the lock throughout, so that the session cannot expire under the packet.
func (r *Relay) forward(client netip.AddrPort, packet []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.sessions[client]
	if s == nil {
		s = r.admit(client)
	}
	if s == nil {
		r.up.Sent++
		r.up.Overflowed++
		return
	}
	s.up.send(packet)
}

// admit returns nil when there is no room, in the relay or among the host's sockets.
func (r *Relay) admit(client netip.AddrPort) *relaySession {
	if r.closed || len(r.sessions) >= r.maxSessions {
		return nil
	}
	back, err := net.DialUDP("udp", nil, r.server)
	if err != nil {
		return nil
	}
	s := &relaySession{back: back}
	s.up = newRelayLane(r.profile, r.seeds.Uint64(), func(packet []byte) {
		// An earlier packet's "port unreachable" can fail this write, with the server back up.
		if _, err := back.Write(packet); err != nil {
			_, _ = back.Write(packet)
		}
	})
	s.down = newRelayLane(r.profile, r.seeds.Uint64(), func(packet []byte) {
		_, _ = r.front.WriteToUDPAddrPort(packet, client)
	})
	r.sessions[client] = s
	r.readers.Go(func() { r.readServer(client, s) })
	return s
}

func (r *Relay) readServer(client netip.AddrPort, s *relaySession) {
	buffer := make([]byte, relayDatagram+1)
	_ = s.back.SetReadDeadline(time.Now().Add(r.idle))
	for {
		// Any other error means that the server is down, and it may come back.
		switch n, err := s.back.Read(buffer); {
		case err == nil:
			s.down.send(buffer[:n])
		case errors.Is(err, net.ErrClosed):
			return
		case errors.Is(err, os.ErrDeadlineExceeded):
			r.expireIfIdle(client, s)
		}
	}
}

func (r *Relay) expireIfIdle(client netip.AddrPort, s *relaySession) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if left := r.idle - min(s.up.quietFor(), s.down.quietFor()); left > 0 {
		_ = s.back.SetReadDeadline(time.Now().Add(left))
	} else if !r.closed {
		r.retire(client)
	}
}

func (r *Relay) retire(client netip.AddrPort) {
	s := r.sessions[client]
	delete(r.sessions, client)
	s.back.Close()
	s.up.stop()
	s.down.stop()
	s.up.addStatsTo(&r.up)
	s.down.addStatsTo(&r.down)
}

// relayLane runs one Link on the wall clock. Its timer is set for the next arrival only, so a
// quiet lane costs nothing.
type relayLane struct {
	start time.Time
	write func([]byte)

	mu       sync.Mutex
	link     *Link[[]byte]
	timer    *time.Timer
	lastUsed time.Duration
	stopped  bool
}

func newRelayLane(p Profile, seed uint64, write func([]byte)) *relayLane {
	return &relayLane{start: time.Now(), write: write, link: NewLink[[]byte](p, seed)}
}

func (l *relayLane) send(packet []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		return
	}
	l.lastUsed = time.Since(l.start)
	if len(packet) > relayDatagram {
		l.link.stats.Sent++
		l.link.stats.Overflowed++
		return
	}
	l.link.Send(l.lastUsed, len(packet)+udpOverhead, bytes.Clone(packet))
	l.arm()
}

func (l *relayLane) arm() {
	next, ok := l.link.Next()
	if !ok {
		return
	}
	if wait := next - time.Since(l.start); l.timer == nil {
		l.timer = time.AfterFunc(wait, l.deliver)
	} else {
		l.timer.Reset(wait)
	}
}

// deliver writes under the lock, or two timer calls could swap packets.
func (l *relayLane) deliver() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		return
	}
	l.lastUsed = time.Since(l.start)
	for packet, _, ok := l.link.Receive(l.lastUsed); ok; packet, _, ok = l.link.Receive(l.lastUsed) {
		l.write(packet)
	}
	l.arm()
}

func (l *relayLane) quietFor() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, busy := l.link.Next(); busy {
		return 0
	}
	return time.Since(l.start) - l.lastUsed
}

func (l *relayLane) setProfile(p Profile) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.link.SetProfile(p)
}

func (l *relayLane) addStatsTo(total *LinkStats) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.link.Stats()
	total.Sent += s.Sent
	total.Delivered += s.Delivered
	total.Lost += s.Lost
	total.Overflowed += s.Overflowed
	total.Duplicated += s.Duplicated
	total.Reordered += s.Reordered
	total.Stalled += s.Stalled
	total.InOutage += s.InOutage
}

func (l *relayLane) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	if l.timer != nil {
		l.timer.Stop()
	}
}
