package report

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hindsight/hindsight/internal/testkit/browsertest"
)

type tab struct {
	t   *testing.T
	ctx context.Context
}

func (b tab) open(log string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	must(b.t, os.WriteFile(path, []byte(written(b.t, summarise(b.t, &Summary{ListShots: true, Viewer: "http://" + ViewerAddr + "/"}, log).WriteHTML)), 0o600))
	b.do(chromedp.Navigate("file://" + filepath.ToSlash(path)))
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) want(expression string, parts ...string) {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	wantAll(b.t, text, parts...)
}

// wantSoon runs a statement and waits for the page that it leads to.
func (b tab) wantSoon(statement, expression, want string) {
	b.t.Helper()
	b.want(`(setTimeout(() => {` + statement + `}), "")`)
	var got string
	for start := time.Now(); got != want; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			b.t.Fatalf("after %s: got %q, want %q", statement, got, want)
		}
		got, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")) // it fails while a page loads
	}
}

// find searches, and expects just these shots.
func (b tab) find(query string, names ...string) {
	b.t.Helper()
	b.want(fmt.Sprintf(`(search.value = %q, search.dispatchEvent(new Event("input")), "<" + [...list.querySelectorAll(".name")].map((n) => n.title) + ">")`, query),
		"<"+strings.Join(names, ",")+">")
}

func (b tab) wantCount(selector string, count int) {
	b.t.Helper()
	b.want(fmt.Sprintf(`%q + document.querySelectorAll(%[1]q).length + "."`, selector), fmt.Sprint(selector, count, "."))
}

const box = `((selector) => document.querySelector(selector).getBBox())`

func TestThePageInABrowser(t *testing.T) {
	ctx := browsertest.Start(t)

	t.Run("a recorded shot links to the file that its room was being written to", func(t *testing.T) {
		b := tab{t, ctx}
		fired := func(n int) string {
			return fmt.Sprintf(`{"msg":"shot","room":"main","shooter":"a&b=#-1","shot":%d,"verdict":"miss","reason":"wide"}`+"\n", n)
		}
		told := func(msg, room, file string) string {
			return fmt.Sprintf(`{"msg":%q,"room":%q,"file":%q}`+"\n", msg, room, file)
		}
		b.open(told("recording", "main", "/srv/one.hsreplay") + told("recording", "side", "other.hsreplay") + fired(1) +
			told("recording", "main", `C:\srv\two.hsreplay`) + fired(2) + told("recording_failed", "main", "") + fired(3) +
			told("recording", "main", "three.hsreplay") + told("room_opened", "main", "") + fired(4))
		const link = `(list.querySelectorAll("button")[%d].click(), byId("replay").hidden ? "no link" : byId("replay-link").href)`
		for row, want := range []string{
			"http://127.0.0.1:4480/#file=one.hsreplay&shooter=a%26b%3D%23-1&shot=1", "#file=two.hsreplay&", "no link", "no link",
		} {
			b.want(fmt.Sprintf(link, row), want)
		}
	})

	t.Run("choosing a shot draws it and says why", func(t *testing.T) {
		b := tab{t, ctx}
		b.open(serverLog + shotLine("wide-3", 2, judged(miss, "blocked", 120, miss, miss)+`,"cover":["door",4,-1,0,5,1,3]`))
		b.do(chromedp.Click(chromedp.CSS("#list button:nth-child(5)")))
		b.want(`why.innerText`, "Passed 0.50 m wide of runner as drawn 120 ms earlier.")
		// The shot runs along +x and the target has since moved along +y, which is to the shooter's left.
		b.want(box+`("#eye .present").x < `+box+`("#eye .judged").x`, "true")
		b.want(box+`("#above .present").y < `+box+`("#above .judged").y`, "true")
		b.want(box+`("#above .wall").width > 0`, "true")
		b.want(`document.querySelector("#eye .judged").isPointInFill(`+box+`("#eye .spot"))`, "true")

		b.do(chromedp.KeyEvent(kb.ArrowDown))
		b.want(`why.innerText`, "Stopped by cover")
		b.want(`document.querySelector("#eye .cover").isPointInFill(`+box+`("#eye .spot"))`, "true")

		b.do(chromedp.SendKeys(chromedp.CSS("#search"), "perfect-9 #2"))
		b.want(`document.body.innerText`, "1 of 6 listed shots", "the limit is 500 ms", "Raise --max-rewind", "150 to 200 ms")
	})

	t.Run("names stay text and broken geometry is left undrawn", func(t *testing.T) {
		b := tab{t, ctx}
		name := `</script><img src=x>\u001b\u202e<!--script-->`
		b.open(shotLine(name, 1, strings.Replace(judged(hit, name, 100, miss, miss), "runner", name, 1)+
			`,"hitboxes":[7,["head","NaN",0,0,1],["head",1]],"cover":{},"dir":[0,0,1],"rays":[1,[2]],"level_hash":"x","hits":[{"point":"x"},{"target_name":"`+name+`"}]`) +
			`{"msg":"level_patch","level_hash":"x","low":[0,0,0],"size_m":8,"points":[0,0,0,"a"],"faces":[0,0,0,-1,9,0.5,1]}`)
		b.want(`why.innerText`, "Struck the target and "+name)
		b.want(`shooters.textContent`, name)
		b.want(`document.querySelectorAll("img, .judged").length === 0`, "true")
	})

	t.Run("it says what the list leaves out", func(t *testing.T) {
		b := tab{t, ctx}
		b.open(crowdedLog())
		b.want(`document.body.innerText`, "The list leaves out", "of 600 hit (struck)")
	})

	t.Run("a client's log or an empty one still makes a page", func(t *testing.T) {
		b := tab{t, ctx}
		b.open(clientLog)
		b.want(`document.body.innerText`, "3 of 3 listed shots", "needs the server's log")
		b.open("")
		b.want(`why.innerText`, "These logs have no shots.")
	})
}

func TestThePagesAddressHoldsItsShotAndFilters(t *testing.T) {
	b := tab{t, browsertest.Start(t)}
	const state = `[byId("chosen-title").innerText, list.querySelector("[aria-current] .name")?.title, list.children.length, search.value, byId("by-verdict").value].join("|")`
	const chosen = "perfect-10 #2|perfect-10 #2|2|perfect-10|Hits"
	b.open(serverLog)
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "perfect-10"))
	b.want(`(byId("by-verdict").selectedIndex = 1, byId("by-verdict").dispatchEvent(new Event("change")))`)
	b.do(chromedp.Click(chromedp.CSS("#list button:nth-child(2)")))
	b.want(state, chosen)
	b.wantSoon(`window.old = true; location.reload()`, `window.old ?? `+state, chosen)
	b.wantSoon(`history.back()`, state, "perfect-10 #1|perfect-10 #1|2|perfect-10|Hits")
	b.wantSoon(`history.go(-2)`, state, "perfect-10 #1|perfect-10 #1|5||Every verdict")
	b.wantSoon(`history.go(3)`, state, chosen)
	b.wantSoon(`location.hash = "verdict=hit&shot=wide-3+%231"`, state, "wide-3 #1|wide-3 #1|5||Every verdict")
	b.wantSoon(`location.hash = "shot=gone-1+%239&verdict=%zz"`, `why.innerText`, "The address names gone-1 #9, which this page does not list.")

	t.Log("far down the list, and in the second of two runs")
	var run strings.Builder
	for i := range 300 {
		run.WriteString(shotLine("ann & bob-1", i, judged(hit, "struck", 100, hit, hit)))
	}
	b.open(run.String() + strings.ReplaceAll(run.String(), "runner", "second"))
	b.want(`(addRows(), addRows(), list.children[550].click())`)
	b.wantSoon(`window.old = true; location.reload()`, `window.old ?? [why.innerText.includes("second"), list.scrollTop > 9000, chosen]`, "true,true,550")
}

func TestSearchingThePage(t *testing.T) {
	b := tab{t, browsertest.Start(t)}
	at := func(shooter string, number int, target string) string {
		return shotLine(shooter, number, strings.Replace(judged(hit, "struck", 12, hit, hit), "runner", target, 1))
	}
	b.open(at("perfect-1", 22, "perfect-3") + at("perfect-3", 22, "perfect-10") + at("perfect-10", 12, "perfect-1") +
		at("perfect-3", 12, "idle-4") + at("perfect-3", 120, "#7") + at("Agent 12 X-5", 1, "idle-4"))
	b.find("perfect-3 #22", "perfect-3 #22")
	b.find("PERFECT-3#22", "perfect-3 #22")
	b.find("perfect-1", "perfect-1 #22")
	b.find("perfect-3 12", "perfect-3 #12")
	b.find("12 perf", "perfect-10 #12", "perfect-3 #12")
	b.find("at perfect-1", "perfect-10 #12")
	b.find("perfect-3 at #7", "perfect-3 #120")
	b.find("idle-4 #12")
	b.find("agent 12 x-5", "Agent 12 X-5 #1")
	b.find("perfect-2")
	b.want(`why.innerText`, "No listed shot matches.")
}

func TestThePageDrawsWeaponsAndLevels(t *testing.T) {
	ctx := browsertest.Start(t)

	t.Run("pellets, sweeps and launches", func(t *testing.T) {
		b := tab{t, ctx}
		b.open(weaponsLog)
		b.want(`weapons.textContent`, "launcher5211140.0%70")
		b.want(`why.innerText`, "Launched a projectile. The projectile hit bob-2 and bob-3, for 55 damage in 2 hits. The projectile hit bob-2")
		b.wantCount("#eye .mark", 3)
		b.find("launcher 4", "ann-1 #4")
		b.want(`why.innerText`, "no impact")
		b.find("shotgun", "ann-1 #6")
		b.wantCount("#eye .pellet", 3)
		b.wantCount("#eye .stray", 1)
		b.wantCount("#hits tbody tr", 2)
		b.find("beam", "ann-1 #7")
		// The beam is 0.8 m across, and the head 0.2 m.
		b.want(`Math.round(`+box+`("#eye .sweep").width / `+box+`("#eye .judged").width) === 4`, "true")
	})

	t.Run("a mesh that stopped a shot or hides its target", func(t *testing.T) {
		b := tab{t, ctx}
		const onLevel = `,"level_hash":"ab12"`
		b.open(shotLine("ann-1", 1, judged(miss, "stopped", 100, miss, miss)+onLevel+`,"origin":[0,1,1.6],"distance_m":5,"cover":["stone"]`) +
			shotLine("ann-1", 2, judged(hit, "struck", 100, miss, hit)+onLevel+`,"behind_cover":true`) +
			shotLine("ann-1", 3, judged(hit, "struck", 100, miss, hit)+`,"level_hash":"other"`) + levelLog)
		b.want(`why.innerText`, "Stopped by cover (stone)")
		b.want(`Math.abs(`+box+`("#above .cover-section").x - `+box+`("#above .cover-point").x - 5) < 1`, "true")
		// The wall begins between the crosshair and the target, and is painted as cover.
		const colourAt = `((x) => { const c = new OffscreenCanvas(400, 340).getContext("2d"); c.drawImage(document.querySelector("#eye image"), 0, 0, 400, 340);
			const [r, , b, a] = c.getImageData(x, 100, 1, 1).data; return a === 0 ? "none" : r > b ? "cover" : "level" })`
		b.wantSoon(``, `[`+colourAt+`(`+box+`("#eye .spot").x), `+colourAt+`(395)]`, "cover,none")
		b.find("2", "ann-1 #2")
		b.wantCount("#above > .cover-section, #above > .sight, #eye .cover-point", 3)
		b.find("3", "ann-1 #3")
		b.want(`byId("facts").innerText`, "its triangles are not in this log")
	})

	t.Run("a turned box that hides its target", func(t *testing.T) {
		b := tab{t, ctx}
		// Unturned it would lie along x, clear of the line of sight.
		room := strings.Replace(roomLine, `["wall",4,2,0,5,6,3]`, `["far",2,-5,0,3,-4,3],["plank",3,2.4,0,7,2.6,3,0,0,0.707107,0.707107]`, 1)
		b.open(room + shotLine("ann-1", 1, judged(hit, "struck", 100, miss, hit)+`,"behind_cover":true`))
		b.want(`Math.round(`+box+`("#above > .cover").height / `+box+`("#above > .cover").width) > 15`, "true")
		b.want(`byId("legend").innerText`, "cover that hides it now")
	})
}

func TestThePageSaysWhatItCannotKnow(t *testing.T) {
	b := tab{t, browsertest.Start(t)}
	for log, want := range map[string]string{
		"":                                   "These logs have no shots.",
		clientLines("ann-1", 1, "", ""):      "no verdict for any",
		clientLog:                            "Only a server's log",
		launchLine(1):                        "only launches",
		refusal(1, "drift", `"rewind_ms":1`): "Every shot was refused",
	} {
		b.open(log)
		for _, id := range []string{"methods", "round-trips", "rewinds"} {
			b.want(`byId("`+id+`").innerText`, want)
		}
	}

	b.open(clientLog + clientLines("ann-1", 1, launched, "spawned") + strings.Replace(impactLine(1, 30), `"impact"`, `"impact_verdict"`, 1))
	b.want(`/granted|behind cover|of them hit/i.test(document.body.innerText) ? document.body.innerText : "nothing"`, "nothing")
	b.find("launched", "ann-1 #1")
	b.want(`why.innerText`, "for 30 damage")

	b.open(shotLine(strings.Repeat("Long name ", 20)+"-12", 345, judged(hit, "struck", 100, hit, hit)))
	b.want(`((name) => name.lastChild.textContent + (name.lastChild.getBoundingClientRect().right <= name.nextSibling.getBoundingClientRect().left))`+
		`(list.querySelector(".name"))`, "-12 #345true")
}
