package interest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode/interest"
)

func ExampleGrid() {
	var grid interest.Grid
	grid.Fill([]geom.Vec3{{X: 3, Y: 4}, {X: 40}, {X: -9}, {Z: 11}}, 10)
	near := grid.Near(nil, geom.Vec3{})
	slices.Sort(near)
	fmt.Println(near)
	// Output: [0 2]
}

func TestNearFindsExactlyWhatCheckingEveryPointDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var grid interest.Grid
	total := 0
	for round := range 300 {
		// Whole numbers put points on the borders of cells, at exactly the radius, and on each other.
		radius, middle := float64(1+random.IntN(12)), []float64{0, -1e9, 12345.5}[round%3]
		place := func() geom.Vec3 {
			return geom.Vec3{X: middle + float64(random.IntN(41)-20), Y: float64(random.IntN(41) - 20), Z: float64(random.IntN(4))}
		}
		points := make([]geom.Vec3, random.IntN(1<<(round%10)))
		for i := range points {
			points[i] = place()
		}
		grid.Fill(points, radius)
		for range 20 {
			centre, want := place(), []int32{-1}
			for i, p := range points {
				if p.Dist(centre) <= radius {
					want = append(want, int32(i))
				}
			}
			got := grid.Near([]int32{-1}, centre)
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("within %v of %v: got %v, want %v", radius, centre, got, want)
			}
			total += len(got) - 1
		}
	}
	if total < 10_000 {
		t.Errorf("only %d points were near", total)
	}
}

func TestAGridThatWasNeverFilledIsEmpty(t *testing.T) {
	if got := new(interest.Grid).Near(nil, geom.Vec3{}); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestAGridAllocatesOnlyToGrow(t *testing.T) {
	var grid interest.Grid
	var found []int32
	points := make([]geom.Vec3, 500)
	if n := testing.AllocsPerRun(5, func() {
		grid.Fill(points, 10)
		found = grid.Near(found[:0], geom.Vec3{})
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
