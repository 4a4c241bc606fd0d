package virtualnet

import (
	"net"
	"sync"
)

// Streams is a [net.Listener] for connections that stand in for TCP. They cross the links of a pair of
// sockets, and their send buffers never fill. The links must neither lose nor reorder, and need a bandwidth:
// a socket drops what comes in a large enough burst.
type Streams struct {
	dialled chan net.Conn
	closed  chan struct{}
	close   func()
}

// NewStreams returns a listener that nobody has dialled.
func NewStreams() *Streams {
	closed := make(chan struct{})
	return &Streams{make(chan net.Conn, 16), closed, sync.OnceFunc(func() { close(closed) })}
}

// Dial returns the client's end of a connection, which takes both sockets for its own.
func (s *Streams) Dial(client, server *Socket) net.Conn {
	s.dialled <- newStream(server, client.LocalAddr())
	return newStream(client, server.LocalAddr())
}

// Accept returns the server's end of the next connection.
func (s *Streams) Accept() (net.Conn, error) {
	select {
	case conn := <-s.dialled:
		return conn, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

// Close leaves the connections open.
func (s *Streams) Close() error {
	s.close()
	return nil
}

// Addr means nothing.
func (s *Streams) Addr() net.Addr { return &net.TCPAddr{} }

type stream struct {
	net.Conn
	peer net.Addr
}

func (s stream) RemoteAddr() net.Addr { return s.peer }

// newStream sends an empty packet for the end of the stream.
func newStream(socket *Socket, peer net.Addr) net.Conn {
	const segment = 1200
	own, far := net.Pipe()
	go func() {
		defer socket.Close()
		for data, err := make([]byte, segment), error(nil); err == nil; {
			var n int
			n, err = far.Read(data)
			_, _ = socket.WriteTo(data[:n], peer)
		}
	}()
	go func() {
		defer far.Close()
		for data := make([]byte, segment); ; {
			n, _, _ := socket.ReadFrom(data)
			if n == 0 {
				return
			}
			_, _ = far.Write(data[:n])
		}
	}()
	return stream{own, peer}
}
