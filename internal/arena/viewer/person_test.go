package viewer

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/hindsight/hindsight/internal/testkit/browsertest"
)

const (
	leftButton, rightButton = 1, 2
	onServer                = "page.shown.frame.newest().self"
)

// person works a page in Chromium with real input events.
type person struct {
	*testing.T
	ctx     context.Context
	x, y    float64
	buttons int64
}

func evaluate[T any](p *person, expression string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(p.T, err)
	return value
}

func (p *person) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	must(p.T, chromedp.Do(p.ctx, steps...))
}

// until does something again and again until a condition holds.
func (p *person) until(condition string, meanwhile ...func()) {
	p.Helper()
	for end := time.Now().Add(patience); !evaluate[bool](p, "Boolean("+condition+")"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			p.Fatalf("waiting for %s, the page says:\n%s", condition, evaluate[string](p, "document.body.innerText"))
		}
		for _, act := range meanwhile {
			act()
		}
	}
}

func (p *person) join(url string) {
	p.Helper()
	p.do(chromedp.Navigate(url))
	evaluate[bool](p, expose)
	p.until("page.shown.frame?.self?.state.health > 0 && page.shown.frame.mesh")
}

func (p *person) key(action input.DispatchKeyEventType, code string) {
	p.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: action, Code: code})
	must(p.T, err)
}

func (p *person) tap(code string) {
	p.key(input.DispatchKeyEventTypeKeyDown, code)
	p.key(input.DispatchKeyEventTypeKeyUp, code)
}

func (p *person) mouse(action input.DispatchMouseEventType, button input.MouseButton) {
	p.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: action, X: p.x, Y: p.y, Button: button, Buttons: p.buttons, ClickCount: 1})
	must(p.T, err)
}

// toggle presses a button, or lets it go.
func (p *person) toggle(bit int64) {
	action := input.DispatchMouseEventTypeMouseReleased
	if p.buttons ^= bit; p.buttons&bit != 0 {
		action = input.DispatchMouseEventTypeMousePressed
	}
	p.mouse(action, map[int64]input.MouseButton{leftButton: input.MouseButtonLeft, rightButton: input.MouseButtonRight}[bit])
}

// track puts the pointer on the running target, as seen from above.
func (p *person) track() {
	at := evaluate[[]float64](p, `Object.values(page.view.above.toScreen(page.shown.camera,
		page.shown.frame.entities.find(({ state }) => state.kind === "target").position))`)
	p.x, p.y = min(max(at[0], 1), 799), min(max(at[1], 1), 649)
	p.mouse(input.DispatchMouseEventTypeMouseMoved, input.MouseButtonNone)
}

func says(id, text string) string {
	return fmt.Sprintf("document.getElementById(%q).innerText.includes(%q)", id, text)
}

func TestAPersonInABrowser(t *testing.T) {
	site, ctx := buildSite(t), browsertest.Start(t)
	const name = "<script>throw 1</script><img>"
	t.Run("plays with keys and mouse by WebAssembly", func(t *testing.T) {
		m := startMatch(t, "reference")
		playWithKeysAndMouse(&person{T: t, ctx: ctx}, m, m.web(t, site)+"?name="+name, name)
	})
	t.Run("plays with keys and mouse by a native client", func(t *testing.T) {
		m := startMatch(t, "reference")
		playWithKeysAndMouse(&person{T: t, ctx: ctx}, m, m.view(t, name), name)
	})
	t.Run("plays by touch", func(t *testing.T) {
		m := startMatch(t, "lan")
		playByTouch(&person{T: t, ctx: ctx}, m, m.web(t, site))
	})
}

func playWithKeysAndMouse(p *person, m *match, url, name string) {
	// A small window paints fast enough without a graphics card.
	p.do(chromedp.EmulateViewport(360, 300))
	p.join(url)
	p.do(chromedp.Click(chromedp.CSS("#start")))
	p.until("document.pointerLockElement")
	colours := evaluate[int](p, `new Promise((done) => requestAnimationFrame(() => {
		const pen = new OffscreenCanvas(40, 40).getContext("2d");
		pen.drawImage(document.getElementById("world"), 0, 0, 40, 40);
		done(new Set(new Uint32Array(pen.getImageData(0, 0, 40, 40).data.buffer)).size);
	}))`)
	if colours < 200 {
		p.Errorf("WebGL drew %d colours", colours)
	}

	p.x, p.y = 100, 150
	p.mouse(input.DispatchMouseEventTypeMouseMoved, input.MouseButtonNone)
	yaw := evaluate[float64](p, "page.controls.yaw")
	p.x += 100
	p.mouse(input.DispatchMouseEventTypeMouseMoved, input.MouseButtonNone)
	p.until(fmt.Sprintf("Math.abs(Math.sin(%v - page.shown.camera.yaw) - Math.sin(0.24)) < 0.01", yaw))
	p.toggle(leftButton)
	m.await(p.T, "a shot in first person", func(shotRecord) bool { return true })
	p.toggle(leftButton)

	// The rest needs a player's rate of frames, which only the view from above has without a graphics card.
	p.tap("KeyV")
	p.until("!document.pointerLockElement")
	p.do(chromedp.EmulateViewport(800, 650))
	p.key(input.DispatchKeyEventTypeKeyDown, "Tab")
	p.until(says("board", name+"-1 (you)") + ` && document.querySelector("img, body script") === null`)
	p.key(input.DispatchKeyEventTypeKeyUp, "Tab")
	p.until(onServer+".position.z > 0.2", func() { p.tap("Space") })

	p.x, p.y = 400, 250
	p.mouse(input.DispatchMouseEventTypeMouseMoved, input.MouseButtonNone)
	p.toggle(leftButton)
	p.until(`/With no rewind, [1-9]/.test(document.getElementById("rescued").innerText)`, p.track)
	m.await(p.T, "a hit that needed the rewind", func(s shotRecord) bool { return s.Verdict == "hit" && s.Present == "miss" })
	// The left button stays down through all of this.
	p.toggle(rightButton)
	p.until(`/rocket|blast/.test(document.getElementById("verdicts").innerText)`)
	p.tap("Digit4")
	m.await(p.T, "a shotgun's shot", func(s shotRecord) bool { return s.Weapon == "shotgun" })
	p.toggle(rightButton)
	p.toggle(leftButton)

	// From above, up is north whichever way the player faces.
	p.until(onServer + ".state.health > 0")
	from := evaluate[float64](p, onServer+".position.y")
	p.until(fmt.Sprint(onServer, ".position.y > ", from+0.5), func() { p.key(input.DispatchKeyEventTypeKeyDown, "KeyW") })
	p.key(input.DispatchKeyEventTypeKeyUp, "KeyW")
	p.tap("KeyO")

	p.do(chromedp.EmulateViewport(1366, 650))
	p.join(url)
	p.do(chromedp.Click(chromedp.CSS("#start")))
	p.until(`document.getElementById("above").checked && !document.getElementById("coasting").checked`)
	const roundTrip = `parseInt(document.querySelector("#net b").innerText)`
	p.until(roundTrip + ` > 150 && document.getElementById("net").getBoundingClientRect().bottom < innerHeight - 20`)
	p.do(chromedp.Click(chromedp.CSS("#links button:nth-child(2)")))
	p.until(`document.querySelector("#links [aria-pressed=true]").innerText === "broadband" && ` + roundTrip + " < 150")

	m.stopServer()
	p.until(says("status", "The match is over") + " && " + says("board", name))
}

func playByTouch(p *person, m *match, url string) {
	p.do(chromedp.EmulateViewport(360, 640, chromedp.EmulateTouch))
	p.join(url)
	touch := func(action input.DispatchTouchEventType, points ...*input.TouchPoint) {
		_, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: action, TouchPoints: append([]*input.TouchPoint{}, points...)})
		must(p.T, err)
	}
	on := func(finger float64, id string) *input.TouchPoint {
		at := evaluate[[]float64](p, `(({ x, y, width, height }) => [x + width / 2, y + height / 2])(document.getElementById("`+id+`").getBoundingClientRect())`)
		return &input.TouchPoint{ID: &finger, X: at[0], Y: at[1]}
	}
	touch(input.DispatchTouchEventTypeTouchStart, on(1, "start"))
	touch(input.DispatchTouchEventTypeTouchEnd)
	p.until(`!document.querySelector("dialog").open`)

	right := on(2, "field")
	touch(input.DispatchTouchEventTypeTouchStart, right)
	yaw := evaluate[float64](p, "page.shown.camera.yaw")
	right.X += 60
	touch(input.DispatchTouchEventTypeTouchMove, right)
	p.until(fmt.Sprint("page.shown.camera.yaw < ", yaw-0.2))
	touch(input.DispatchTouchEventTypeTouchEnd)

	// Both thumbs at once.
	left, right := on(1, "stick"), on(2, "fire")
	touch(input.DispatchTouchEventTypeTouchStart, left, right)
	left.Y -= 50
	touch(input.DispatchTouchEventTypeTouchMove, left, right)
	p.until(onServer + ".position.x > -1.5")
	m.await(p.T, "a shot", func(shotRecord) bool { return true })
}
