package playback

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/internal/assettest"
)

func printed(t *testing.T, c Command) (out, notes string) {
	t.Helper()
	var stdout, stderr strings.Builder
	if err := c.print(&stdout, &stderr); err != nil {
		t.Fatal(err)
	}
	return stdout.String(), stderr.String()
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func TestTheSummaryCountsAndKeepsNamesAsText(t *testing.T) {
	path, shots := recordMatch(t)
	text, _ := printed(t, Command{File: path})
	for _, want := range []string{`<b>\x1b[2Jroom`, "160 ticks at 20 Hz", "ring", fmt.Sprintf("%d: %[1]d hit, 0 missed", len(shots)), bob} {
		if !strings.Contains(text, want) || strings.Contains(text, "\x1b") {
			t.Errorf("no %q, or an escape, in\n%s", want, text)
		}
	}
	text, _ = printed(t, Command{File: path, JSON: true})
	type counts struct{ Ticks, Players, Shots int }
	if got := decode[counts](t, text); got != (counts{160, 2, len(shots)}) || len(shots) < 10 {
		t.Errorf("got %+v, with %d fired", got, len(shots))
	}
}

func TestFramesAreAsDrawnInOrderAndEachOnce(t *testing.T) {
	path, shots := recordMatch(t)
	text, _ := printed(t, Command{File: path, Frames: new(ann)})
	last := -1.0
	for line := range strings.Lines(text) {
		frame := decode[frameLine](t, line)
		if frame.View <= last {
			t.Errorf("%v comes after %v", frame.View, last)
		}
		if last = frame.View; frame.Shot == 0 {
			continue
		}
		want := shots[frame.Shot]
		delete(shots, frame.Shot)
		if math.Abs(frame.View-millis(want.view)) > 0.01 || !slices.Contains(frame.Entities, entityLine{ID: want.target, Pos: position(want.pos)}) {
			t.Errorf("the client drew %+v, and the frame is %s", want, line)
		}
	}
	if lines := strings.Count(text, "\n"); len(shots) > 0 || lines < 100 {
		t.Errorf("%d frames, without the shots %v", lines, shots)
	}
}

func TestADamagedFileGivesTheRestAndNamesThePlace(t *testing.T) {
	path, _ := recordMatch(t)
	data := assettest.Must(os.ReadFile(path))
	data[len(data)*6/10] ^= 1
	save(t, path, data[:len(data)-5])
	for _, c := range []Command{{File: path}, {File: path, JSON: true}, {File: path, Frames: new(ann)}} {
		out, notes := printed(t, c)
		if c.Frames == nil && !c.JSON {
			notes = out
		}
		if strings.Count(notes, "Left out: at byte ") != 2 || !strings.Contains(notes, "ends in the middle") || len(out) < 300 {
			t.Errorf("%+v says %q, and gives\n%s", c, notes, out)
		}
	}
}

func TestAWrongFileOrPlayerIsAFaultOfUsage(t *testing.T) {
	path, _ := recordMatch(t)
	log := filepath.Join(t.TempDir(), "server.log")
	save(t, log, []byte(`{"msg":"listening"}`))
	for want, c := range map[string]Command{
		"not a Hindsight recording": {File: log},
		"server.log: it is not":     {File: log, View: true},
		"is a folder":               {File: filepath.Dir(path)},
		"has no recording":          {File: filepath.Dir(log), View: true},
		"which has ann-1, <i>bob":   {File: path, Frames: new("ann")},
		"does not go with":          {File: path, View: true, JSON: true},
		"--view-addr":               {File: path, View: true, ViewAddr: "4480"},
	} {
		if err := c.Run(t.Context()); !cli.IsUsage(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func get(handler http.Handler, url string) (status int, body string) {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, url, nil))
	return w.Code, string(assettest.Must(io.ReadAll(w.Body)))
}

func TestThePageIsServedOnlyWhatWasNamed(t *testing.T) {
	path, _ := recordMatch(t)
	dir := filepath.Join(filepath.Dir(path), "shown")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.hsreplay", "b.hsreplay", "c.txt"} {
		save(t, filepath.Join(dir, name), assettest.Must(os.ReadFile(path)))
	}
	folder, file := newHandler(assettest.Must(openShelf(dir)), true), newHandler(assettest.Must(openShelf(filepath.Join(dir, "a.hsreplay"))), true)
	for url, want := range map[string][2]int{
		"http://localhost/":                                                    {200, 200},
		"http://[::1]:1/api/summary?file=a.hsreplay":                           {200, 200},
		"http://localhost/api/summary?file=b.hsreplay":                         {200, 404},
		"http://localhost/api/summary?file=c.txt":                              {404, 404},
		"http://localhost/api/summary?file=../match.hsreplay":                  {404, 404},
		"http://localhost/api/scene?file=a.hsreplay&t=NaN":                     {400, 400},
		"http://localhost/api/scene?file=a.hsreplay&step=65":                   {400, 400},
		"http://localhost/api/scene?file=a.hsreplay&t=-1e12&screen=9&step=-64": {200, 200},
		"http://localhost/api/shot?file=a.hsreplay&decided=1e12":               {404, 404},
		"http://other.test/api/files":                                          {403, 403},
	} {
		for i, handler := range []http.Handler{folder, file} {
			if status, body := get(handler, url); status != want[i] {
				t.Errorf("%s: got %d %.80s, want %d", url, status, body, want[i])
			}
		}
	}
}

func TestAFileThatHasGrownIsReadAgainOnReload(t *testing.T) {
	path, _ := recordMatch(t)
	data := assettest.Must(os.ReadFile(path))
	save(t, path, bytes.Clone(data[:len(data)-5]))
	handler := newHandler(assettest.Must(openShelf(path)), true)
	save(t, path, data)
	if _, body := get(handler, "http://localhost/api/summary?file=match.hsreplay"); decode[summary](t, body).Ticks != 160 {
		t.Errorf("got %s", body)
	}
}

func TestAShotIsShownFromThreeSides(t *testing.T) {
	path, shots := recordMatch(t)
	m := assettest.Must(openMatch(path))
	defer m.file.Close()
	for _, mark := range m.marks[2:] {
		shot, _ := m.shot(mark)
		e, want := m.evidence(&shot), shots[mark.number]
		if e.Victims == nil || m.summary.Roster[1].ID != e.Victim || e.Covered {
			t.Fatalf("%+v", e)
		}
		at := func(s *scene, isTarget bool) point {
			return s.Figures[slices.IndexFunc(s.Figures, func(f figure) bool { return f.ID == want.target == isTarget })].Pos
		}
		// Each has their own avatar as the truth does, and the other behind it.
		if at(&e.Shooters, true) != position(want.pos) || at(&e.Shooters, true) == at(&e.Truth, true) || at(&e.Shooters, false) != at(&e.Truth, false) ||
			at(e.Victims, true) != at(&e.Truth, true) || at(e.Victims, false) == at(&e.Truth, false) {
			t.Errorf("ann drew %v; %+v\n%+v", want, e, e.Victims)
		}
	}
}
