package report

import (
	"fmt"
	"strings"
	"testing"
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

func TestThinningTakesALaunchWithItsImpacts(t *testing.T) {
	var log strings.Builder
	for i := range 20_000 {
		log.WriteString(launchLine(i) + impactLine(i, 1, 2))
	}
	s := summarise(t, &Summary{ListShots: true}, log.String())
	shots, leftOut := s.list.contents()
	if len(leftOut) != 1 || len(s.list.launches) != len(shots) || len(written(t, s.WriteHTML)) > 8e6 {
		t.Errorf("listed %d, tracked %d and left out %+v", len(shots), len(s.list.launches), leftOut)
	}
	for _, shot := range shots {
		if strings.Count(string(shot), "The projectile hit") != 1 {
			t.Fatalf("%s", shot)
		}
	}
}

func TestThePageHoldsEachPatchOnceAndWithinItsBudget(t *testing.T) {
	if s := summarise(t, &Summary{ListShots: true}, levelLog+levelLog); len(s.list.scenery.patches) != 1 || s.list.scenery.overflow {
		t.Errorf("%d patches", len(s.list.scenery.patches))
	}
	var log strings.Builder
	for i := range 40 {
		fmt.Fprintf(&log, `{"msg":"level_patch","level_hash":"ab","low":[%d,0,0],"points":[%s1]}`+"\n", i, strings.Repeat("1,", 50_000))
	}
	page := written(t, summarise(t, &Summary{ListShots: true}, crowdedLog()+log.String()).WriteHTML)
	if wantAll(t, page, `"levelCut":true`); len(page) > 10e6 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestAShotIsDrawnWithTheWallsOfItsLevel(t *testing.T) {
	shot := shotLine("ann-1", 1, judged(hit, "struck", 100, hit, hit))
	changed := stamp + `"msg":"level_changed","room":"main","name":"yard","walls":[["fence",0,0,0,1,1,1]]}` + "\n"
	s := summarise(t, &Summary{ListShots: true}, roomLine+shot+changed+shot)
	shots, _ := s.list.contents()
	wantAll(t, string(shots[0]), `"map":0`)
	wantAll(t, string(shots[1]), `"map":1`)
	wantAll(t, string(s.list.scenery.maps[1]), "fence")
}
