package game

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/examples/web/art"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

func TestAMarksmanNeverMissesAndNobodyLeavesTheYard(t *testing.T) {
	m := must(netsim.NewMatch(New(), netcode.ServerConfig{Mesh: must(level.Load(art.Level(), "yard.glb"))}, 1))
	p := must(m.Join(must(netsim.ProfileNamed("mobile")), netcode.ClientConfig{}))
	bot := NewMarksman(1, p)
	p.OnFrame = func(f *netcode.Frame[State]) { p.Input = bot(f).Input }
	m.Run(30 * time.Second)
	if s := m.Server.Stats(); s.Hits < 50 || s.Misses > 0 || s.Refusals > s.Hits/10 || s.ClampedField != "" || p.Stats().Loss == 0 {
		t.Errorf("got %+v", s)
	}
	for e := range m.Server.World().All() {
		if at := e.State.Pos; max(at.X, -at.X, at.Y, -at.Y) > 16 || at.Z < 0 {
			t.Errorf("%d is at %v", e.ID(), at)
		}
	}
}
