package lagcomp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

type figure struct {
	at     geom.Vec3
	shapes []lagcomp.Shape
}

type crowd []figure

func (c crowd) Len() int                 { return len(c) }
func (c crowd) Position(i int) geom.Vec3 { return c[i].at }

func (c crowd) Shapes(i int, shapes []lagcomp.Shape) []lagcomp.Shape {
	return append(shapes, c[i].shapes...)
}

func ballAt(part string, x, y float64) figure {
	return figure{point(x, y, 0), []lagcomp.Shape{lagcomp.Sphere(part, point(x, y, 0), 1)}}
}

func TestWhatBecomesOfARay(t *testing.T) {
	wall := lagcomp.Box("wall", point(6, -1, -1), point(7, 1, 1))
	door := ballAt("door", 5, 0)
	door.shapes[0].Cover = true
	hit := func(target int, part string, distance float64) lagcomp.Impact {
		return lagcomp.Impact{Outcome: lagcomp.Hit, Reason: lagcomp.Struck, Target: target, Part: part, Distance: distance}
	}
	for name, c := range map[string]struct {
		walls   []lagcomp.Shape
		targets crowd
		want    lagcomp.Impact
	}{
		"the nearer of two": {nil, crowd{ballAt("far", 9, 0), ballAt("near", 3, 0)}, hit(2, "near", 2)},
		"before a wall":     {[]lagcomp.Shape{wall}, crowd{ballAt("a", 3, 0)}, hit(1, "a", 2)},
		"behind a wall": {[]lagcomp.Shape{wall}, crowd{ballAt("a", 9, 0)}, lagcomp.Impact{
			Outcome: lagcomp.Miss, Reason: lagcomp.Blocked, Target: 1, Part: "a", Distance: 6, Covered: true, Cover: wall,
		}},
		"behind a door and a wall": {[]lagcomp.Shape{wall}, crowd{ballAt("a", 9, 0), door}, lagcomp.Impact{
			Outcome: lagcomp.Miss, Reason: lagcomp.Blocked, Target: 1, Part: "a", Distance: 4, Covered: true, Cover: door.shapes[0],
		}},
		"a door is no target": {nil, crowd{door}, lagcomp.Impact{
			Outcome: lagcomp.Miss, Reason: lagcomp.NoTarget, Target: -1, Distance: 4, Covered: true, Cover: door.shapes[0],
		}},
		"wide": {nil, crowd{ballAt("a", 3, 4), ballAt("b", 9, -1.5)}, lagcomp.Impact{
			Outcome: lagcomp.Miss, Reason: lagcomp.Wide, Target: 2, Part: "b", Distance: 20, Gap: 0.5,
		}},
		"out of range": {nil, crowd{ballAt("a", 24, 0)}, lagcomp.Impact{
			Outcome: lagcomp.Miss, Reason: lagcomp.Wide, Target: 1, Part: "a", Distance: 20, Gap: 3,
		}},
		"alone": {nil, nil, lagcomp.Impact{Outcome: lagcomp.Miss, Reason: lagcomp.NoTarget, Target: -1, Distance: 20}},
	} {
		caster, ray := lagcomp.Caster{Walls: c.walls}, lagcomp.Between(point(0, 0, 0), point(20, 0, 0))
		if got := caster.Cast(ray, append(crowd{ballAt("shooter", 0, 0)}, c.targets...), 0); got != c.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
		if got := caster.Covered(ray, c.targets); got != (c.want.Covered || c.walls != nil) {
			t.Errorf("%s: Covered is %v", name, got)
		}
	}
}

func TestAnEndlessRayCanMiss(t *testing.T) {
	ray := lagcomp.Ray{Dir: point(1, 0, 0), Range: math.Inf(1)}
	crate := figure{shapes: []lagcomp.Shape{lagcomp.Box("crate", point(50, 2, -1), point(51, 3, 1))}}
	if got := new(lagcomp.Caster).Cast(ray, crowd{crate}, -1); got.Reason != lagcomp.Wide || math.Abs(got.Gap-2) > 1e-3 {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAWallBetweenTwoPointsPartsThem(t *testing.T) {
	caster := lagcomp.Caster{Walls: []lagcomp.Shape{lagcomp.Box("", point(6, -1, -1), point(6, 1, 1))}}
	for to, want := range map[geom.Vec3]bool{{}: true, {X: 5.9}: true, {X: 6.1}: false, {X: 12, Y: 1.9}: false, {X: 12, Y: 2.1}: true} {
		if caster.Clear(geom.Vec3{}, to) != want || caster.Clear(to, geom.Vec3{}) != want {
			t.Errorf("to %v: want %v both ways", to, want)
		}
	}
}

func TestReachChangesNoVerdictInACrowd(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	reasons := map[lagcomp.Reason]int{}
	plain, quick := lagcomp.Caster{}, lagcomp.Caster{Reach: 1.5*math.Sqrt(3) + 1.1}
	for range 1000 {
		targets := make(crowd, 1+random.IntN(30))
		for i := range targets {
			at := randomPoint(random, 12)
			targets[i] = figure{at, []lagcomp.Shape{randomShape(random, at), randomShape(random, at)}}
			targets[i].shapes[1].Cover = random.IntN(3) == 0
		}
		plain.Walls = []lagcomp.Shape{randomShape(random, geom.Vec3{})}
		quick.Walls = plain.Walls
		ray := lagcomp.Between(randomPoint(random, 12), randomPoint(random, 12))

		first := ray.Range
		for _, f := range append(crowd{{shapes: plain.Walls}}, targets[1:]...) {
			for _, shape := range f.shapes {
				if distance, hit := shape.Intersect(ray); hit {
					first = min(first, distance)
				}
			}
		}
		want, got := plain.Cast(ray, targets, 0), quick.Cast(ray, targets, 0)
		if got != want || got.Distance != first || quick.Strike(ray, targets, 0).Outcome != want.Outcome {
			t.Fatalf("the first shape is at %v:\n   with Reach %+v\nwithout Reach %+v", first, got, want)
		}
		reasons[got.Reason]++
	}
	if len(reasons) != 5 {
		t.Errorf("only these came up: %v", reasons)
	}
}
