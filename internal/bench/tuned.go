package bench

import (
	"net"
	_ "unsafe" // for go:linkname

	"github.com/quic-go/quic-go"
)

// The tuned baseline must run the very code that the server does. That is private to package transport,
// and a benchmark is no reason to make it public for good.

//go:linkname openTunedSocket github.com/hindsight/hindsight/pkg/transport/internal/quicsession.OpenSocket
func openTunedSocket(local *net.UDPAddr) (net.PacketConn, error)

//go:linkname tunedDatagrams github.com/hindsight/hindsight/pkg/transport/internal/quicsession.Bare
func tunedDatagrams(conn *quic.Conn, datagram []byte) (send func(), receive func() ([]byte, error))
