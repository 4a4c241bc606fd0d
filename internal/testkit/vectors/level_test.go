package vectors

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
)

// shards is a floor strewn with triangles, loaded from a file with a concave face.
func shards(t *testing.T, r *determinism.Rand) *level.Mesh {
	text := "v -40 0 40\nv 40 0 40\nv 40 0 -40\nv 0 0 -30\nv -40 0 -40\nf 1 2 3 4 5\n"
	for i := range 600 {
		centre := geom.Vec3{X: Within(r, 12), Y: Within(r, 1), Z: Within(r, 12)}
		for range 3 {
			p := centre.Add(Point(r, 1))
			text += fmt.Sprintln("v", p.X, p.Y, p.Z)
		}
		text += fmt.Sprintln("usemtl", i%7, "\nf -3 -2 -1")
	}
	mesh, err := level.Load(fstest.MapFS{"a.obj": {Data: []byte(text)}}, "a.obj")
	Must(t, err)
	return mesh
}

func TestLevelVectors(t *testing.T) {
	var s Sheet
	r := determinism.Seed(7)
	mesh := shards(t, &r)
	s.Note("%d triangles in %d bytes: %x", mesh.Len(), len(mesh.Encode()), mesh.Hash())
	hits := 0
	add := func(hit level.Hit, ok bool) {
		if s.Add(hit.Point, hit.Normal); ok {
			s.Digest, hits = s.Digest.AddFloat(hit.Distance).AddText(fmt.Sprint(hit.Material, hit.Back)), hits+1
		}
	}
	for range 2000 {
		from, to := Point(&r, 8), Point(&r, 8)
		ray, capsule := lagcomp.Between(from, to), level.Capsule{A: from, B: from.Add(Point(&r, 1)), Radius: 0.4}
		first, ok := mesh.Cast(ray)
		add(first, ok)
		add(mesh.CastPast(ray, first))
		add(mesh.Sweep(capsule, to))
		add(mesh.Overlap(capsule))
	}
	s.Sum("%d hits of rays, sweeps and overlaps", hits)
	s.Check(t, "level")
}

func TestBodyVectors(t *testing.T) {
	var s Sheet
	r := determinism.Seed(8)
	mesh := shards(t, &r)
	controller, err := body.NewController(body.Config{})
	Must(t, err)
	var scene body.Scene
	scene.AddShapes(0, mesh.Shape(geom.Vec3{X: 0.1}, geom.Turn(geom.Vec3{X: 0.1, Z: 1}, 1)))
	for range 20 {
		p := Point(&r, 3)
		scene.AddShapes(1, lagcomp.Box("", p, p.Add(Point(&r, 2))), lagcomp.Capsule("", p.Scale(2), p.Scale(2.2), 0.4))
	}
	// Nothing is rounded here, which would hide nearly every difference.
	for range 60 {
		state := body.State{Pos: Point(&r, 3).Add(geom.Vec3{Z: 3})}
		in := body.Intent{Walk: Point(&r, 6), Crouch: r.IntN(4) == 0}
		for range 50 {
			in.Jump = r.IntN(20) == 0
			ground := controller.Move(&scene, &state, in, 0.05)
			s.Add(state.Pos, state.Fine, state.Vel, ground.Normal)
		}
	}
	s.Sum("3000 moves")
	s.Add(controller.Places(mesh, 8)...)
	s.Sum("places")

	files := character(t, &r)
	still, err := level.Load(files, "a.gltf")
	Must(t, err)
	s.Note("a glTF's triangles and markers: %x", still.Hash())
	rig, err := body.LoadRig(files, "a.gltf")
	Must(t, err)
	figure, err := body.NewFigure(rig, body.FigureConfig{
		Aim: []string{"a"}, Scale: 1.1, Hitboxes: []body.Hitbox{{From: "a", To: "b", Radius: 0.1, ToOffset: Point(&r, 1)}},
	})
	Must(t, err)
	for range 2000 {
		pose := body.Pose{Phase: Within(&r, 7), Other: 1, OtherPhase: Within(&r, 7), Blend: Within(&r, 1), Pitch: Within(&r, 1)}
		shape := figure.Hitboxes(pose, Point(&r, 9), Within(&r, 3), nil)[0]
		s.Add(shape.A, shape.B)
	}
	s.Sum("2000 poses")
	s.Check(t, "body")
}

// character is two joints, two clips and a mesh, all of random numbers.
func character(t *testing.T, r *determinism.Rand) fstest.MapFS {
	numbers := []float32{0, 0.7, 1.3}
	for range 36 {
		numbers = append(numbers, float32(Within(r, 1)))
	}
	data, err := binary.Append(nil, binary.LittleEndian, numbers)
	Must(t, err)
	return fstest.MapFS{"a.gltf": {Data: fmt.Appendf(nil, `{"asset":{"version":"2.0"},
		"buffers":[{"uri":"data:;base64,%s"}],"bufferViews":[{"buffer":0,"byteLength":12},{"buffer":0,"byteOffset":12,"byteLength":144}],
		"accessors":[{"bufferView":0,"componentType":5126,"type":"SCALAR","count":3},{"bufferView":1,"componentType":5126,"type":"VEC4","count":3},
			{"bufferView":1,"componentType":5126,"type":"VEC3","count":9},{"bufferView":1,"componentType":5126,"type":"VEC4","count":9}],
		"meshes":[{"weights":[0.3],"primitives":[{"attributes":{"POSITION":2},"targets":[{"POSITION":2}]}]}],"skins":[{"joints":[0,1]}],
		"nodes":[{"name":"a","children":[1],"rotation":[0.1,0.2,0.3,0.9],"scale":[1.1,0.9,1.3]},
			{"name":"b","children":[2],"mesh":0,"translation":[0.3,0.7,0.1]},{"name":"marker"}],
		"animations":[{"samplers":[{"input":0,"output":1},{"input":0,"output":2,"interpolation":"CUBICSPLINE"}],
			"channels":[{"sampler":0,"target":{"node":0,"path":"rotation"}},{"sampler":1,"target":{"node":1,"path":"translation"}}]},
			{"samplers":[{"input":0,"output":3,"interpolation":"CUBICSPLINE"}],"channels":[{"sampler":0,"target":{"node":1,"path":"rotation"}}]}]}`,
		base64.StdEncoding.EncodeToString(data))}}
}
