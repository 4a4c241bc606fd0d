package playback

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/browsertest"
	"github.com/hindsight/hindsight/pkg/internal/assettest"
)

const patience = 30 * time.Second

type viewerTab struct{ *browsertest.Tab }

func (v viewerTab) do(statement string) {
	browsertest.Eval[bool](v.Tab, "(($) => {"+statement+"; return true})((s) => document.querySelector(s))")
}

func (v viewerTab) choose(selector, value string) {
	v.do(fmt.Sprintf(`$(%q).value = %q; for (const e of ["input", "change"]) $(%[1]q).dispatchEvent(new Event(e))`, selector, value))
}

// shows waits for an element to be visible, with some text.
func (v viewerTab) shows(selector, text string) {
	v.Await(fmt.Sprintf(`[document.querySelector(%q)].some((e) => e?.checkVisibility() && e.textContent.includes(%q))`, selector, text), patience)
}

func (v viewerTab) reload() {
	link := browsertest.Eval[string](v.Tab, "location.href")
	v.Open("about:blank")
	v.Open(link)
}

// tintAtMiddle is how far from grey the painted pixel there is: a level is nearly so, and a player is not.
func (v viewerTab) tintAtMiddle(pane string) int {
	return browsertest.Eval[int](v.Tab, fmt.Sprintf(`((pane, pen) => {
		const [x, y] = [pane.offsetLeft + pane.offsetWidth / 2, pane.offsetTop + pane.offsetHeight / 2];
		pen.drawImage(document.querySelector("#world"), -x * devicePixelRatio, -y * devicePixelRatio);
		const colour = pen.getImageData(0, 0, 1, 1).data.slice(0, 3);
		return Math.max(...colour) - Math.min(...colour);
	})(document.querySelector(%q), new OffscreenCanvas(1, 1).getContext("2d"))`, pane))
}

func TestThePageInABrowser(t *testing.T) {
	path, _ := recordMatch(t)
	server := httptest.NewServer(newHandler(assettest.Must(openShelf(filepath.Dir(path))), true))
	defer server.Close()
	browsertest.Each(t, func(t *testing.T, tab *browsertest.Tab) {
		paints := strings.HasSuffix(t.Name(), "chromium") // headless Firefox may have no WebGL
		open := func(t *testing.T, hash string) viewerTab {
			v := viewerTab{tab.In(t)}
			v.Open("about:blank")
			v.Open(server.URL + "/" + hash)
			return v
		}

		t.Run("it seeks, steps and plays, and a moment survives a reload and Back", func(t *testing.T) {
			v := open(t, "")
			v.shows("#about", "ring · 2 players")
			v.choose("#seek", "3000")
			v.shows("#clock", "0:03.000")
			v.choose("#seek", "5000")
			v.do(`$("#on").click()`)
			v.shows("#clock", "0:05.050")
			v.Await(`location.hash.includes("t=5050")`, patience)
			v.do("history.back()")
			v.shows("#clock", "0:03.000")
			v.reload()
			v.shows("#clock", "0:03.000")
			v.choose("#speed", "16")
			v.do(`$("#play").click()`)
			v.shows("#clock", "0:08.000")
			v.shows("#play", "Play")
		})

		t.Run("it follows a player, in the truth and on their screen", func(t *testing.T) {
			v := open(t, "#t=4000")
			v.shows("#clock", "0:04.000")
			before := v.tintAtMiddle("#pane-match")
			v.choose("#player", bob)
			v.shows(`#cameras [aria-pressed="true"]`, "Follow")
			if after := v.tintAtMiddle("#pane-match"); paints && (before > 60 || after < 60) {
				t.Errorf("the middle of the picture had a tint of %d, and then of %d", before, after)
			}
			v.do(`$('[value="screen"]').click(); $('[value="eye"]').click()`)
			v.reload()
			v.shows("#pane-match", bob+"'s screen")
			v.shows("#pane-match", "ms behind the truth")
			v.shows(`#cameras [aria-pressed="true"]`, "Eye")
			v.do(`$("#state").open = true`)
			v.shows("#fields", "pos.x")
		})

		t.Run("a shot's link shows it from three sides", func(t *testing.T) {
			v := open(t, "#file=match.hsreplay&shooter=ann-1&shot=5")
			v.shows("#story", "ann-1's shot 5 hit "+bob+" in the chest")
			v.shows("#pane-victim", "The victim's screen: "+bob)
			v.shows("#pane-truth", "It has moved 1.")
			v.shows("#list [aria-current]", "#5")
			if tint := v.tintAtMiddle("#pane-shooter"); paints && tint < 60 {
				t.Errorf("bob is not under ann's crosshair, which has a tint of %d", tint)
			}
			v.do(`$("#next").click()`)
			v.shows("#story", "shot 6 hit")
			v.do(`$("#close").click()`)
			v.shows("#pane-match", "The truth")
			v.do("history.back()")
			v.shows("#story", "shot 6 hit")
			v.choose("#only", "miss")
			v.shows("#count", "0 found")
		})

		t.Run("Back is not undone by a save that falls due with it", func(t *testing.T) {
			v := open(t, "#file=match.hsreplay&t=1000")
			v.shows("#clock", "0:01.000")
			v.choose("#seek", "3000")
			v.do(`window.setTimeout = (save) => { addEventListener("popstate", save); return 1 }; $("#on").click()`)
			v.shows("#clock", "0:03.050")
			v.do("history.back()")
			v.shows("#clock", "0:01.000")
			v.do(`location.hash = "file=match.hsreplay&t=2000"`)
			v.shows("#clock", "0:02.000")
		})

		t.Run("a link to what is not there says so", func(t *testing.T) {
			open(t, "#shooter=ann-1&shot=999").shows("#notice", "Shot 999 of ann-1 is not in this file")
			open(t, "#file=gone.hsreplay").shows("#notice", "gone.hsreplay: there is no such recording")
		})
	})
}
