package bench

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

const plainALPN = "plain"

// plain is the baseline: quic-go with its default settings and no game. Like the real server it
// has a ticker for each match.
func (s Server) plain(ctx context.Context, want Rates) (Side, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return Side{}, err
	}
	cert, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		return Side{}, err
	}
	listener, err := quic.ListenAddr("127.0.0.1:0", &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}}, NextProtos: []string{plainALPN},
	}, &quic.Config{EnableDatagrams: true})
	if err != nil {
		return Side{}, err
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var received atomic.Int64
	go func() {
		var match *plainMatch
		for n := 0; ; n++ {
			conn, err := listener.Accept(ctx)
			if err != nil {
				return
			}
			if n%s.PerMatch == 0 {
				match = &plainMatch{}
				go match.tick(ctx, make([]byte, int(math.Round(want.DownBytes))))
			}
			match.add(conn)
			go countDatagrams(conn, &received, new(atomic.Int64))
		}
	}()

	var up float64
	side, err := s.measure(ctx, Order{Addr: listener.Addr().String(), Plain: &want}, func() func() {
		started, before := time.Now(), received.Load()
		return func() { up = float64(received.Load()-before) / time.Since(started).Seconds() / float64(s.Clients) }
	})
	side.Up = up
	return side, err
}

type plainMatch struct {
	mu    sync.Mutex
	conns []*quic.Conn
}

func (m *plainMatch) add(conn *quic.Conn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conns = append(m.conns, conn)
}

func (m *plainMatch) tick(ctx context.Context, datagram []byte) {
	for ticks := time.Tick(time.Second / tickRate); ctx.Err() == nil; <-ticks {
		m.mu.Lock()
		for _, conn := range m.conns {
			_ = conn.SendDatagram(datagram) // the clients' count shows any that failed
		}
		m.mu.Unlock()
	}
}

func countDatagrams(conn *quic.Conn, count, bytes *atomic.Int64) {
	for {
		datagram, err := conn.ReceiveDatagram(context.Background())
		if err != nil {
			return
		}
		count.Add(1)
		bytes.Add(int64(len(datagram)))
	}
}

// plainClient sends datagrams of a fixed size at a fixed rate, from the same frames as a real client.
type plainClient struct {
	conn            *quic.Conn
	datagram        []byte
	every           time.Duration
	due             time.Time
	sent            int
	received, bytes atomic.Int64
}

func dialPlain(ctx context.Context, order *Order, n int) (loadClient, error) {
	conn, err := quic.DialAddr(ctx, order.Addr, &tls.Config{InsecureSkipVerify: true, NextProtos: []string{plainALPN}},
		&quic.Config{EnableDatagrams: true})
	if err != nil {
		return nil, err
	}
	c := &plainClient{
		conn: conn, datagram: make([]byte, int(math.Round(order.Plain.UpBytes))),
		every: time.Duration(float64(time.Second) / order.Plain.Up),
	}
	c.due = time.Now().Add(c.every * time.Duration(n) / time.Duration(order.Clients))
	go countDatagrams(conn, &c.received, &c.bytes)
	return c, nil
}

func (c *plainClient) frame() error {
	if time.Now().Before(c.due) {
		return nil
	}
	c.due, c.sent = c.due.Add(c.every), c.sent+1
	return c.conn.SendDatagram(c.datagram)
}

func (c *plainClient) totals() Rates {
	return Rates{
		Down: float64(c.received.Load()), DownBytes: float64(c.bytes.Load()),
		Up: float64(c.sent), UpBytes: float64(c.sent * len(c.datagram)),
	}
}

func (c *plainClient) close() { _ = c.conn.CloseWithError(0, "") }
