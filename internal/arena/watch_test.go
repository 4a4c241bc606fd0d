package arena

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

func TestAVictimWhoAsksSeesTheKillAndStaysDeadForIt(t *testing.T) {
	for _, asks := range []bool{false, true} {
		m := start(t, Options{}, "reference", 2)
		m.players[1].Input.KillCam = asks
		m.Run(3 * time.Second)
		w, alive, dead := m.Server.World(), 0, 0
		victim := w.Avatar(2)
		m.players[1].OnFrame = func(f *frame) {
			if cam := f.KillCam; cam != nil && cam.Self.Owner == 1 && cam.Get(victim.ID()) != nil {
				if cam.Get(victim.ID()).State.Alive() {
					alive++
				} else {
					dead++
				}
				if f.Self.State.Alive() {
					t.Fatal("it plays on after the respawn")
				}
			}
		}
		hurt(w, victim, MaxHealth, 1, Rifle)
		if m.Run(2500 * time.Millisecond); victim.State.Alive() == asks {
			t.Errorf("asks %v: alive is %v", asks, victim.State.Alive())
		}
		if m.Run(2 * time.Second); !victim.State.Alive() || (alive > 100 && dead > 5) != asks {
			t.Errorf("asks %v: it showed the victim alive in %d frames and dead in %d", asks, alive, dead)
		}
	}
}

func TestASpectatorFollowsWhomTheyAskForWhileThatPlayerStays(t *testing.T) {
	match, _ := netsim.NewMatch(Options{}.Game(), Options{}.Configure(netcode.ServerConfig{MaxSpectators: 1}), 1)
	m, lan := &simulated{Match: match, t: t}, netsim.Profiles()[0]
	spectator, _ := m.Join(lan, netcode.ClientConfig{Spectator: true})
	var follows wire.PlayerID
	spectator.OnFrame = func(f *frame) { follows = f.Viewpoint.Follow }
	expect := func(want wire.PlayerID) {
		t.Helper()
		if m.Run(time.Second); follows != want {
			t.Errorf("it follows %d, want %d", follows, want)
		}
	}
	expect(0)
	m.join("lan")
	expect(2)
	m.join("lan")
	expect(2)
	_ = Follow.Send(spectator, Followed{3})
	_ = Follow.Send(spectator, Followed{99})
	expect(3)
	m.Leave(m.players[1])
	expect(2)
}
