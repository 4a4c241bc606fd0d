package report

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

// listed returns the list of shots as the page gets it.
func listed(t *testing.T, logs ...string) string {
	t.Helper()
	shots, _ := summarise(t, &Summary{ListShots: true}, logs...).list.contents()
	return fmt.Sprintf("%s", shots)
}

func refusal(number int, reason, rest string) string {
	return shotLine("ann-1", number, `"verdict":"refused","reason":"`+reason+`",`+rest)
}

func TestARefusalGivesItsLimitSettingAndRemedy(t *testing.T) {
	for record, want := range map[string][]string{
		refusal(1, "too_old", `"rewind_ms":640`):                 {"too old (640 ms); the limit is 500 ms.", "Raise --max-rewind"},
		refusal(1, "too_old", `"rewind_ms":368`):                 {"(368 ms old) was within the rewind limit of 500 ms.", "over 150 ms"},
		refusal(1, "drift", `"drift_m":3.2,"limit_m":2.5`):       {"3.20 m from", "the limit is 2.5 m.", "ServerConfig.DriftLimit"},
		refusal(1, "muzzle_far", `"muzzle_m":1.4,"limit_m":1`):   {"(1.40 m away); the limit is 1 m.", "ServerConfig.MuzzleLimit"},
		refusal(1, "muzzle_far", `"muzzle_m":1.4,"rewind_ms":1`): {"(1.40 m away).", "ServerConfig.MuzzleLimit"},
	} {
		wantAll(t, listed(t, roomLine+record), want...)
	}
	if got := listed(t, roomLine+refusal(1, "too_old", `"rewind_ms":368`)); strings.Contains(got, "--max-rewind") {
		t.Errorf("a higher limit would not help: %s", got)
	}
	wantAll(t, listed(t, refusal(1, "too_old", `"rewind_ms":368`)), "lacks the room_opened record")
}

func TestTheSummaryOfARefusalTellsItsCausesApart(t *testing.T) {
	late, stale := refusal(1, "too_old", `"rewind_ms":640`), refusal(2, "too_old", `"rewind_ms":368`)
	remedy := func(logs ...string) string { return summarise(t, new(Summary), logs...).result().Reasons[0].Remedy }
	told := clientLines("ann-1", 1, refused, "too_old")
	wantAll(t, remedy(told, roomLine+late+stale), "The limit was 500 ms. Raise", "For 1 shot the view was within that limit.")
	wantAll(t, remedy(roomLine+late, strings.Replace(roomLine, "500", "600", 1)+late), "The limit differed")
	if got := remedy(roomLine + stale); strings.Contains(got, "Raise") {
		t.Errorf("a higher limit would not help: %s", got)
	}
}

func TestEveryRefusalHasARemedy(t *testing.T) {
	source, err := os.ReadFile("../../../lagcomp/verdict.go")
	_, refusals, found := strings.Cut(string(source), "// Reasons for a refusal.")
	if err != nil || !found {
		t.Fatal("no refusals were found:", err)
	}
	for _, reason := range regexp.MustCompile(`Reason = "(\w+)"`).FindAllStringSubmatch(refusals, -1) {
		if name := reason[1]; remedies[name] == "" && name != "connection_lost" {
			t.Errorf("%s needs a remedy in reasons.go", name)
		}
	}
}

type oneTarget []lagcomp.Shape

func (oneTarget) Len() int                 { return 1 }
func (t oneTarget) Position(int) geom.Vec3 { return t[0].A }
func (t oneTarget) Shapes(_ int, shapes []lagcomp.Shape) []lagcomp.Shape {
	return append(shapes, t...)
}

// The first release called all three `wide`, and logged no cover for them.
func TestAnOldWideMissIsToldFromOneThatEndedEarly(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range 600 {
		at := geom.Vec3{X: 6 + 20*random.Float64(), Y: 0.31 + random.Float64(), Z: 1}
		ray, caster := lagcomp.Ray{Dir: geom.Vec3{X: 1}, Origin: geom.Vec3{Z: 1.5}, Range: 100}, lagcomp.Caster{}
		want := []string{"Passed", "Stopped by cover after", "Ended after"}[random.IntN(3)]
		wall := at.X + 0.1 + 3*random.Float64()
		switch early := 1 + (at.X-2)*random.Float64(); want {
		case "Stopped by cover after":
			wall = early
		case "Ended after":
			ray.Range = early
		}
		caster.Walls = []lagcomp.Shape{lagcomp.Box("", geom.Vec3{X: wall, Y: -9}, geom.Vec3{X: wall + 1, Y: 9, Z: 3})}
		impact := caster.Cast(ray, oneTarget{lagcomp.Capsule("body", at, at.Add(geom.Vec3{Z: 1}), 0.3)}, -1)
		record := shotLine("ann-1", 1, fmt.Sprintf(`"verdict":"miss","reason":"wide","origin":[0,0,1.5],"dir":[1,0,0],"distance_m":%.2f,"miss_m":%.4f,`+
			`"target_pos":[%.4[3]f,%.4[4]f,1],"hitboxes":[["body",%.2[3]f,%.2[4]f,1,%.2[3]f,%.2[4]f,2,0.3]]`, impact.Distance, impact.Gap, at.X, at.Y))
		wantAll(t, listed(t, record), `"why":"`+want)
		r := summarise(t, new(Summary), record).result()
		if noted := strings.Contains(fmt.Sprint(r.Notes), "cover ended 1 shot"); r.Reasons[0].Reason != "wide" || noted != (want[0] == 'S') {
			t.Fatalf("%s: %+v, %q", want, r.Reasons, r.Notes)
		}
		seen[want]++
	}
	if len(seen) != 3 {
		t.Errorf("saw only %v", seen)
	}
}

func TestSentencesForEachKindOfWeapon(t *testing.T) {
	through := `,"damage":9,"hits":[{"target":7,"part":"head","damage":9,"target_name":"runner","passed":[{"part":"plank","cover":true},{"part":"arm"}]}]`
	wantAll(t, listed(t, weaponsLog+
		shotLine("ann-1", 8, judged(hit, "struck", 100, hit, hit)+through)+
		shotLine("ann-1", 9, judged(miss, "stopped", 100, miss, miss)+`,"miss_m":0.006,"distance_m":1.2,"cover":["stone"]`)+
		shotLine("ann-1", 10, judged(miss, "wide", 100, miss, miss)+`,"miss_m":0.2,"rays":[[1,0,0,30],[0,1,0,30]]`)+
		shotLine("ann-1", 11, `"verdict":"hit","reason":"reported","damage":4`)),
		"Struck runner as drawn 100 ms earlier, for 20 damage in 2 hits from 3 pellets.",
		"The projectile hit bob-2 and bob-3, for 55 damage in 2 hits.", "The projectile ended without a hit.",
		"Struck runner in the head as drawn 100 ms earlier, through plank, for 9 damage.",
		"Stopped by cover (stone) after 1.20 m, short of runner; it would have missed by 6 mm anyway.",
		"All 2 pellets missed. The first passed 0.20 m wide of runner", "The game judged it a hit, for 4 damage.")
}

func TestOnlyAHitThatTheRewindMadeCountIsGranted(t *testing.T) {
	log := shotLine("ann-1", 1, judged(hit, "target_gone", 100, miss, hit)+`,"damage":0`) + shotLine("ann-1", 2, judged(hit, "reported", 100, miss, miss))
	r := summarise(t, new(Summary), log).result()
	if got := listed(t, log); r.GrantedByRewind != 0 || r.Methods.Judged != 1 || strings.Contains(got, "granted") {
		t.Errorf("%d granted and %d compared: %s", r.GrantedByRewind, r.Methods.Judged, got)
	}
	wantAll(t, listed(t, log), "for no damage; it had since died or left")
	wantAll(t, fmt.Sprint(r.Notes), "leaves out 1 hit that the game judged itself")
}

func TestRoundTripsAreKeptApartByKindAndWeapon(t *testing.T) {
	line := func(shooter, weapon string, v verdict, rtt int) string {
		return shotLine(shooter, 1, judged(v, "", 100, v, v)+fmt.Sprintf(`,"weapon":"%s","rtt_ms":%d`, weapon, rtt))
	}
	r := summarise(t, new(Summary), line("poor-1", "rifle", miss, 10)+line("good-2", "rifle", hit, 210)+
		line("good-3", "rifle", hit, 10)+line("good-4", "knife", miss, 10)).result()
	var got []string
	for _, row := range r.Series {
		for _, band := range row.RoundTrips {
			got = append(got, fmt.Sprint(row.series, band.From, band.Hindsight))
		}
	}
	if want := "[{good knife} 0 0 {good rifle} 0 1 {good rifle} 200 1 {poor rifle} 0 0]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}
