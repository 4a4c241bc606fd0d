package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func launchLine(number int) string {
	return fmt.Sprintf(stamp+`"msg":"launch","room":"main","shooter":"ann-1","shot":%d,"verdict":"launched","reason":"spawned",`+
		`"weapon":"launcher","rewind_ms":90,"origin":[0,0,1.6],"dir":[1,0,0]}`+"\n", number)
}

// impactLine is a blast that did each damage to another target.
func impactLine(number int, damages ...int) string {
	rest := `"verdict":"miss","reason":"no_target","damage":0`
	if len(damages) > 0 {
		var hits []string
		for i, damage := range damages {
			hits = append(hits, fmt.Sprintf(`{"target":%d,"part":"blast","damage":%d,"target_name":"bob-%[1]d","point":[9,%[1]d,0]}`, i+2, damage))
		}
		rest = fmt.Sprintf(`"verdict":"hit","reason":"reported","damage":%d,"hits":[%s]`, damages[0], strings.Join(hits, ","))
	}
	return fmt.Sprintf(stamp+`"msg":"impact","room":"main","shooter":"ann-1","shot":%d,"weapon":"launcher","origin":[9,0,0],%s}`+"\n", number, rest)
}

var weaponsLog = roomLine + launchLine(1) + launchLine(2) + launchLine(3) + launchLine(4) +
	impactLine(1, 40, 15) + impactLine(1, 5) + impactLine(1) + impactLine(2) + impactLine(3) + impactLine(3, 10) +
	shotLine("ann-1", 5, `"weapon":"launcher","verdict":"refused","reason":"weapon_not_ready"`) +
	shotLine("ann-1", 6, judged(hit, "struck", 100, hit, hit)+`,"weapon":"shotgun","part":"head","damage":12,`+
		`"rays":[[1,0,0,9.9],[0.9988,0,-0.05,9.7],[0.995,0.1,0,30]],"hits":[`+
		`{"target":7,"part":"head","damage":12,"target_name":"runner","point":[9.9,0,1.6]},`+
		`{"target":7,"part":"body","damage":8,"target_name":"runner","point":[9.7,0,1.11],"pellet":1}]`) +
	shotLine("ann-1", 7, judged(miss, "wide", 100, miss, miss)+`,"weapon":"beam","miss_m":0.2,"rays":[[1,0,0,30]],"radius_m":0.4`)

func TestALaunchIsOneHitOrMissOfItsWeapon(t *testing.T) {
	s := summarise(t, new(Summary), weaponsLog)
	var got struct {
		Shots   int
		Weapons []weaponRow
	}
	must(t, json.Unmarshal([]byte(written(t, s.WriteJSON)), &got))
	want := []weaponRow{
		{"beam", weaponTally{tally{1, 0, 1, 0}, 0, 0, 0}},
		{"launcher", weaponTally{tally{5, 2, 1, 1}, 4, 1, 70}},
		{"shotgun", weaponTally{tally{1, 1, 0, 0}, 0, 0, 20}},
	}
	if got.Shots != 3 || !slices.Equal(got.Weapons, want) {
		t.Errorf("got %+v", got)
	}
	wantAll(t, written(t, s.WriteText), "4 projectiles launched, of which 2 hit",
		"launcher      5     2       1        1          1       40.0%      70")
}

func TestImpactsFindTheirLaunchAcrossRunsAndRotations(t *testing.T) {
	run := launchLine(1) + impactLine(1, 10)
	for name, logs := range map[string][]string{
		"two runs":              {run, run},
		"rotated in flight":     {run + launchLine(2), impactLine(2, 10)},
		"begun after a launch":  {impactLine(1, 5) + impactLine(1, 5) + run},
		"with the client's log": {run, run, strings.ReplaceAll(impactLine(1, 10), `"impact"`, `"impact_verdict"`)},
	} {
		if got := summarise(t, new(Summary), logs...).result().Weapons[0].weaponTally; got != (weaponTally{tally{2, 2, 0, 0}, 2, 0, 20}) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAWeaponWithNoImpactsHasNoHitRate(t *testing.T) {
	wantAll(t, written(t, summarise(t, new(Summary), launchLine(1)).WriteText), "1           -       -")
}

func TestEndlessLaunchesStayInBounds(t *testing.T) {
	var a armoury
	for number := range uint64(2*maxFlights + 10) {
		a.launch(&shot{number: number, weapon: fmt.Sprint(number % 100)})
	}
	a.impact(&shot{number: maxFlights + 10, outcome: outcome{Verdict: hit}})
	if held := len(a.recent) + len(a.older); held != maxFlights+10 || len(a.weapons) > maxWeapons+1 || a.struck != 1 {
		t.Errorf("%d flights, %d weapons, %d struck", held, len(a.weapons), a.struck)
	}
}

func TestAnImpactIsFollowedOnceWhicheverLogsTellOfIt(t *testing.T) {
	told := strings.Replace(impactLine(1, 10), `"impact"`, `"impact_verdict"`, 1)
	for _, log := range []string{launchLine(1) + impactLine(1, 10) + told, clientLines("ann-1", 1, launched, "spawned") + told} {
		var out strings.Builder
		must(t, readLog("test.log", strings.NewReader(log), &follower{summary: new(Summary), out: &out}))
		if strings.Count(out.String(), "The projectile hit bob-2 in the blast, for 10 damage.") != 1 {
			t.Errorf("got:\n%s", &out)
		}
	}
}
