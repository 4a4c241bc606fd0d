package body_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	at "github.com/hindsight/hindsight/pkg/internal/assettest"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
)

func BenchmarkMove(b *testing.B) {
	at.InEachLevel(b, func(b *testing.B, m *level.Mesh, rays []lagcomp.Ray) {
		scene, places := sceneOf(m), floorsUnder(m, rays)
		var s body.State
		for i := 0; b.Loop(); i++ {
			if i%40 == 0 {
				s = body.State{Pos: places[i/40%len(places)]}
			}
			person.Move(scene, &s, body.Intent{Walk: geom.Direction(float64(i/40), 0).Scale(6.5)}, 0.05)
		}
	})
}

// mannequin has the joints and the clips that the benchmark asks of the knight. Each clip turns every joint
// through 25 seeded keys.
func mannequin() *body.Rig {
	const keys = 25
	joints := [][2]string{{"hips"}, {"spine", "hips"}, {"chest", "spine"}, {"head", "chest"}} // and their parents
	for _, s := range []string{".l", ".r"} {
		joints = append(joints, [][2]string{
			{"upperarm" + s, "chest"}, {"lowerarm" + s, "upperarm" + s}, {"hand" + s, "lowerarm" + s},
			{"upperleg" + s, "hips"}, {"lowerleg" + s, "upperleg" + s}, {"foot" + s, "lowerleg" + s},
		}...)
	}
	var nodes, skin, clips []string
	for n, joint := range joints {
		var children []string
		for child := range joints {
			if joints[child][1] == joint[0] {
				children = append(children, fmt.Sprint(child))
			}
		}
		nodes = append(nodes, fmt.Sprintf(`{"name":%q,"translation":[0,0.3,0],"children":[%s]}`, joint[0], strings.Join(children, ",")))
		skin = append(skin, fmt.Sprint(n))
	}
	var g at.GLTF
	r, times := rand.New(rand.NewPCG(1, 1)), make([]float32, keys)
	for key := range times {
		times[key] = float32(key) / (keys - 1)
	}
	g.Floats(1, times...)
	for clip, name := range []string{"Running_A", "Idle"} {
		var samplers, channels []string
		for n := range joints {
			var turns []float32
			for range keys {
				q := geom.Turn(at.Point(r, 1).Unit(), r.Float64())
				turns = append(turns, float32(q.X), float32(q.Y), float32(q.Z), float32(q.W))
			}
			g.Floats(4, turns...)
			samplers = append(samplers, fmt.Sprintf(`{"input":0,"output":%d}`, 1+clip*len(joints)+n))
			channels = append(channels, fmt.Sprintf(`{"sampler":%d,"target":{"node":%[1]d,"path":"rotation"}}`, n))
		}
		clips = append(clips, fmt.Sprintf(`{"name":%q,"samplers":[%s],"channels":[%s]}`, name, strings.Join(samplers, ","), strings.Join(channels, ",")))
	}
	return at.Must(loadRig(g.Embedded(fmt.Sprintf(`"skins":[{"joints":[%s]}],"nodes":[%s],"animations":[%s]`,
		strings.Join(skin, ","), strings.Join(nodes, ","), strings.Join(clips, ",")))))
}

// runner returns what poses ten hitboxes on a rig, between two clips.
func runner(rig *body.Rig) func() []lagcomp.Shape {
	config := body.FigureConfig{Aim: []string{"spine", "chest"}, Hitboxes: []body.Hitbox{{From: "head", Radius: 0.3}, {From: "hips", To: "chest", Radius: 0.3}}}
	for _, side := range []string{".l", ".r"} {
		for _, ends := range [][2]string{{"upperarm", "lowerarm"}, {"lowerarm", "hand"}, {"upperleg", "lowerleg"}, {"lowerleg", "foot"}} {
			config.Hitboxes = append(config.Hitboxes, body.Hitbox{From: ends[0] + side, To: ends[1] + side, Radius: 0.1})
		}
	}
	dressed := at.Must(body.NewFigure(rig, config))
	pose := body.Pose{Clip: at.Must(rig.Clip("Running_A")), Other: at.Must(rig.Clip("Idle")), OtherPhase: 1, Blend: 0.3}
	var shapes []lagcomp.Shape
	return func() []lagcomp.Shape {
		pose.Phase += 0.1
		shapes = dressed.Hitboxes(pose, geom.Vec3{}, 1, shapes[:0])
		return shapes
	}
}

func TestTheMannequinMovesEveryHitbox(t *testing.T) {
	next := runner(mannequin())
	before := append([]lagcomp.Shape(nil), next()...)
	for n, shape := range next() {
		if len(before) != 10 || shape.B == before[n].B {
			t.Errorf("hitbox %d of %d stood still", n, len(before))
		}
	}
}

func BenchmarkHitboxes(b *testing.B) {
	run := func(b *testing.B, rig *body.Rig) {
		for next := runner(rig); b.Loop(); {
			next()
		}
	}
	b.Run("mannequin", func(b *testing.B) { run(b, mannequin()) })
	b.Run("knight", func(b *testing.B) { run(b, at.Must(body.LoadRig(at.Real(b), "knight.glb"))) })
}
