package bench

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

const plainALPN = "plain"

// plain is a baseline: quic-go with its default settings and no game, and if tuned, with the real server's
// socket and its way with acknowledgements. Like the real server it has a ticker for each match.
func (s Server) plain(ctx context.Context, want Rates, tuned bool) (Side, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return Side{}, err
	}
	cert, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		return Side{}, err
	}
	open := openStockSocket
	if tuned {
		open = openTunedSocket
	}
	socket, err := open(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return Side{}, err
	}
	defer socket.Close()
	endpoint := &quic.Transport{Conn: socket}
	defer endpoint.Close()
	listener, err := endpoint.Listen(&tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}}, NextProtos: []string{plainALPN},
	}, &quic.Config{EnableDatagrams: true})
	if err != nil {
		return Side{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var received tally
	go func() {
		var match *plainMatch
		for n := 0; ; n++ {
			conn, err := listener.Accept(ctx)
			if err != nil {
				return
			}
			if n%s.PerMatch == 0 {
				match = &plainMatch{}
				go match.tick(ctx)
			}
			match.add(exchange(conn, want.DownBytes, tuned, &received))
		}
	}()

	var up float64
	side, err := s.measure(ctx, Order{Addr: listener.Addr().String(), Plain: &want, Tuned: tuned}, func() func() {
		started, before := time.Now(), received.datagrams.Load()
		return func() {
			up = float64(received.datagrams.Load()-before) / time.Since(started).Seconds() / float64(s.Clients)
		}
	})
	side.Up = up
	return side, err
}

func openStockSocket(local *net.UDPAddr) (net.PacketConn, error) { return net.ListenUDP("udp", local) }

type plainMatch struct {
	mu    sync.Mutex
	sends []func()
}

func (m *plainMatch) add(send func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sends = append(m.sends, send)
}

func (m *plainMatch) tick(ctx context.Context) {
	for ticks := time.Tick(tickTime); ctx.Err() == nil; <-ticks {
		m.mu.Lock()
		for _, send := range m.sends {
			send()
		}
		m.mu.Unlock()
	}
}

type tally struct{ datagrams, bytes atomic.Int64 }

// exchange counts what a connection receives, and returns what sends one datagram of the given size.
func exchange(conn *quic.Conn, size float64, tuned bool, received *tally) (send func()) {
	datagram := make([]byte, int(math.Round(size)))
	send = func() { _ = conn.SendDatagram(datagram) } // the peer's count shows any that failed
	receive := func() ([]byte, error) { return conn.ReceiveDatagram(context.Background()) }
	if tuned {
		send, receive = tunedDatagrams(conn, datagram)
	}
	go func() {
		for data, err := receive(); err == nil; data, err = receive() {
			received.datagrams.Add(1)
			received.bytes.Add(int64(len(data)))
		}
	}()
	return send
}

// plainClient sends datagrams of a fixed size at a fixed rate, from the same frames as a real client.
type plainClient struct {
	conn     *quic.Conn
	socket   net.PacketConn
	send     func()
	size     float64
	every    time.Duration
	due      time.Time
	sent     float64
	received tally
}

func dialPlain(ctx context.Context, order *Order, n int, socket net.PacketConn) (loadClient, error) {
	server, err := net.ResolveUDPAddr("udp", order.Addr)
	if err != nil {
		return nil, err
	}
	// A transport of its own gives it connection ids, as a real client has.
	conn, err := (&quic.Transport{Conn: socket}).Dial(ctx, server, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{plainALPN}},
		&quic.Config{EnableDatagrams: true})
	if err != nil {
		return nil, err
	}
	c := &plainClient{conn: conn, socket: socket, size: math.Round(order.Plain.UpBytes), every: time.Duration(float64(time.Second) / order.Plain.Up)}
	c.due = time.Now().Add(c.every * time.Duration(n) / time.Duration(order.Clients))
	c.send = exchange(conn, c.size, order.Tuned, &c.received)
	return c, nil
}

func (c *plainClient) frame() error {
	if !time.Now().Before(c.due) {
		c.due, c.sent = c.due.Add(c.every), c.sent+1
		c.send()
	}
	return context.Cause(c.conn.Context())
}

func (c *plainClient) totals() Rates {
	return Rates{Down: float64(c.received.datagrams.Load()), DownBytes: float64(c.received.bytes.Load()), Up: c.sent, UpBytes: c.sent * c.size}
}

func (c *plainClient) close() {
	_ = c.conn.CloseWithError(0, "")
	c.socket.Close()
}
