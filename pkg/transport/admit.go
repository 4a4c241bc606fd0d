package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Request is a newcomer's wish to join. Name, Room and Token are the client's own word.
type Request struct {
	Name, Room, Token string // each may be empty
	Addr              net.Addr
	// Data is for [ServerConfig.Admit] to set, and becomes the [netcode.Player]'s.
	Data string
}

// admitTime is well within how long a client waits for its welcome.
const admitTime = 5 * time.Second

var errDraining = &rejection{Draining, "the server is stopping; join another, or try again later"}

// beginHandshake is called for a connection's first packet.
func (s *Server[S, I]) beginHandshake(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	t, refused := s.gate.enter(ctx, client.RemoteAddr)
	if refused != nil {
		s.rejected(client.RemoteAddr, refused)
		return nil, refused
	}
	context.AfterFunc(ctx, func() {
		if err := context.Cause(ctx); !t.claimed.Swap(true) && !errors.Is(err, quic.ErrTransportClosed) {
			s.rejected(client.RemoteAddr, handshakeFailed(err))
		}
	})
	return context.WithValue(ctx, ticketKey{}, t), nil
}

func handshakeFailed(err error) *rejection {
	return &rejection{HandshakeFailed, "the handshake failed: " + err.Error()}
}

// serve sees one connection through, from its hello to its end.
func (s *Server[S, I]) serve(ctx context.Context, conn *quic.Conn) {
	t := conn.Context().Value(ticketKey{}).(*ticket)
	if t.claimed.Swap(true) {
		return // it has ended, and been logged
	}
	spare := context.AfterFunc(ctx, func() { closeConn(conn, Shutdown, stopping) })
	g, refused := s.greet(conn, t.deadline)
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
		closeConn(conn, Rejected, refused.told())
		spare()
		return
	}
	spare() // the room says goodbye from here on
	t.release()
	g.start()
	g.workers.Wait()
}

// greet reads the hello. It returns a guest as soon as there is a stream to answer on.
func (s *Server[S, I]) greet(conn *quic.Conn, deadline time.Time) (*guest, *rejection) {
	ctx, cancel := context.WithDeadline(conn.Context(), deadline)
	defer cancel()
	missing := func(err error) *rejection {
		if time.Now().Before(deadline) {
			return handshakeFailed(fmt.Errorf("it ended before the hello: %w", cmp.Or(context.Cause(conn.Context()), err)))
		}
		return &rejection{NoHello, fmt.Sprintf("no hello came within %v", s.limits.HandshakeTimeout)}
	}
	control, err := conn.AcceptStream(ctx)
	if err != nil {
		return nil, missing(err)
	}
	g := newGuest(newPeer(conn, control, newThrottle(s.limits)))
	_ = control.SetReadDeadline(deadline)
	packet, err := g.readFrame()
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
	return g, checkNames(g.hello.Name, g.hello.Room)
}

func checkNames(names ...string) *rejection {
	for _, name := range names {
		if len(name) > wire.MaxName || printable(name) != name {
			return &rejection{BadHello, fmt.Sprintf("the names of players and rooms must be printable text of at most %d bytes", wire.MaxName)}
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

	request := Request{Name: g.hello.Name, Room: g.hello.Room, Token: g.hello.Token, Addr: g.conn.RemoteAddr()}
	if s.draining.Load() {
		return errDraining
	}
	if refused := s.admit(g.conn.Context(), &request); refused != nil {
		return refused
	}
	r, refused := s.reserve(ctx, g, &request)
	if refused != nil {
		return refused
	}
	if refused = r.enter(g); refused != nil {
		s.free(g.claim)
	}
	return refused
}

// admit asks the game's hook.
func (s *Server[S, I]) admit(ctx context.Context, request *Request) *rejection {
	if s.config.Admit == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, admitTime)
	defer cancel()
	token := request.Token
	var err error
	if crash := guard(func() { err = s.config.Admit(ctx, request) }); crash != nil {
		s.logPanic(s.log, crash, token)
		err = errors.New("the server failed while checking who may join")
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
	from, name := origin(g.conn.RemoteAddr()), cmp.Or(request.Room, defaultRoom)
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
	r := s.open(ctx, name)
	r.expected++
	// The number makes a name unique in the log, whatever was asked for.
	s.joined++
	tag := fmt.Sprintf("%s-%d", cmp.Or(request.Name, "player"), s.joined)
	g.claim = &seat{Player: netcode.Player{Name: request.Name, Tag: tag, Data: request.Data}, secret: rand.Text(), from: from}
	s.secrets[g.claim.secret] = r
	s.seatsFrom.add(from, 1)
	return r, nil
}

// free undoes reserve.
func (s *Server[S, I]) free(st *seat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.secrets[st.secret] != nil {
		delete(s.secrets, st.secret)
		s.seatsFrom.add(st.from, -1)
	}
}
