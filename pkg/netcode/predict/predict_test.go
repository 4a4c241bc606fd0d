package predict_test

import (
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode/predict"
	"github.com/hindsight/hindsight/pkg/netsim"
)

const tick = 50 * time.Millisecond

var steady = netsim.Profile{Delay: 2 * tick}

func drive(x *int, throttle int) { *x += throttle }

type heldRun struct {
	sent, lost, corrections, worst int
	client, server                 int
	// perMessage is how far off a predictor gets that replays one step for each unanswered message.
	perMessage int
}

// runHeld changes the throttle every second for a minute, and then lets go.
func runHeld(profile netsim.Profile) (run heldRun) {
	type command struct{ throttle, number int }
	type report struct{ x, number, ticks int }
	up, down := netsim.NewLink[command](profile, 1), netsim.NewLink[report](profile, 2)
	held := predict.Held[int, int]{Step: drive}
	var holding command
	var ticks int
	throttles := []int{0}
	for n := range 1300 {
		now, throttle := time.Duration(n)*tick, 0
		if n < 1200 {
			throttle = n/20%3 - 1
		}
		number, send := held.Advance(throttle)
		if send {
			up.Send(now, 1, command{throttle, number})
			throttles = append(throttles[:number], throttle)
		}

		for c, _, ok := up.Receive(now); ok; c, _, ok = up.Receive(now) {
			if c.number > holding.number {
				holding, ticks = c, 0
			}
		}
		drive(&run.server, holding.throttle)
		ticks++
		down.Send(now, 1, report{run.server, holding.number, ticks})

		for r, _, ok := down.Receive(now); ok; r, _, ok = down.Receive(now) {
			before := held.State
			if held.Hear(r.x, r.number, r.ticks); held.State != before {
				run.corrections, run.worst = run.corrections+1, max(run.worst, held.State-before, before-held.State)
			}
			naive := r.x
			for _, throttle := range throttles[r.number+1:] {
				drive(&naive, throttle)
			}
			run.perMessage = max(run.perMessage, naive-held.State, held.State-naive)
		}
	}
	run.sent, run.lost, run.client = up.Stats().Sent, up.Stats().Lost, held.State
	return run
}

func TestHeldIsExactOnASteadyLinkWhereReplayingMessagesLags(t *testing.T) {
	run := runHeld(steady)
	t.Logf("%+v", run)
	if run.corrections != 0 || run.perMessage < 3 || run.sent > 1300/5 {
		t.Fail()
	}
}

func TestHeldEndsWhereTheServerDoesOnAnAwfulLink(t *testing.T) {
	awful, _ := netsim.ProfileNamed("awful")
	run := runHeld(awful)
	t.Logf("%+v", run)
	if run.lost == 0 || run.corrections == 0 || run.client != run.server {
		t.Fail()
	}
}

func TestHeldRepeatsAChangeUntilItIsAnswered(t *testing.T) {
	held := predict.Held[int, int]{Step: drive}
	sends := func() (count int) {
		for range 40 {
			if _, send := held.Advance(1); send {
				count++
			}
		}
		return count
	}
	unanswered := sends()
	held.Hear(30, 1, 30)
	if answered := sends(); unanswered != 20 || answered != 2 {
		t.Errorf("sent %d of 40 before the answer and %d after", unanswered, answered)
	}
}

func TestHeldIgnoresOvertakenAndUnknownReports(t *testing.T) {
	held := predict.Held[int, int]{Step: drive}
	for n := range 1000 {
		held.Advance(n/2 + 1)
	}
	if held.Hear(-1, 1, 1) || !held.Hear(0, 499, 2) {
		t.Fatal("it should have forgotten the first change and kept the last ones")
	}
	if held.Hear(-1, 499, 1) || held.Hear(-1, 498, 2) || held.Hear(-1, 501, 0) || held.Hear(-1, 500, -1) || held.State != 1000 {
		t.Errorf("the state became %d", held.State)
	}
}

// line plans along a corridor.
func line(from, to int) (places []int) {
	for from != to {
		from += min(max(to-from, -1), 1)
		places = append(places, from)
	}
	return places
}

// runRoute clicks on 20, and on the way on 5. The server will not pass a door that the client does
// not know of. It returns what was heard, and how far behind the prediction the reports were.
func runRoute(door int) (route predict.Route[int], heard map[predict.Heard]int, behind int) {
	type click struct{ to, order int }
	type report struct {
		at, order int
		resting   bool
	}
	up, down := netsim.NewLink[click](steady, 1), netsim.NewLink[report](steady, 2)
	route, heard = predict.Route[int]{Plan: line}, map[predict.Heard]int{}
	var server report
	var ahead []int
	for n := range 60 {
		now := time.Duration(n) * tick
		if to, ok := map[int]int{0: 20, 15: 5}[n]; ok {
			up.Send(now, 1, click{to, route.Go(to)})
		}
		route.Advance()
		if c, _, ok := up.Receive(now); ok {
			ahead, server.order = line(server.at, min(c.to, door)), c.order
		}
		if len(ahead) > 0 {
			server.at, ahead = ahead[0], ahead[1:]
		}
		server.resting = len(ahead) == 0
		down.Send(now, 1, server)
		if r, _, ok := down.Receive(now); ok {
			heard[route.Hear(r.at, r.resting, r.order)]++
			behind = max(behind, route.At-r.at)
		}
	}
	return route, heard, behind
}

func TestARouteIsNeverPulledBackToWhereTheServerLags(t *testing.T) {
	route, heard, behind := runRoute(100)
	if route.At != 5 || heard[predict.Settled]+heard[predict.OffRoute] > 0 || heard[predict.Early] == 0 || behind != 4 {
		t.Errorf("ended at %d, heard %v; taking each report would have pulled it back by %d", route.At, heard, behind)
	}
}

func TestARouteSettlesOnceWhereTheServerWasStopped(t *testing.T) {
	if route, heard, _ := runRoute(3); route.At != 3 || heard[predict.Settled] != 2 {
		t.Errorf("after two blocked walks it is at %d, and heard %v", route.At, heard)
	}
}

func TestARouteWalksOnWhileTheServerTakesAnotherWay(t *testing.T) {
	route := predict.Route[int]{Plan: line}
	order := route.Go(3)
	route.Advance()
	if heard := route.Hear(-7, false, order); heard != predict.OffRoute || route.At != 1 || route.Next() != 2 {
		t.Errorf("%s, at %d", heard, route.At)
	}
	if heard := route.Hear(3, true, order); heard != predict.OnRoute || route.At != 1 {
		t.Errorf("a server that arrived first gave %s, at %d", heard, route.At)
	}
}
