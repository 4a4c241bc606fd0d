package replay_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

// past returns a frame's interpolated entities.
func past[S any](f *netcode.Frame[S]) []netcode.Drawn[S] {
	return slices.DeleteFunc(slices.Clone(f.Entities), func(d netcode.Drawn[S]) bool { return d.Predicted })
}

func TestEveryReportedFrameIsPlayedBackAsItWasDrawn(t *testing.T) {
	for seed, c := range []struct {
		link            string
		skaters, budget int
		radius          float64
		config          netcode.ServerConfig
	}{
		{"awful", 10, 1100, 0, netcode.ServerConfig{}},
		{"awful", 120, 250, 0, netcode.ServerConfig{}},
		{"mobile", 60, 200, 25, netcode.ServerConfig{}},
		{"wifi", 20, 1100, 25, netcode.ServerConfig{TickRate: 60, SnapshotEvery: 3}},
		{"far", 10, 1100, 0, netcode.ServerConfig{}},
	} {
		t.Run(fmt.Sprint(c.link, "/", c.skaters), func(t *testing.T) {
			t.Parallel()
			game := rink(uint64(seed), c.skaters)
			game.ViewRadius = c.radius
			s, drawn := record(t, game, c.config, uint64(seed)), map[time.Duration][]netcode.Drawn[skater]{}
			s.join("reference", 20, nil)
			p := s.join(c.link, 10, func(f *frame, _ uint32) { drawn[f.Time] = past(f) })
			s.Run(time.Second)
			id := p.Welcome().Player
			s.Server.SetSnapshotBudget(id, c.budget)
			s.Run(20 * time.Second)
			r := s.finish()

			player, viewer := assettest.Must(replay.NewPlayer(r, game)), replay.NewViewer(r)
			var frames, shots, coasted, riders int
			for m := range r.Moments(id) {
				got, want, generic := past(player.Show(m)), drawn[m.Drawn], past(viewer.Show(m))
				if len(got) != len(want) || len(generic) != len(want) {
					t.Fatalf("at %v it has %d entities, and %d were drawn", m.Drawn, len(got), len(want))
				}
				for i := range want {
					if generic[i].Position != got[i].Position {
						t.Fatalf("at %v the viewer has %v, and the game %v", m.Drawn, generic[i].Position, got[i].Position)
					}
					// A rider of the predicted raft is where the true raft puts it, to its steps.
					if want[i].State.On != 0 && got[i].Position.Dist(want[i].Position) < 0.001 {
						got[i].Position, got[i].State.Pos = want[i].Position, want[i].State.Pos
						riders++
					}
					if got[i] != want[i] {
						t.Fatalf("at %v:\n  played %+v\n   drawn %+v", m.Drawn, got[i], want[i])
					}
					if want[i].Coasting {
						coasted++
					}
				}
				if frames++; m.Shot != 0 {
					shots++
				}
			}
			if stats := s.Server.Stats(); frames < 300 || shots < 50 || coasted == 0 || riders == 0 || c.budget < 1100 && stats.DeferredEntities == 0 || p.Stats().Loss == 0 {
				t.Errorf("%d frames, %d shots, %d coasting and %d riding; %+v", frames, shots, coasted, riders, stats)
			}
		})
	}
}

func TestAViewerWithoutTheGameHasItsHitboxesAndFields(t *testing.T) {
	s := record(t, rink(1, 6), netcode.ServerConfig{}, 1)
	p := s.join("mobile", 10, nil)
	s.Run(15 * time.Second)
	r := s.finish()
	player, viewer, hits := assettest.Must(replay.NewPlayer(r, s.game)), replay.NewViewer(r), 0
	for shot := range r.Shots() {
		typed, f := player.Show(shot.Moment), viewer.Show(shot.Moment)
		for i, figure := range f.Entities {
			want, got := hitboxes(&typed.Entities[i].State, nil), figure.State.Hitboxes
			if !slices.EqualFunc(got, want, func(a, b lagcomp.Shape) bool {
				return a.Part == b.Part && a.A.Dist(b.A) < 0.002 && a.B.Dist(b.B) < 0.002 && a.Turn.Rotate(vec{X: 1}).Dist(b.Turn.Rotate(vec{X: 1})) < 0.001
			}) {
				t.Fatalf("entity %d has %+v, want %+v", figure.ID, got, want)
			}
		}
		if shot.Outcome == lagcomp.Hit {
			hits++
			ray := lagcomp.Ray{Origin: shot.Origin, Dir: shot.Dir.Unit(), Range: 1000}
			if !slices.ContainsFunc(f.Get(shot.Target).State.Hitboxes, func(s lagcomp.Shape) bool { return s.Distance(ray.At(shot.Distance)) < 0.005 }) {
				t.Errorf("%+v ends on no hitbox", shot)
			}
		}
		self := f.Self.State
		if f.Muzzle.Dist(typed.Muzzle) > 0.002 || !slices.Contains(self.Fields, replay.Field{Name: "debt", Value: -5e9}) || len(self.Fields) != 15 || f.Self.Owner != p.Welcome().Player {
			t.Fatalf("the shooter is %+v", self)
		}
	}
	if hits < 30 {
		t.Errorf("%d hits", hits)
	}
}

func TestPlayingThroughGivesEachEventOnceAtAnySpeed(t *testing.T) {
	s := record(t, rink(1, 3), netcode.ServerConfig{Mesh: slab("ice")}, 1)
	var verdicts []netcode.Verdict
	p := s.join("reference", 10, func(f *frame, _ uint32) { verdicts = append(verdicts, f.Verdicts...) })
	s.Run(10 * time.Second)
	p.OnFrame = func(f *frame) { verdicts = append(verdicts, f.Verdicts...) }
	s.Run(1500 * time.Millisecond)
	r := s.finish()
	for _, viewer := range []wire.PlayerID{0, p.Welcome().Player} {
		for _, speed := range []float64{0.25, 1, 16} {
			player := assettest.Must(replay.NewPlayer(r, s.game))
			player.Viewer, player.Speed = viewer, speed
			var heard []netcode.Verdict
			var effects, messages []int
			var levels, shots int
			for player.Update(0); player.Time() < r.End; {
				f := player.Update(time.Second / 60)
				heard, levels, shots = append(heard, f.Verdicts...), levels+len(f.Notices), shots+len(player.Shots())
				for _, effect := range f.Effects {
					effects = append(effects, int(effect.Debt))
				}
				for _, envelope := range f.Messages {
					tick, _ := news.Open(envelope)
					messages = append(messages, tick)
				}
				if f.Time > 2*time.Second && (len(f.Roster) < 4 || f.Roster[len(f.Roster)-1].State.Name == "" || (f.Self != nil) != (viewer != 0)) {
					t.Fatalf("at %v the roster is %+v", f.Time, f.Roster)
				}
			}
			want := []int{20, 40, 60, 80, 100, 120, 140, 160, 180, 200, 220}
			if !slices.Equal(messages, want) || !slices.Equal(effects[len(effects)-10:], want[1:]) || len(effects) > len(want) || levels != 0 || shots != len(verdicts) ||
				viewer != 0 && !slices.Equal(heard, verdicts) || player.Update(0).Mesh.Hash() != slab("ice").Hash() {
				t.Errorf("viewer %d at %v: messages %v, effects %v, %d of %d verdicts", viewer, speed, messages, effects, len(heard), len(verdicts))
			}
		}
	}
}

func TestTheTruthIsTheServersAndSeekingAnywhereGivesTheSameFrame(t *testing.T) {
	s, truth := record(t, rink(1, 5), netcode.ServerConfig{}, 1), map[time.Duration][]skater{}
	p := s.join("reference", 10, nil)
	for range 200 {
		s.Run(50 * time.Millisecond)
		for e := range s.Server.World().All() {
			truth[s.Now] = append(truth[s.Now], e.State)
		}
	}
	r := s.finish()
	player := assettest.Must(replay.NewPlayer(r, s.game))
	for at, want := range truth {
		player.Seek(at)
		if f := player.Update(0); !slices.EqualFunc(f.Entities, want, func(d netcode.Drawn[skater], s skater) bool {
			d.State.Pos = s.Pos
			return d.State == s && d.Position.Dist(s.Pos) < 1e-9
		}) {
			t.Fatalf("at %v it has %+v, want %+v", at, f.Entities, want)
		}
	}

	player.Seek(5 * time.Second)
	if player.Step(3); player.Time() != 5150*time.Millisecond || player.Update(time.Second).Time != player.Time() {
		t.Errorf("three steps lead to %v", player.Time())
	}
	player.Viewer = p.Welcome().Player
	moments := slices.SortedFunc(r.Moments(player.Viewer), func(a, b replay.Moment) int { return int(a.Time - b.Time) })
	moments = slices.CompactFunc(moments, func(a, b replay.Moment) bool { return a.Time == b.Time })
	player.Show(moments[100])
	player.Step(5)
	if player.Step(-2); player.Update(0).Time != moments[103].Drawn {
		t.Errorf("five frames on and two back is %v, want %v", player.Time(), moments[103].Time)
	}
}
