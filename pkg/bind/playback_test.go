package bind

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/internal/testkit/gallery/gallerytest"
	"github.com/hindsight/hindsight/pkg/bind/internal/reel"
	"github.com/hindsight/hindsight/pkg/bind/replays"
)

func TestARecordingPlaysAsTheFramesOfLivePlay(t *testing.T) {
	file, s := must(gallerytest.Record()), join(t, "lan", 0, nil)
	b := s.game
	if _, err := b.open(file); err == nil || !strings.Contains(err.Error(), "without replays") {
		t.Errorf("a client that did not ask for replays gave %v", err)
	}
	b.Replays = replays.Open[gallery.State, gallery.Input]
	if _, err := b.open(file[1:]); err == nil || failureOf(err).Cause != "unreadable" {
		t.Errorf("what is no recording gave %v", err)
	}
	if cut := read[reel.Recording](s, "recording", must(b.open(file[:len(file)-9])).recording()); len(cut.Damage) != 1 || len(cut.Players) != 2 {
		t.Errorf("a file that is cut short has %+v", cut)
	}

	p := must(b.open(file))
	play := func(from, elapsed time.Duration, c controls) *frameRead {
		t.Helper()
		if err := p.control(flatten(b.controls, c)); err != nil {
			t.Fatal(err)
		}
		if err := p.seek(flatten(b.duration, from)); err != nil {
			t.Fatal(err)
		}
		must(p.update(flatten(b.duration, time.Duration(0))))
		return read[frameRead](s, "frame", must(p.update(flatten(b.duration, elapsed))))
	}
	triangles := func() int {
		t.Helper()
		l := read[levelData](s, "level", p.levelData())
		if len(l.Walls) != 1 || l.Walls[0].Part != "post" {
			t.Errorf("the walls are %+v", l.Walls)
		}
		return len(read[mesh](s, "mesh", must(p.mesh(int(l.Mesh)))).Positions) / 9
	}

	truth := play(3500*time.Millisecond, time.Second, controls{Speed: 2})
	if at := *read[float64](s, "duration", p.place()); at != 5500 || truth.Scene.Self != -1 || len(truth.Verdicts) != 0 || len(truth.Messages) != 1 || len(truth.Roster) != 3 {
		t.Errorf("at %v ms the truth is %+v", at, truth)
	}
	seen := play(3500*time.Millisecond, time.Second, controls{Speed: 2, Viewer: 1, Hitboxes: true})
	self := seen.Scene.Entities[seen.Scene.Self]
	if self.State.Name != "ada" || len(self.Hitboxes) != 8 || len(seen.Verdicts) < 10 || seen.Verdicts[0].Part != "head" || len(seen.Effects) < 10 {
		t.Errorf("the player saw %+v", seen)
	}
	// The runner goes at 6 m/s, and was drawn more than the render delay of 100 ms ago.
	if behind := aimAtRunner(truth).Dir.Sub(aimAtRunner(seen).Dir.Add(seen.Muzzle)).Len(); behind < 0.6 || behind > 2 {
		t.Errorf("on the player's screen the runner is %.2f m behind", behind)
	}
	if early := triangles(); early != 128 || play(time.Hour, 0, controls{}).LevelNumber != seen.LevelNumber+1 || triangles() != 200 {
		t.Errorf("the level went from %d triangles to %d", early, triangles())
	}
	if err := p.control(flatten(b.controls, controls{Viewer: 3})); err == nil || failureOf(err).Cause != "invalid" {
		t.Errorf("a viewer who was never there gave %v", err)
	}
}

func TestAClientWithoutReplaysDoesNotImportThem(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", ".")
	list.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	imports := string(must(list.Output()))
	if strings.Contains(imports, "/pkg/replay\n") || strings.Contains(imports, "/zstd\n") || !strings.Contains(imports, "/pkg/netcode\n") {
		t.Errorf("package bind imports:\n%s", imports)
	}
}
