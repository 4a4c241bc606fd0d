package bench

import (
	"fmt"
	"hash/crc32"
	"io"
	"sync"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// A tape is a tapeHeader and then each of its ticks, in gob.
type tapeHeader struct {
	Level                       Level
	Players, Settling, Measured int
}

type tapeTick struct {
	Arrivals []arrival
	Sent     uint32 // the checksum of what the server then sent
}

// arrival is a packet that reached the server. One from player 0 is a hello.
type arrival struct {
	At   time.Duration
	From wire.PlayerID
	Data []byte
}

// roomServer does for a match what a room of package transport does, with no connections.
type roomServer struct {
	*netcode.Server[arena.State, arena.Input]
	log *eventlog.Log
}

func newRoomServer(level Level, players int) (roomServer, error) {
	server, err := netcode.NewServer(rules.Game(), level.config(players))
	if err != nil {
		return roomServer{}, err
	}
	server.ReplayWith(rules.Game())
	server.SpreadWith(atOnce)
	return roomServer{server, eventlog.New(io.Discard)}, nil
}

func atOnce(jobs []func()) {
	var others sync.WaitGroup
	for _, job := range jobs[1:] {
		others.Go(job)
	}
	jobs[0]()
	others.Wait()
}

func (s roomServer) tick(arrivals []arrival) ([]netcode.Packet, error) {
	for _, in := range arrivals {
		if err := s.take(in); err != nil {
			return nil, err
		}
	}
	s.Advance(s.Next())
	shots := s.Shots()
	for i := range shots {
		eventlog.Shot(s.log.Logger, &shots[i])
	}
	return s.Packets(), nil
}

func (s roomServer) take(in arrival) error {
	if in.From != 0 {
		return s.Receive(in.At, in.From, in.Data)
	}
	var hello wire.Hello
	if err := new(wire.Decoder).Hello(in.Data, &hello); err != nil {
		return err
	}
	_, err := s.Join(in.At, hello, netcode.Player{})
	return err
}

var errDiverged = fmt.Errorf("%w: the server alone did not send what it sent to the real clients", errVoid)

// checksum leaves out the order of the packets, as separate connections do.
func checksum(packets []netcode.Packet) (sum uint32) {
	for _, packet := range packets {
		sum += crc32.Update(uint32(packet.To), crc32.IEEETable, packet.Data)
	}
	return sum
}
