package toygame

import (
	"bytes"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

// ScriptLength is how long a [Script] takes to send every kind of packet.
const ScriptLength = 700 * time.Millisecond

// Script is a short match that runs the same way every time. Fuzz targets take their seeds from it,
// and put their own packets in the place of its.
type Script struct {
	*netsim.Match[State, Input]
	Player *netsim.Player[State, Input]
}

// NewScript returns a match whose one player's hello is already on its way.
func NewScript(t testing.TB) Script {
	match, err := netsim.NewMatch(New(3), netcode.ServerConfig{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return Script{match, Script{Match: match}.Add(t)}
}

// Add joins a player who moves, jumps, chats and fires both weapons.
func (s Script) Add(t testing.TB) *netsim.Player[State, Input] {
	p, err := s.Join(netsim.Profile{Delay: 20 * time.Millisecond}, netcode.ClientConfig{Name: "ada", AdaptiveDelay: true})
	if err != nil {
		t.Fatal(err)
	}
	p.FrameTime = 40 * time.Millisecond
	frames := 0
	// Whether a shot or a line can go just now is no part of the script, so errors are dropped.
	p.OnFrame = func(f *netcode.Frame[State]) {
		frames++
		p.Input = Input{X: 1, Y: float64(frames%3 - 1), Yaw: float64(frames), Jump: frames%5 == 0}
		if frames%8 == 0 {
			_, _ = f.ShootWith(Blowpipe, geom.Vec3{Y: 1})
			_ = Chat.Send(p.Client, Line{frames, "héllo"})
		}
		if frames%3 == 0 && len(f.Entities) > 0 {
			_, _ = f.Shoot(f.Entities[0].Position.Sub(f.Muzzle))
		}
	}
	return p
}

// Record returns what the script's player sends after its hello, and what it is sent.
func Record(t testing.TB) (up, down [][]byte) {
	s := NewScript(t)
	s.Player.Up.Tamper, s.Player.Down.Tamper = Keep(&up), Keep(&down)
	s.Run(ScriptLength)
	if stats := s.Server.Stats(); stats.Hits == 0 || stats.Launches == 0 {
		t.Fatalf("the script no longer hits and launches: %+v", stats)
	}
	return up, down
}

// Keep returns a Tamper that adds a copy of each packet to a list.
func Keep(packets *[][]byte) func(time.Duration, []byte) []byte {
	return func(_ time.Duration, packet []byte) []byte {
		*packets = append(*packets, bytes.Clone(packet))
		return packet
	}
}
