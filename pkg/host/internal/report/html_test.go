package report

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hindsight/hindsight/internal/testkit/browsertest"
)

// crowdedLog outgrows the list with hits by two shooters in turn, around one rare refusal.
func crowdedLog() string {
	bulky := strings.Replace(judged(hit, "struck", 200, miss, hit), `"head"`, `"`+strings.Repeat("x", 20_000)+`"`, 1)
	var log strings.Builder
	for i := range 600 {
		log.WriteString(shotLine(fmt.Sprintf("bot-%d", i%2), i, bulky))
		if i == 100 {
			log.WriteString(shotLine("rare-1", 1, `"verdict":"refused","reason":"drift"`))
		}
	}
	return log.String()
}

func TestABigLogsPageStaysSmallAndKeepsTheRareShots(t *testing.T) {
	s := summarise(t, &Summary{ListShots: true}, crowdedLog())
	page := written(t, s.WriteHTML)
	if len(page) > 10e6 {
		t.Errorf("the page has %d bytes", len(page))
	}
	shots, leftOut := s.list.contents()
	if len(leftOut) != 1 || leftOut[0].Reason != "struck" || leftOut[0].Shots != 600 || leftOut[0].Listed != len(shots)-1 {
		t.Errorf("listed %d shots and left out %+v", len(shots), leftOut)
	}
	wantAll(t, page, `"shooter":"rare-1","shot"`, `"shooter":"bot-0","shot"`, `"shooter":"bot-1","shot"`)
}

func TestThePageIsTheSameWithClientsLogsInEitherOrder(t *testing.T) {
	want := written(t, summarise(t, &Summary{ListShots: true}, serverLog).WriteHTML)
	for _, logs := range [][]string{{serverLog, clientLog}, {clientLog, serverLog}} {
		if written(t, summarise(t, &Summary{ListShots: true}, logs...).WriteHTML) != want {
			t.Error("the clients' records changed the page")
		}
	}
}

func TestTheListHoldsOnlyTheServersShotsOnceItHasAny(t *testing.T) {
	s := summarise(t, &Summary{ListShots: true}, serverLog, clientLines("elsewhere-1", 1, hit, "struck"))
	if shots, _ := s.list.contents(); len(shots) != 5 || s.Shots != 6 {
		t.Errorf("listed %d of %d shots", len(shots), s.Shots)
	}
}

type tab struct {
	t   *testing.T
	ctx context.Context
}

func (b tab) open(log string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	must(b.t, os.WriteFile(path, []byte(written(b.t, summarise(b.t, &Summary{ListShots: true}, log).WriteHTML)), 0o600))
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

func TestThePageInABrowser(t *testing.T) {
	ctx := browsertest.Start(t)
	const box = `((selector) => document.querySelector(selector).getBBox())`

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
		b.want(`document.body.innerText`, "1 of 6 listed shots", "past the rewind limit (640 ms old)", "150 to 200 ms")
	})

	t.Run("names stay text and broken geometry is left undrawn", func(t *testing.T) {
		b := tab{t, ctx}
		name := `</script><img src=x>\u001b\u202e{{script}}`
		b.open(shotLine(name, 1, strings.Replace(judged(hit, name, 100, miss, miss), "runner", name, 1)+
			`,"hitboxes":[7,["head","NaN",0,0,1],["head",1]],"cover":{},"dir":[0,0,1]`))
		b.want(`why.innerText`, "Struck "+name)
		b.want(`shooters.innerText`, name)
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
		b.want(`document.body.innerText`, "No listed shot matches.")
	})
}
