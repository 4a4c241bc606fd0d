//go:build !js

package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Request is a newcomer's wish to join. Name, Room and Token are the client's own word.
type Request struct {
	Name, Room, Token string // each may be empty
	Addr              net.Addr
	Spectator         bool // they ask only to watch; [ServerConfig.Admit] may also set it, but not clear it
	// Data is for [ServerConfig.Admit] to set, and becomes the [netcode.Player]'s.
	Data string

	// Pass and PassExpires are for [ServerConfig.Admit] to set, to make a token good for one player. Until
	// it expires, the server refuses any newcomer with the same Pass but that player coming back.
	// With no PassExpires it never does.
	Pass        string
	PassExpires time.Time
}

// admitTime is well within how long a client waits for its welcome.
const admitTime = 5 * time.Second

var errDraining = &rejection{Draining, "the server is stopping; join another, or try again later"}

// serve sees one connection through, from its hello to its end.
func (s *Server[S, I]) serve(ctx context.Context, conn session.Session) {
	t := ticketIn(conn.Context())
	if t.claimed.Swap(true) {
		return // it has ended, and been logged
	}
	spare := context.AfterFunc(ctx, func() { closeSession(conn, Shutdown, stopping) })
	g, refused := s.greet(conn, t)
	if refused == nil {
		refused = s.place(ctx, g)
	}
	if refused != nil {
		if ctx.Err() == nil {
			s.rejected(conn.RemoteAddr(), refused)
		}
		if g != nil {
			g.refuse(refused.told())
		}
		closeSession(conn, Rejected, refused.told())
		spare()
		return
	}
	spare() // the room says goodbye from here on
	s.gate.release(t)
	g.start()
	g.workers.Wait()
}

// greet reads the hello. It returns a guest as soon as there is a stream to answer on.
func (s *Server[S, I]) greet(conn session.Session, t *ticket) (*guest, *rejection) {
	if refused := s.gate.prove(t); refused != nil {
		return nil, refused
	}
	deadline := t.deadline
	ctx, cancel := context.WithDeadline(conn.Context(), deadline)
	defer cancel()
	missing := func(err error) *rejection {
		if time.Now().Before(deadline) {
			return handshakeFailed(fmt.Errorf("it ended before the hello: %w", cmp.Or(conn.Err(), err)))
		}
		return &rejection{NoHello, fmt.Sprintf("no hello came within %v", s.limits.HandshakeTimeout)}
	}
	control, err := conn.AcceptControl(ctx)
	if err != nil {
		return nil, missing(err)
	}
	g := newGuest(newPeer(conn, control, newThrottle(s.limits)))
	_ = control.SetReadDeadline(deadline)
	packet, err := g.in.control.next()
	if errors.As(err, new(limitError)) {
		return g, &rejection{BadHello, err.Error()}
	} else if err != nil {
		return nil, missing(err)
	}
	_ = control.SetReadDeadline(time.Time{})
	if err = new(wire.Decoder).Hello(packet, &g.hello); errors.As(err, new(*wire.VersionError)) {
		return g, &rejection{OtherVersion, err.Error()}
	} else if err != nil {
		return g, &rejection{BadHello, "hello: " + err.Error()}
	}
	if spoken := cmp.Or(g.hello.Version, wire.Version); spoken != conn.Protocol() {
		return g, &rejection{OtherVersion, fmt.Sprintf("the hello speaks protocol version %d, and %d was agreed", spoken, conn.Protocol())}
	}
	return g, checkNames(g.hello.Name, g.hello.Room)
}

func checkNames(names ...string) *rejection {
	for _, name := range names {
		if name != "" && CheckName(name) != nil {
			return &rejection{BadHello, fmt.Sprintf("the names of players and rooms must be printable text of at most %d bytes, and not blank", wire.MaxName)}
		}
	}
	return nil
}

// place takes a guest to the seat that its secret names, or else to a new one.
func (s *Server[S, I]) place(ctx context.Context, g *guest) *rejection {
	s.mu.Lock()
	r := s.secrets[string(g.hello.Resume)]
	if r != nil {
		r.expected++
	}
	s.mu.Unlock()
	if r != nil {
		// A token is for getting in, and may have expired since; the secret shows that it was good.
		if refused := r.enter(g); refused != errSeatGone {
			return refused
		}
	}

	request := Request{
		Name: g.hello.Name, Room: g.hello.Room, Token: g.hello.Token, Addr: g.session.RemoteAddr(),
		Spectator: slices.Contains(g.hello.Capabilities, wire.Spectator),
	}
	if s.draining.Load() {
		return errDraining
	}
	if refused := s.admit(g.session.Context(), &request); refused != nil {
		return refused
	}
	r, refused := s.reserve(ctx, g, &request)
	if refused != nil {
		return refused
	}
	if refused = r.enter(g); refused != nil {
		s.free(g.claim, g.refund)
	}
	return refused
}

// admit asks the game's hook.
func (s *Server[S, I]) admit(ctx context.Context, request *Request) *rejection {
	if s.config.Admit == nil {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, admitTime)
	defer cancel()
	token, answer := request.Token, make(chan error, 1)
	// A hook that never returns must not keep the server from stopping.
	go func() {
		if crash := guard(func() { answer <- s.config.Admit(limited, request) }); crash != nil {
			s.logPanic(s.log, crash, token)
			answer <- errors.New("the server failed while checking who may join")
		}
	}()
	var err error
	select {
	case err = <-answer:
	case <-ctx.Done():
		err = errors.New("the connection ended while the server was checking who may join")
	}
	if err != nil {
		return &rejection{NotAdmitted, conceal(err.Error(), token)}
	}
	return checkNames(request.Name, request.Room)
}

// conceal takes a token out of text that a hook wrote. A few letters are no secret, and replacing
// them would only garble the text.
func conceal(text, token string) string {
	if len(token) < 4 {
		return text
	}
	return strings.ReplaceAll(text, token, "[token]")
}

// reserve counts a new player against the limits, and returns the room that is to expect them.
func (s *Server[S, I]) reserve(ctx context.Context, g *guest, request *Request) (*room[S, I], *rejection) {
	from, name := origin(g.session.RemoteAddr()), cmp.Or(request.Room, defaultRoom)
	s.mu.Lock()
	defer s.mu.Unlock()
	named := len(s.rooms)
	if s.rooms[defaultRoom] != nil {
		named--
	}
	switch {
	case s.draining.Load():
		return nil, errDraining
	case len(s.secrets) >= s.limits.Players:
		return nil, &rejection{ServerFull, fmt.Sprintf("the server is full, with %d players; try again later", len(s.secrets))}
	case s.seatsFrom[from] >= s.limits.PerAddress:
		return nil, &rejection{AddressFull, fmt.Sprintf("this address has its limit of %d players; close one of them", s.limits.PerAddress)}
	case s.rooms[name] == nil && name != defaultRoom && named+1 >= s.limits.Rooms:
		return nil, &rejection{TooManyRooms, fmt.Sprintf("the server has its limit of %d rooms; join one of them", s.limits.Rooms)}
	}
	st := &seat{secret: rand.Text(), from: from}
	if request.Pass != "" {
		var refused *rejection
		st.pass = idOfPass(request.Pass)
		seated := func(secret string) bool { return s.secrets[secret] != nil }
		if g.refund, refused = s.passes.use(st.pass, passUse{st.secret, request.PassExpires}, g.hello.Resume, seated); refused != nil {
			return nil, refused
		}
	}
	r := s.open(ctx, name)
	r.expected++
	// The number makes a name unique in the log, whatever was asked for.
	s.joined++
	tag := fmt.Sprintf("%s-%d", cmp.Or(request.Name, "player"), s.joined)
	st.Player = netcode.Player{Name: request.Name, Tag: tag, Data: request.Data, Spectator: request.Spectator}
	g.claim, s.secrets[st.secret] = st, r
	s.seatsFrom.add(from, 1)
	return r, nil
}

// free undoes reserve. What becomes of the seat's pass, if anything, is done under the same lock.
func (s *Server[S, I]) free(st *seat, settlePass func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.secrets[st.secret] != nil {
		delete(s.secrets, st.secret)
		s.seatsFrom.add(st.from, -1)
	}
	if settlePass != nil {
		settlePass()
	}
}
