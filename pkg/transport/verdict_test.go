//go:build !js

package transport

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// barrage has every player shoot ten times a second, each at moments of their own.
func (l *lab) barrage(d time.Duration) {
	for frame := range int(d / frameTime) {
		l.play(frameTime)
		for n, p := range l.players {
			if (frame+n)%4 == 0 {
				p.shoot()
			}
		}
	}
}

// recording returns a config that keeps the reason of each shot that is logged, by shooter and number.
// Read them once the server has stopped.
func (l *lab) recording() (ServerConfig, map[string]lagcomp.Reason) {
	reasons := map[string]lagcomp.Reason{}
	return ServerConfig{Observer: Observer{Shot: func(_ string, r *netcode.ShotRecord) {
		shot := fmt.Sprint(r.Player.Tag, " ", r.Number)
		if _, twice := reasons[shot]; twice || r.Reason == "" {
			l.Errorf("shot %s has two records, or no reason", shot)
		}
		reasons[shot] = r.Reason
	}}}, reasons
}

// wantOneVerdictEach returns how many of them the client had to make up.
func (l *lab) wantOneVerdictEach(p *player) (lost int) {
	l.Helper()
	answered := map[uint32]bool{}
	for _, v := range p.verdicts {
		if answered[v.Shot] = true; v.Reason == "connection_lost" {
			lost++
		}
	}
	equal(l, "verdicts, shots with one, and numbers used", [3]int{len(p.verdicts), len(answered), len(p.firedAt)}, [3]int{p.shots, p.shots, p.shots})
	return lost
}

func TestEveryShotHasOneVerdictWhenTheServerStops(t *testing.T) {
	for _, protocol := range []int{wire.Version, wire.LatestVersion} {
		t.Run(fmt.Sprint("protocol ", protocol), func(t *testing.T) {
			inLab(t, func(l *lab) {
				config, records := l.recording()
				config.Drain = time.Second
				l.start(config)
				for range 8 {
					l.join(ClientConfig{Conn: l.socketAt("10.0.0.2", profile(l, "reference")), Play: netcode.ClientConfig{Protocol: protocol}})
				}
				l.barrage(3 * time.Second)
				l.cancel()
				l.barrage(3 * time.Second)
				l.stop()
				fired, lost := 0, 0
				for _, p := range l.players {
					l.wantEnd(p.err, Shutdown, "stopping")
					fired, lost = fired+p.shots, lost+l.wantOneVerdictEach(p)
					for _, v := range p.verdicts {
						if reason, logged := records[fmt.Sprint(p.Welcome().Tag, " ", v.Shot)]; logged && reason != v.Reason {
							l.Errorf("the log says %q, and the client was told %+v", reason, v)
						}
					}
				}
				l.Logf("%d shots, %d judged, %d still on their way", fired, len(records), lost)
				equal(l, "some were on their way, and all others were logged", lost > 0 && len(records) == fired-lost, true)
			})
		})
	}
}

func TestShotsOpenAtAReconnectHaveAVerdictAndTheirNumbersAreNotUsedAgain(t *testing.T) {
	inLab(t, func(l *lab) {
		config, records := l.recording()
		l.start(config)
		p := l.join(ClientConfig{Reconnect: true})
		l.barrage(2 * time.Second)
		p.cutOff()
		l.barrage(12 * time.Second)
		p.socket.SetFilter(nil)
		l.barrage(6 * time.Second)
		l.play(time.Second)
		l.stop()
		lost := l.wantOneVerdictEach(p)
		l.Logf("%d shots, %d open at the reconnect", p.shots, lost)
		equal(l, "reconnected, with shots lost and shots since", p.saw(Reconnected) && lost > 0 && len(records) > 40, true)
	})
}

func TestAfterAPanicInJudgingEveryShotThatArrivedHasARecordWithAReason(t *testing.T) {
	for _, hook := range []string{"Hitboxes", "Shot"} {
		t.Run(hook, func(t *testing.T) {
			inLab(t, func(l *lab) {
				broken := ""
				fail := func(name string) {
					if broken == name {
						panic(name)
					}
				}
				l.command = func(*netcode.World[walker], netcode.Player, string) { broken = hook }
				l.alter = func(game *netcode.Game[walker, stride]) {
					game.Start = func(w *netcode.World[walker]) { w.Spawn(walker{geom.Vec3{X: -5}}) }
					game.Shot = func(*netcode.World[walker], *netcode.Shot[walker]) { fail("Shot") }
					game.Hitboxes = func(s *walker, shapes []lagcomp.Shape) []lagcomp.Shape {
						fail("Hitboxes")
						return append(shapes, lagcomp.Sphere("head", s.At, 0.1))
					}
				}
				config, records := l.recording()
				l.start(config)
				for range 4 {
					l.join(ClientConfig{})
				}
				l.play(time.Second)
				l.send(l.players[0], inOrder, note{})
				l.play(200 * ms)
				for _, p := range l.players {
					p.shoot()
				}
				l.play(time.Second)
				l.stop()
				equal(l, "records and panics", [3]int{len(records), l.logged("shot", ""), l.Stats().Panics}, [3]int{4, 4, 1})
				for _, p := range l.players {
					l.wantEnd(p.err, Crashed, "join again")
					l.wantOneVerdictEach(p)
				}
			})
		})
	}
}

func TestAStepThatChangesASpeedIsWarnedOfOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		l.alter = func(game *netcode.Game[walker, stride]) {
			game.Step = func(_ *netcode.World[walker], e *netcode.Entity[walker], _ stride) { e.State.At.X += 0.014 }
		}
		l.start(ServerConfig{})
		l.join(ClientConfig{})
		l.play(20 * time.Second)
		warnings := l.logs.FilterMessage("warning").All()
		equal(l, "warnings", len(warnings), 1)
		detail := fmt.Sprint(warnings[0].ContextMap()["detail"])
		equal(l, detail, strings.Contains(detail, `"at.x"`) && strings.Contains(detail, "-29%") && l.Stats().RoundedField == "at.x", true)
	})
}
