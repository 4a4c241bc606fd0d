//go:build !js

package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport/internal/quicsession"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

const (
	defaultRoom = "main"
	stopping    = "the server is stopping"
)

// ServerConfig sets up a [Server]. The zero value works.
type ServerConfig struct {
	Listen string         // a UDP address; the default is ":4433"
	Conn   net.PacketConn // used instead of Listen, and closed with the server

	// StateDir keeps the self-signed certificate and the stateless reset key between runs.
	// Without it the fingerprint changes at every start.
	StateDir          string
	CertFile, KeyFile string // a certificate of your own, as PEM

	// Admit decides who may join, and may rewrite the request's Name and Room and set its Data. Its error
	// is the reason that the client and the log are given. It is called from many goroutines, and must
	// return when the context ends, after 5 s at most. A player who is taken back is not asked about again.
	Admit  func(context.Context, *Request) error
	Limits Limits
	// Drain is how long players may stay once Run's context has ended, while newcomers are refused.
	Drain time.Duration

	Match netcode.ServerConfig // for every room
	// Configure may change a copy of Match for a room that is opening, to give it another level, say.
	// Rooms call it concurrently. A config that contradicts itself ends the room, as a panic would.
	Configure func(room string, match *netcode.ServerConfig)

	// Web lets browsers in; see [Server.WebHandler].
	Web *WebConfig

	Log      *zap.Logger // must not block: see package eventlog
	Observer Observer
}

// Server accepts clients and runs their rooms. Its methods are safe for concurrent use.
type Server[S, I any] struct {
	newGame     func(room string) netcode.Game[S, I]
	config      ServerConfig
	limits      Limits
	log         *zap.Logger
	listener    session.Listener
	web         http.Handler
	fingerprint string
	gate        *gate
	workers     sync.WaitGroup
	draining    atomic.Bool
	hung        atomic.Int32 // goroutines that are still stuck in a game

	mu            sync.Mutex
	rooms         map[string]*room[S, I]
	firstRoomAt   time.Time
	roomsOpened   uint8                  // wraps
	secrets       map[string]*room[S, I] // one for each seat
	seatsFrom     tally
	passes        passes
	joined        int
	totals        Stats // with the ServerStats of the rooms that have closed
	rejectionLogs map[Rejection]*rejectionLog
	panicLog      *rate.Limiter

	playersMu sync.Mutex // held while the observer is told, so that totals reach it in order
	players   int
	emptied   chan struct{}
}

// Listen opens the server's port. The newGame function is called to check the default room's game, and
// then as each room opens, on that room's goroutine. So rooms can differ in their rules, and a game can keep
// what belongs to one match in its closures. The calls come in pairs: the second game plays the match, and the
// first only lends its Step to [netcode.Server.ReplayWith]. The default room is "main".
func Listen[S, I any](newGame func(room string) netcode.Game[S, I], config ServerConfig) (*Server[S, I], error) {
	trial, err := newMatch(newGame, &config, defaultRoom)
	if err != nil {
		return nil, &ConfigError{err}
	}
	limits, err := config.Limits.resolve(int(time.Second / time.Duration(trial.Terms().Period)))
	if err != nil {
		return nil, &ConfigError{err}
	}
	if config.Drain < 0 {
		return nil, &ConfigError{errors.New("the time to drain must not be negative")}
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
		newGame: newGame, config: config, limits: limits, log: cmp.Or(config.Log, zap.NewNop()),
		fingerprint: fingerprint(cert.Certificate[0]), passes: passes{used: map[passID]passUse{}},
		rooms: map[string]*room[S, I]{}, secrets: map[string]*room[S, I]{}, seatsFrom: tally{},
		totals: newStats(), rejectionLogs: map[Rejection]*rejectionLog{}, panicLog: newLimiter(1, 10), emptied: make(chan struct{}, 1),
	}
	s.gate = newGate(limits, s.rejected)
	native := quicsession.ListenConfig{
		Certificate: cert, ResetKey: resetKey, Gate: s.gate, HandshakeTimeout: limits.HandshakeTimeout, Streams: limits.Streams,
	}
	if config.Web != nil {
		err = s.listenWithWeb(native)
	} else if native.Socket, err = config.socket(); err == nil {
		s.listener, err = quicsession.Listen(native)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (c *ServerConfig) socket() (net.PacketConn, error) {
	if c.Conn != nil {
		return c.Conn, nil
	}
	address := cmp.Or(c.Listen, ":4433")
	local, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, &ConfigError{fmt.Errorf("listen address %q: %w", address, err)}
	}
	socket, err := quicsession.OpenSocket(local)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, errors.Unwrap(err))
	}
	return socket, nil
}

// Addr returns the address that the server listens on.
func (s *Server[S, I]) Addr() net.Addr { return s.listener.Addr() }

// Fingerprint returns the SHA-256 of the server's certificate in hex, for [ClientConfig.Fingerprint].
func (s *Server[S, I]) Fingerprint() string { return s.fingerprint }

// Run serves until the context ends, and drains. Then it tells every client why it is stopping,
// closes the port and returns nil. It can be called once.
func (s *Server[S, I]) Run(ctx context.Context) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	s.workers.Go(func() { s.keepDefaultRoom(serving) })
	s.workers.Go(func() {
		defer stop()
		select {
		case <-ctx.Done():
			s.drain(serving)
		case <-serving.Done():
		}
	})
	conn, err := s.listener.Accept(serving)
	for ; err == nil; conn, err = s.listener.Accept(serving) {
		accepted := conn
		s.workers.Go(func() { s.serve(serving, accepted) })
	}
	if serving.Err() != nil {
		err = nil
	}
	s.draining.Store(true)
	stop()
	s.turnAwayUntilDone()
	err = errors.Join(err, s.listener.Close())
	s.mu.Lock()
	defer s.mu.Unlock()
	for reason, share := range s.rejectionLogs {
		s.logUnlogged(reason, share)
	}
	return err
}

// turnAwayUntilDone waits for the goodbyes. Handshakes still end meanwhile, and closing the port
// would tell those clients nothing.
func (s *Server[S, I]) turnAwayUntilDone() {
	busy, done := context.WithCancel(context.Background())
	go func() {
		defer done()
		s.workers.Wait()
	}()
	for conn, err := s.listener.Accept(busy); err == nil; conn, err = s.listener.Accept(busy) {
		if !ticketIn(conn.Context()).claimed.Swap(true) {
			s.rejected(conn.RemoteAddr(), errDraining)
		}
		closeSession(conn, Rejected, errDraining.told())
	}
	<-busy.Done()
}

// drain refuses newcomers until the players have gone or their time is up.
func (s *Server[S, I]) drain(serving context.Context) {
	s.draining.Store(true)
	if s.config.Drain == 0 {
		return
	}
	s.log.Info("draining", zap.Int("players", s.addPlayers(0)), zap.Duration("for", s.config.Drain))
	serving, cancel := context.WithTimeout(serving, s.config.Drain)
	defer cancel()
	for serving.Err() == nil && s.addPlayers(0) > 0 {
		select {
		case <-s.emptied:
		case <-serving.Done():
		}
	}
}

// addPlayers changes the total, and returns it.
func (s *Server[S, I]) addPlayers(n int) int {
	s.playersMu.Lock()
	defer s.playersMu.Unlock()
	if s.players += n; s.players == 0 {
		wake(s.emptied)
	}
	if n != 0 && s.config.Observer.Players != nil {
		s.config.Observer.Players(s.players)
	}
	return s.players
}

// keepDefaultRoom has a match under way when the first player comes, and again after a crash.
func (s *Server[S, I]) keepDefaultRoom(ctx context.Context) {
	for ctx.Err() == nil {
		s.mu.Lock()
		r := s.open(ctx, defaultRoom)
		s.mu.Unlock()
		<-r.closed
		sleep(ctx, time.Second)
	}
}

// open returns a room, starting it if need be. The caller holds s.mu.
func (s *Server[S, I]) open(ctx context.Context, name string) *room[S, I] {
	r := s.rooms[name]
	if r == nil {
		r = newRoom(s, name)
		s.rooms[name] = r
		s.workers.Go(func() { r.run(ctx) })
	}
	return r
}
