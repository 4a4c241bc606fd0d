package quicsession

import "github.com/quic-go/quic-go"

// Bare sends one datagram over and over as a session would, with no game above it. It is the baseline of
// `hindsight bench server`. That cannot import this package, so internal/bench/tuned.go links to Bare and
// to [OpenSocket] by name, and must be kept to their signatures.
func Bare(conn *quic.Conn, datagram []byte) (send func(), receive func() ([]byte, error)) {
	c, due := newConnection(conn, func() {}), make(chan struct{}, 1)
	go func() {
		for ended := conn.Context().Done(); ; {
			select {
			case <-due:
				_ = c.SendDatagram(datagram) // the peer's count shows any that failed
				c.Flush(due)
			case <-ended:
				return
			}
		}
	}()
	send = func() {
		select {
		case due <- struct{}{}:
		default:
		}
		c.Interrupt()
	}
	return send, func() ([]byte, error) {
		data, _, err := c.ReceiveDatagram()
		return data, err
	}
}
