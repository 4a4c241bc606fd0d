package ballistics_test

import (
	"testing"

	"github.com/hindsight/hindsight/internal/testkit/vectors"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/ballistics"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
)

func TestSpreadVectors(t *testing.T) {
	var s vectors.Sheet
	r := determinism.Seed(11)
	for _, spread := range []float64{0.001, 0.05, 1} {
		for count := range uint32(200) {
			dice := ballistics.NewDice(r.Uint64(), int(count%4), count)
			for _, aim := range []geom.Vec3{vectors.Point(&r, 1).Unit(), {Z: -1}} {
				s.Add(dice.Scatter(aim, spread), dice.Scatter(aim, spread))
			}
		}
		s.Sum("800 pellets within %v", spread)
	}
	s.Check(t, "spread")
}

// crowd is targets of one shape each.
type crowd []lagcomp.Shape

func (c crowd) Len() int                 { return len(c) }
func (c crowd) Position(i int) geom.Vec3 { return c[i].A }
func (c crowd) Shapes(i int, shapes []lagcomp.Shape) []lagcomp.Shape {
	return append(shapes, c[i])
}

func strewn(r *determinism.Rand, each int) (shapes []lagcomp.Shape) {
	for range each {
		a, b, c, d := vectors.Point(r, 4), vectors.Point(r, 4), vectors.Point(r, 4), vectors.Point(r, 4)
		shapes = append(shapes,
			lagcomp.Sphere("", a, 0.3), lagcomp.Capsule("", b, b.Add(vectors.Point(r, 1)), 0.2),
			lagcomp.Box("", c, c.Add(geom.Vec3{X: 0.1, Y: 1, Z: 0.7})),
			lagcomp.TurnedBox("", d, geom.Vec3{X: 0.1, Y: 1, Z: 0.7}, geom.Turn(a, b.X)))
	}
	return shapes
}

func TestSweepVectors(t *testing.T) {
	var s vectors.Sheet
	r := determinism.Seed(12)
	targets, cover := crowd(strewn(&r, 10)), strewn(&r, 3)
	var shards []level.Triangle
	for range 20 {
		a := vectors.Point(&r, 4)
		shards = append(shards, level.Triangle{A: a, B: a.Add(vectors.Point(&r, 2)), C: a.Add(vectors.Point(&r, 2))})
	}
	mesh, err := level.New(shards, nil)
	vectors.Must(t, err)
	cover = append(cover, mesh.Shape(vectors.Point(&r, 1), geom.Turn(vectors.Point(&r, 1), 1)))
	for _, bullet := range []ballistics.Bullet{{Radius: 0.3}, {Penetration: 0.8}, {Radius: 0.1, Penetration: 2}} {
		var field ballistics.Range
		field.Set(targets, cover, -1, 2)
		met := 0
		for range 1000 {
			ray := lagcomp.Between(vectors.Point(&r, 6), vectors.Point(&r, 6))
			contacts, distance := field.Follow(ray, &bullet)
			s.Digest, met = s.Digest.AddFloat(distance), met+len(contacts)
			for _, c := range contacts {
				if s.Digest = s.Digest.Add(int64(c.Target)).AddFloat(c.Distance, c.Thickness, c.Power); c.Target >= 0 {
					s.Add(ballistics.Nearest(&c.Shape, ray.At(c.Distance)))
				}
			}
		}
		s.Sum("%d contacts of 1000 rays of radius %v and penetration %v", met, bullet.Radius, bullet.Penetration)
	}
	s.Check(t, "sweep")
}
