package quicsession

import (
	"bytes"
	"net"
	"sync"
	"testing"
	"time"
)

func TestBatchedWritesAllArriveAroundOneThatIsRefused(t *testing.T) {
	for _, c := range []struct{ listen, to string }{{"127.0.0.1:0", "127.0.0.1"}, {":0", "127.0.0.1"}, {":0", "::1"}} {
		receiver, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(c.to)})
		if err != nil {
			t.Logf("no %s here: %v", c.to, err)
			continue
		}
		defer receiver.Close()
		local, _ := net.ResolveUDPAddr("udp", c.listen)
		socket, err := OpenSocket(local)
		if err != nil {
			t.Fatal(err)
		}
		const count = 2*writeBatch + 5
		size := func(n int) int { return 1 + n%17/16*packetSize + n }
		var writers sync.WaitGroup
		for n := range count {
			writers.Go(func() {
				write := socket.(*batchedSocket).WriteMsgUDP
				_, _, _ = write([]byte{0xff}, nil, &net.UDPAddr{IP: net.ParseIP(c.to)}) // port 0 is refused
				if _, _, err := write(bytes.Repeat([]byte{byte(n)}, size(n)), nil, receiver.LocalAddr().(*net.UDPAddr)); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		defer socket.Close()

		seen, packet := map[byte]bool{}, make([]byte, 2*packetSize)
		_ = receiver.SetReadDeadline(time.Now().Add(10 * time.Second))
		for len(seen) < count {
			n, err := receiver.Read(packet)
			if err != nil || seen[packet[0]] || !bytes.Equal(packet[:n], bytes.Repeat(packet[:1], size(int(packet[0])))) {
				t.Fatalf("%v: after %d packets came one of %d bytes, %v", c, len(seen), n, err)
			}
			seen[packet[0]] = true
		}
	}
}
