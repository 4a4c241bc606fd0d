package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/quic-go/quic-go"
	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	defaultRoom  = "main"
	maxRooms     = 64
	helloTimeout = 5 * time.Second
)

// ServerConfig sets up a [Server]. The zero value works.
type ServerConfig struct {
	Listen string         // a UDP address; the default is ":4433"
	Conn   net.PacketConn // used instead of Listen, and closed with the server

	// StateDir keeps the self-signed certificate and the stateless reset key between runs.
	// Without it the fingerprint changes at every start.
	StateDir          string
	CertFile, KeyFile string // a certificate of your own, as PEM

	Match netcode.ServerConfig // for every room
	Log   *zap.Logger          // must not block: see package eventlog
}

// Server accepts clients and runs their rooms. Its methods are safe for concurrent use.
type Server[S, I any] struct {
	newGame     func() netcode.Game[S, I]
	config      ServerConfig
	log         *zap.Logger
	socket      net.PacketConn
	transport   *quic.Transport
	listener    *quic.Listener
	fingerprint string
	workers     sync.WaitGroup

	mu      sync.Mutex
	rooms   map[string]*room[S, I]
	joined  int
	retired netcode.ServerStats // of the rooms that have closed
}

// Listen opens the server's port. The newGame function is called once for each room, so a game can
// keep what belongs to one match in its closures.
func Listen[S, I any](newGame func() netcode.Game[S, I], config ServerConfig) (*Server[S, I], error) {
	_, gameErr := netcode.NewServer(newGame(), config.Match)
	if gameErr != nil {
		return nil, &ConfigError{gameErr}
	}
	cert, err := config.certificate()
	if err != nil {
		return nil, &ConfigError{err}
	}
	resetKey, err := config.resetKey()
	if err != nil {
		return nil, &ConfigError{err}
	}
	s := &Server[S, I]{
		newGame: newGame, config: config, log: cmp.Or(config.Log, zap.NewNop()), socket: config.Conn,
		fingerprint: fingerprint(cert.Certificate[0]), rooms: map[string]*room[S, I]{},
	}
	if s.socket == nil {
		if s.socket, err = listenUDP(cmp.Or(config.Listen, ":4433"), s.log); err != nil {
			return nil, err
		}
	}
	s.transport = &quic.Transport{Conn: s.socket, StatelessResetKey: resetKey}
	s.listener, err = s.transport.Listen(&tls.Config{Certificates: []tls.Certificate{cert}, NextProtos: []string{alpn}}, quicConfig())
	if err != nil {
		return nil, errors.Join(err, s.socket.Close())
	}
	return s, nil
}

// Addr returns the address that the server listens on.
func (s *Server[S, I]) Addr() net.Addr { return s.socket.LocalAddr() }

// Fingerprint returns the SHA-256 of the server's certificate in hex, for [ClientConfig.Fingerprint].
func (s *Server[S, I]) Fingerprint() string { return s.fingerprint }

// Stats returns the totals of every room so far.
func (s *Server[S, I]) Stats() netcode.ServerStats {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := s.retired
	for _, r := range s.rooms {
		addStats(&total, r.published())
	}
	return total
}

// Run serves until the context ends. Then it tells every client why, closes the port and returns nil.
func (s *Server[S, I]) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The default room is always open, so that a match is under way when the first player comes.
	s.mu.Lock()
	_, err := s.open(ctx, defaultRoom)
	s.mu.Unlock()
	for err == nil {
		var conn *quic.Conn
		if conn, err = s.listener.Accept(ctx); err == nil {
			s.workers.Go(func() { s.serve(ctx, conn) })
		}
	}
	if ctx.Err() != nil {
		err = nil
	}
	cancel()
	s.workers.Wait()
	return errors.Join(err, s.transport.Close(), s.socket.Close())
}

// serve sees one connection through, from its hello to its end.
func (s *Server[S, I]) serve(ctx context.Context, conn *quic.Conn) {
	defer context.AfterFunc(ctx, func() { closeConn(conn, Shutdown, "the server is stopping") })()
	guest, err := s.greet(conn)
	if err == nil {
		err = s.admit(ctx, guest)
	}
	if err != nil {
		if ctx.Err() == nil {
			s.log.Warn("rejected", zap.Stringer("addr", conn.RemoteAddr()), zap.String("detail", err.Error()))
			closeConn(conn, Rejected, err.Error())
		}
		<-conn.Context().Done()
		return
	}
	guest.start()
	guest.workers.Wait()
}

func (s *Server[S, I]) greet(conn *quic.Conn) (*guest, error) {
	ctx, cancel := context.WithTimeout(conn.Context(), helloTimeout)
	defer cancel()
	control, err := conn.AcceptStream(ctx)
	if err != nil {
		return nil, fmt.Errorf("no hello came: %w", err)
	}
	g := &guest{peer: newPeer(conn, control), admitted: make(chan error, 1)}
	deadline, _ := ctx.Deadline()
	_ = control.SetReadDeadline(deadline)
	packet, err := g.readFrame()
	if err != nil {
		return nil, fmt.Errorf("no hello came: %w", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	g.greetedAt = time.Now()
	if g.hello, err = new(wire.Decoder).Hello(packet); err != nil {
		return nil, fmt.Errorf("hello: %w", err)
	}
	if strings.ContainsFunc(g.hello.Name+g.hello.Room, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return nil, errors.New("the names of players and rooms must be printable text")
	}
	return g, nil
}

// admit hands a guest to the room it asked for, and waits for the room's answer.
func (s *Server[S, I]) admit(ctx context.Context, g *guest) error {
	s.mu.Lock()
	r, err := s.open(ctx, cmp.Or(g.hello.Room, defaultRoom))
	if err != nil {
		s.mu.Unlock()
		return err
	}
	// The number makes a name unique in the log, whatever was asked for.
	s.joined++
	g.hello.Name, g.hello.Resume = fmt.Sprintf("%s-%d", cmp.Or(g.hello.Name, "player"), s.joined), nil
	r.expected++
	s.mu.Unlock()

	select {
	case r.arrivals <- g:
		return <-g.admitted
	case <-ctx.Done():
		return ctx.Err()
	}
}

// open returns a room, starting it if need be. The caller holds s.mu.
func (s *Server[S, I]) open(ctx context.Context, name string) (*room[S, I], error) {
	if r := s.rooms[name]; r != nil {
		return r, nil
	}
	if len(s.rooms) >= maxRooms {
		return nil, fmt.Errorf("the server has its limit of %d rooms; join one of them", maxRooms)
	}
	r, err := newRoom(s, name)
	if err != nil {
		return nil, err
	}
	s.rooms[name] = r
	s.workers.Go(func() { r.run(ctx) })
	return r, nil
}

func addStats(total *netcode.ServerStats, s netcode.ServerStats) {
	total.Players += s.Players
	total.Entities += s.Entities
	total.Ticks += s.Ticks
	total.LateTicks += s.LateTicks
	total.SkippedTicks += s.SkippedTicks
	total.Snapshots += s.Snapshots
	total.SnapshotBytes += s.SnapshotBytes
	total.FullSnapshots += s.FullSnapshots
	total.WithheldSnapshots += s.WithheldSnapshots
	total.DeferredEntities += s.DeferredEntities
	total.MissedInputs += s.MissedInputs
	total.LateInputs += s.LateInputs
	total.StalePackets += s.StalePackets
	total.BadPackets += s.BadPackets
	total.Hits += s.Hits
	total.Misses += s.Misses
	total.Launches += s.Launches
	total.Refusals += s.Refusals
	total.ClampedValues += s.ClampedValues
	total.ClampedField = cmp.Or(s.ClampedField, total.ClampedField)
}
