package eventlog

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// logged returns the one record that write makes, from its msg on.
func logged(t *testing.T, write func(*zap.Logger)) string {
	t.Helper()
	var out bytes.Buffer
	log := New(&out)
	write(log.Logger)
	if err := log.Close(); err != nil || !json.Valid(out.Bytes()) {
		t.Fatalf("%v: %s", err, &out)
	}
	_, record, _ := strings.Cut(strings.TrimSpace(out.String()), `"msg":`)
	return record
}

func loggedShot(t *testing.T, r netcode.ShotRecord) string {
	t.Helper()
	return logged(t, func(log *zap.Logger) { Shot(log, &r) })
}

func wantAll(t *testing.T, record string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(record, part) {
			t.Errorf("no %s in %s", part, record)
		}
	}
}

func TestAShotListsItsHitsAndRays(t *testing.T) {
	wantAll(t, loggedShot(t, netcode.ShotRecord{
		Outcome: lagcomp.Hit, Target: 7, Part: "head", Damage: 12, Radius: 0.25,
		Rays: []lagcomp.Ray{{Dir: geom.Vec3{X: 1}, Range: 5}, {Dir: geom.Vec3{Y: 1}, Range: 6.123}},
		Hits: []netcode.HitRecord{
			{Hit: netcode.Hit{Target: 7, Part: "head", Damage: 12, Point: geom.Vec3{X: 5}}},
			{
				Hit:   netcode.Hit{Target: 8, Part: "leg", Damage: 3, Pellet: 1, Passed: []netcode.Passage{{Part: "plank", Cover: true, Thickness: 0.05}}},
				Owner: netcode.Player{Tag: "bob-2"},
			},
		},
	}), `"damage":12,"target":7`, `"rays":[[1,0,0,5],[0,1,0,6.12]],"radius_m":0.25`,
		`"hits":[{"target":7,"part":"head","damage":12,"target_name":"#7","point":[5,0,0]},`+
			`{"target":8,"part":"leg","damage":3,"target_name":"bob-2","point":[0,0,0],"pellet":1,"passed":[{"part":"plank","cover":true,"thickness_m":0.05}]}]`)
}

func TestAnImpactClaimsNoAimAndNoRewind(t *testing.T) {
	got := loggedShot(t, netcode.ShotRecord{
		Impact: true, Player: netcode.Player{Tag: "ann-1"}, Number: 4, Weapon: "launcher", Outcome: lagcomp.Miss, Reason: lagcomp.NoTarget,
	})
	const want = `"impact","shooter":"ann-1","shot":4,"verdict":"miss","reason":"no_target","weapon":"launcher","view_ms":0,"origin":[0,0,0],"damage":0}`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestAClientsVerdictListsItsHits(t *testing.T) {
	for want, v := range map[string]netcode.Verdict{
		`"shot":1,"verdict":"miss","reason":"wide"}`:               {Shot: 1, Outcome: lagcomp.Miss, Reason: lagcomp.Wide},
		`"reason":"blocked","cover":["stone"]}`:                    {Outcome: lagcomp.Miss, Reason: lagcomp.Blocked, Part: "stone"},
		`"reason":"reported","damage":5}`:                          {Outcome: lagcomp.Hit, Reason: lagcomp.Reported, Damage: 5},
		`"damage":9,"hits":[{"target":7,"part":"arm","damage":9}]`: {Outcome: lagcomp.Hit, Target: 7, Part: "arm", Damage: 9},
	} {
		wantAll(t, logged(t, func(log *zap.Logger) { log.Info("verdict", Verdict(v)) }), want)
	}
}

func TestARefusalByDistanceGivesItsLimit(t *testing.T) {
	for reason, key := range map[lagcomp.Reason]string{lagcomp.Drift: "drift_m", lagcomp.MuzzleFar: "muzzle_m"} {
		wantAll(t, loggedShot(t, netcode.ShotRecord{Outcome: lagcomp.Refused, Reason: reason, OffBy: 3, Limit: 2.5}), key+`":3,"limit_m":2.5`)
	}
}

func TestTurnedBoxesAndMeshesAsShapes(t *testing.T) {
	mesh := rubble(t, rand.New(rand.NewPCG(1, 2)), 5, 5)
	plank := lagcomp.TurnedBox("plank", geom.Vec3{X: 5}, geom.Vec3{X: 4, Y: 0.2, Z: 2}, geom.Turn(geom.Vec3{Z: 1}, math.Pi/2))
	stone := mesh.Shape(geom.Vec3{}, geom.Quat{})
	stone.Part = "stone"
	far := geom.Vec3{Z: 99} // so that there is no patch
	wantAll(t, logged(t, func(log *zap.Logger) { Room(log, wire.Terms{Period: 5e7}, []lagcomp.Shape{stone, plank}) }),
		`"walls":[["plank",3,-0.1,-1,7,0.1,1,0,0,0.707107,0.707107]]`)
	for _, reason := range []lagcomp.Reason{lagcomp.Blocked, lagcomp.Stopped, lagcomp.Wide} {
		wantAll(t, loggedShot(t, netcode.ShotRecord{Outcome: lagcomp.Miss, Reason: reason, Target: 1, Cover: stone, Mesh: mesh, Origin: far, TargetPos: far}),
			`"cover":["stone"]`, `"level_hash":"`+levelHash(mesh))
	}
}
