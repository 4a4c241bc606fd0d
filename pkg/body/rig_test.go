package body_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// The clips of the puppet, each two seconds long.
const (
	swing = iota // the chest turns left by a third of a turn
	hop          // the hips rise by a metre, all at once
	glide        // the hips rise along a cubic
	grow         // the chest doubles
	rest  = -1
)

// puppetFile has hips 1 m up, a chest 0.5 m above them, and on that a head and a hand held 1 m forward.
// It is in units of half a metre, under a node that scales it.
func puppetFile() []byte {
	var g at.GLTF
	g.Floats(1, 0, 2)
	g.Floats(4, 0, 0, 0, 1, 0, -0.8660254, 0, -0.5)
	g.Floats(3, 0, 2, 0, 0, 4, 0)
	g.Floats(3, 9, 9, 9, 0, 2, 0, 0, 4, 0, 0, -1, 0, 0, 4, 0, 9, 9, 9)
	g.Floats(3, 1, 1, 1, 2, 2, 2)
	return g.Embedded(`"skins":[{"joints":[4,3,2,1,5]}],"nodes":[
		{"name":"Armature","matrix":[0.5,0,0,0, 0,0.5,0,0, 0,0,0.5,0, 0,0,0,1],"children":[1]},
		{"name":"hips","translation":[0,2,0],"children":[5,2]},{"name":"chest","translation":[0,1,0],"children":[3,4]},
		{"name":"head","translation":[0,1,0],"rotation":[0.5,0.5,0.5,0.5]},{"name":"hand","translation":[0,0,2]},
		{"name":"foot","translation":[1,-2,0]},{"name":"prop"}],"animations":[
		{"name":"swing","samplers":[{"input":0,"output":1}],"channels":[{"sampler":0,"target":{"node":2,"path":"rotation"}},
			{"sampler":0,"target":{"node":6,"path":"rotation"}},{"sampler":0,"target":{"node":2,"path":"weights"}}]},
		{"name":"hop","samplers":[{"input":0,"output":2,"interpolation":"STEP"}],"channels":[{"sampler":0,"target":{"node":1,"path":"translation"}}]},
		{"name":"glide","samplers":[{"input":0,"output":3,"interpolation":"CUBICSPLINE"}],"channels":[{"sampler":0,"target":{"node":1,"path":"translation"}}]},
		{"samplers":[{"input":0,"output":4}],"channels":[{"sampler":0,"target":{"node":2,"path":"scale"}}]}]`)
}

func loadRig(data []byte) (*body.Rig, error) { return body.LoadRig(at.File("a.gltf", data), "a.gltf") }

var (
	puppet = at.Must(loadRig(puppetFile()))
	figure = at.Must(body.NewFigure(puppet, body.FigureConfig{Aim: []string{"chest"}, Hitboxes: []body.Hitbox{
		{Part: "arm", From: "chest", To: "hand", Radius: 0.05},
		{Part: "head", From: "head", Radius: 0.1, FromOffset: v(0.1, 0, 0.2)},
		{Part: "foot", From: "foot", Radius: 0.1, ToOffset: v(0.2, 0, 0)},
	}}))
)

func TestTheHandGoesWhereThePoseSays(t *testing.T) {
	check := func(pose body.Pose, want geom.Vec3) {
		t.Helper()
		if got := figure.Hitboxes(pose, geom.Vec3{}, 0, nil)[0].B; !(got.Dist(want) < 1e-5) {
			t.Errorf("%+v: %v, want %v", pose, got, want)
		}
	}
	r := rand.New(rand.NewPCG(4, 4))
	for range 50 {
		u, blend := r.Float64(), r.Float64()
		phase, chest := 2*math.Pi*(u+float64(r.IntN(5)-2)), v(0, 0, 1.5)
		check(body.Pose{Clip: swing, Phase: phase}, chest.Add(geom.Direction(u*2*math.Pi/3, 0)))
		check(body.Pose{Clip: rest, Other: swing, OtherPhase: phase, Blend: blend}, chest.Add(geom.Direction(blend*u*2*math.Pi/3, 0)))
		check(body.Pose{Clip: hop, Phase: phase, Pitch: u}, chest.Add(geom.Direction(0, u)))
		check(body.Pose{Clip: grow, Phase: phase}, v(1+u, 0, 1.5))
		hermite := (2*u*u*u-3*u*u+1)*2 + 2*(u*u*u-2*u*u+u)*4 + (3*u*u-2*u*u*u)*4 - 2*(u*u*u-u*u)
		check(body.Pose{Clip: glide, Phase: phase}, v(1, 0, hermite/2+0.5))
	}
	check(body.Pose{Clip: hop, Phase: puppet.Clips()[hop].Phase(time.Minute)}, v(1, 0, 2.5))
	check(body.Pose{Clip: 99, Blend: math.NaN()}, v(1, 0, 1.5))
	check(body.Pose{Clip: swing, Phase: math.Inf(1)}, v(1, 0, 1.5))
}

func TestHitboxesFollowTheFigure(t *testing.T) {
	got := figure.Hitboxes(body.Pose{Clip: rest, Pitch: math.Pi / 2}, v(10, 0, 0), math.Pi/2, make([]lagcomp.Shape, 1))
	for i, want := range []lagcomp.Shape{
		{}, lagcomp.Capsule("arm", v(10, 0, 1.5), v(10, 0, 2.5), 0.05), lagcomp.Sphere("head", v(10, -0.7, 1.6), 0.1),
		lagcomp.Capsule("foot", v(9.5, 0, 0), v(9.5, 0.2, 0), 0.1),
	} {
		if s := got[i]; s.Part != want.Part || s.Radius != want.Radius || s.A.Dist(want.A)+s.B.Dist(want.B) > 1e-6 || (s.A == s.B) != (want.A == want.B) {
			t.Errorf("%+v, want %+v", s, want)
		}
	}
	giant := at.Must(body.NewFigure(puppet, body.FigureConfig{Scale: 2, Hitboxes: []body.Hitbox{{From: "head", Radius: 1, FromOffset: v(0, 1, 0)}}}))
	if got := giant.Hitboxes(body.Pose{Pitch: 1}, geom.Vec3{}, 0, nil)[0]; got.A.Dist(v(0, 1, 4)) > 1e-6 || got.Radius != 1 {
		t.Errorf("at twice the size: %+v", got)
	}
}

func TestARigListsItsClipsAndJoints(t *testing.T) {
	if clips := puppet.Clips(); len(clips) != 4 || clips[grow] != (body.Clip{Name: "clip 3", Length: 2 * time.Second}) || at.Must(puppet.Clip("glide")) != glide {
		t.Errorf("%v", clips)
	}
	if joints := puppet.Joints(body.Pose{Clip: rest}); len(joints) != 5 || !slices.Contains(joints, body.Joint{Name: "hand", Pos: v(0, -1, 1.5)}) {
		t.Errorf("%v", joints)
	}
}

func TestPosingIsConcurrentAndDoesNotAllocate(t *testing.T) {
	pose := func(i int, shapes []lagcomp.Shape) []lagcomp.Shape {
		return figure.Hitboxes(body.Pose{Phase: float64(i), Other: glide, OtherPhase: 1, Blend: 0.3, Pitch: 0.2}, v(1, 2, 3), 1, shapes[:0])
	}
	shapes := pose(0, nil)
	if n := testing.AllocsPerRun(10, func() { pose(1, shapes) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
	var rooms sync.WaitGroup
	for i := range 4 {
		want := pose(i, nil)
		rooms.Go(func() {
			for range 500 {
				if got := pose(i, nil); !slices.Equal(got, want) {
					t.Errorf("%v, want %v", got, want)
					return
				}
			}
		})
	}
	rooms.Wait()
}

func TestMistakesWithRigsAreNamed(t *testing.T) {
	edited := func(old, replacement string) error {
		_, err := loadRig([]byte(strings.Replace(string(puppetFile()), old, replacement, 1)))
		return err
	}
	configured := func(config body.FigureConfig) error {
		_, err := body.NewFigure(puppet, config)
		return err
	}
	_, noClip := puppet.Clip("dance")
	for want, err := range map[string]error{
		"no skin": edited("skins", "extras"), `two joints are called "head"`: edited(`"hand"`, `"head"`), "no node 9": edited("[4,3", "[9,3"),
		"one value for each": edited("CUBICSPLINE", "LINEAR"), "has a matrix": edited(`"node":6`, `"node":0`), "metres": edited("[0,2,0]", "[0,1e300,0]"),
		"no sampler 5": edited(`"sampler":0`, `"sampler":5`), `no clip "dance"`: noClip,
		`no joint "Armature"`: configured(body.FigureConfig{Hitboxes: []body.Hitbox{{From: "Armature", Radius: 1}}}),
		"Radius":              configured(body.FigureConfig{Hitboxes: []body.Hitbox{{From: "head"}}}),
		`"neck"`:              configured(body.FigureConfig{Aim: []string{"neck"}}), "Scale": configured(body.FigureConfig{Scale: -1}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRig(f *testing.F) {
	f.Add(puppetFile(), 2, 1.0)
	f.Fuzz(func(t *testing.T, data []byte, clip int, phase float64) {
		rig, err := loadRig(data)
		if err != nil {
			return
		}
		pose := body.Pose{Clip: clip, Phase: phase, Blend: 0.5}
		joints := rig.Joints(pose)
		last := joints[len(joints)-1]
		dressed := at.Must(body.NewFigure(rig, body.FigureConfig{Hitboxes: []body.Hitbox{{From: last.Name, Radius: 1}}}))
		if got := dressed.Hitboxes(pose, geom.Vec3{}, -math.Pi/2, nil)[0].A; got.Dist(last.Pos) > 1e-6*(1+last.Pos.Len()) {
			t.Fatalf("the hitbox is at %v, and its joint at %v", got, last.Pos)
		}
	})
}

func TestTheRewindRestoresTheAnimation(t *testing.T) {
	type dancer struct {
		body.State
		Pose body.Pose
	}
	type world = netcode.World[dancer]
	hitboxes := func(s *dancer, shapes []lagcomp.Shape) []lagcomp.Shape {
		return figure.Hitboxes(s.Pose, s.Pos, 0, shapes)
	}
	match := at.Must(netsim.NewMatch(netcode.Game[dancer, struct{}]{
		State:    func(s *dancer, f *wire.Fields) { s.Declare(f, 100); s.Pose.Declare(f) },
		Hitboxes: hitboxes,
		Start:    func(w *world) { w.Spawn(dancer{}) },
		Join:     func(*world, netcode.Player) dancer { return dancer{State: body.State{Pos: v(0, 0, 9)}} },
		Step:     func(w *world, e *netcode.Entity[dancer], _ struct{}) { e.State.Pose.Phase += 2 * math.Pi * w.Dt() },
	}, netcode.ServerConfig{}, 1))
	verdicts := map[string]int{}
	match.OnShot = func(shot *netcode.ShotRecord) { verdicts[string(shot.Outcome)+" "+shot.Part]++ }
	player := at.Must(match.Join(reference, netcode.ClientConfig{}))
	match.Run(2 * time.Second)
	frames, aims := 0, map[geom.Vec3]bool{}
	player.OnFrame = func(frame *netcode.Frame[dancer]) {
		if frames++; frames%13 == 0 {
			target := &frame.Entities[slices.IndexFunc(frame.Entities, func(e netcode.Drawn[dancer]) bool { return e.Owner == 0 })]
			hand := hitboxes(&target.State, nil)[0].B
			aims[hand] = true
			at.Must(frame.Shoot(hand.Sub(frame.Muzzle).Unit()))
		}
	}
	match.Run(5 * time.Second)
	if len(verdicts) != 1 || verdicts["hit arm"] < 15 || len(aims) < 15 {
		t.Errorf("shots at the swinging hand, in %d places: %v", len(aims), verdicts)
	}
}
