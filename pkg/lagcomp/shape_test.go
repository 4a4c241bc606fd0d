package lagcomp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

func point(x, y, z float64) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

// randomPoint often lands on whole metres, so that rays run along axes and faces too.
func randomPoint(random *rand.Rand, limit float64) geom.Vec3 {
	axis := func() float64 {
		v := (random.Float64()*2 - 1) * limit
		if random.IntN(3) == 0 {
			return math.Trunc(v)
		}
		return v
	}
	return point(axis(), axis(), axis())
}

func randomShape(random *rand.Rand, around geom.Vec3) lagcomp.Shape {
	a, b, radius := around.Add(randomPoint(random, 1.5)), around.Add(randomPoint(random, 1.5)), 0.1+random.Float64()
	return []lagcomp.Shape{
		lagcomp.Sphere("sphere", a, radius), lagcomp.Capsule("capsule", a, b, radius), lagcomp.Box("box", a, b),
	}[random.IntN(3)]
}

func TestDistanceToEachShape(t *testing.T) {
	sphere := lagcomp.Sphere("", point(1, 0, 0), 2)
	capsule := lagcomp.Capsule("", point(0, 0, 0), point(0, 0, 4), 1)
	box := lagcomp.Box("", point(2, 0, 2), point(0, 2, 0))
	for name, c := range map[string]struct {
		shape lagcomp.Shape
		from  geom.Vec3
		want  float64
	}{
		"outside a sphere":  {sphere, point(4, 4, 0), 3},
		"inside a sphere":   {sphere, point(2, 1, 0), 0},
		"beside a capsule":  {capsule, point(3, 4, 2), 4},
		"above a capsule":   {capsule, point(3, 0, 8), 4},
		"below a capsule":   {capsule, point(0, 0, -3), 2},
		"inside a capsule":  {capsule, point(0.5, 0, 4.5), 0},
		"off a box's face":  {box, point(1, 1, 5), 3},
		"off a box's edge":  {box, point(5, -4, 1), 5},
		"off a box's point": {box, point(-1, -4, 10), 9},
		"inside a box":      {box, point(1, 1, 1), 0},
	} {
		if got := c.shape.Distance(c.from); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestRaysAtTheEdgesOfShapes(t *testing.T) {
	const miss = -1
	sphere := lagcomp.Sphere("", point(5, 0, 0), 1)
	capsule := lagcomp.Capsule("", point(5, 0, 0), point(8, 0, 0), 1)
	box := lagcomp.Box("", point(4, -1, -1), point(6, 1, 1))
	for _, shape := range []lagcomp.Shape{sphere, capsule, box} {
		for name, c := range map[string]struct {
			from         geom.Vec3
			length, want float64
		}{
			"head on":           {point(0, 0, 0), 10, 4},
			"just long enough":  {point(0, 0, 0), 4, 4},
			"just too short":    {point(0, 0, 0), 3.999, miss},
			"from inside":       {point(5, 0.5, 0), 10, 0},
			"of no length":      {point(5, 0, 0), 0, 0},
			"from beyond":       {point(9.5, 0, 0), 10, miss},
			"a hair wide":       {point(0, 1.000001, 0), 10, miss},
			"from far away":     {point(-996, 0, 0), 1000, 1000},
			"endless":           {point(0, 0, 0), math.Inf(1), 4},
			"endless, and wide": {point(0, 2, 0), math.Inf(1), miss},
		} {
			got, hit := shape.Intersect(lagcomp.Ray{Origin: c.from, Dir: point(1, 0, 0), Range: c.length})
			if hit != (c.want != miss) || hit && got != c.want {
				t.Errorf("%+v, %s: got %v, %v; want %v", shape, name, got, hit, c.want)
			}
		}
	}
}

const marchStep = 0.004

// march walks a ray in small steps, and returns where it is first in the shape and how near it comes.
func march(shape *lagcomp.Shape, ray *lagcomp.Ray) (entry, nearest float64) {
	nearest = math.Inf(1)
	for along := 0.0; along < ray.Range+marchStep; along += marchStep {
		at := min(along, ray.Range)
		if nearest = min(nearest, shape.Distance(ray.At(at))); nearest == 0 {
			return at, 0
		}
	}
	return math.Inf(1), nearest
}

func TestRaysAndGapsAgreeWithWalkingTheRay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	seen := map[string]int{}
	for range 3000 {
		shape := randomShape(random, geom.Vec3{})
		ray := lagcomp.Between(randomPoint(random, 4), randomPoint(random, 2))
		if axis := shape.B.Sub(shape.A); axis.Len() > 0 && random.IntN(8) == 0 {
			ray.Dir = axis.Unit()
		}
		entry, nearest := march(&shape, &ray)
		impact := new(lagcomp.Caster).Cast(ray, crowd{{shapes: []lagcomp.Shape{shape}}}, -1)
		seen[shape.Part+" "+string(impact.Outcome)]++

		// A graze can fall between two steps, so a hit is held to being on the shape and no later than the walk's.
		switch distance, hit := shape.Intersect(ray); {
		case hit != (impact.Outcome == lagcomp.Hit):
			t.Fatalf("%+v, %+v: the shape says %v and the caster %+v", shape, ray, hit, impact)
		case hit && (shape.Distance(ray.At(distance)) > 1e-9 || distance > entry+1e-9 || distance < 0):
			t.Fatalf("%+v, %+v: entered at %v, and the walk at %v", shape, ray, distance, entry)
		case !hit && (nearest == 0 && impact.Gap > 1e-9 || math.Abs(impact.Gap-nearest) > marchStep):
			t.Fatalf("%+v, %+v: missed by %v, and the walk by %v", shape, ray, impact.Gap, nearest)
		case !hit && entry < ray.Range-marchStep && shape.Radius > 0:
			t.Fatalf("%+v, %+v: missed, and the walk entered at %v", shape, ray, entry)
		}
	}
	for _, part := range []string{"sphere", "capsule", "box"} {
		if seen[part+" hit"] < 50 || seen[part+" miss"] < 50 {
			t.Errorf("too few of some case: %v", seen)
		}
	}
}
