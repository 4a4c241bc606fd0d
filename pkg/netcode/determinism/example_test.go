package determinism_test

import (
	"fmt"

	"github.com/hindsight/hindsight/pkg/netcode/determinism"
)

func ExampleFixed() {
	const one = determinism.One
	x, y := 3*one/2, 2*one
	length := (x.Mul(x) + y.Mul(y)).Sqrt()
	fmt.Println(length, x.Div(length), length.Floor())
	// Output: 2.5 0.6 2
}

// A client that predicts one shot rolls the same spread as the server, which rolls everyone's.
func ExampleSeed() {
	const matchSeed, tick, shooter = 42, 1200, 7
	server, client := determinism.Seed(matchSeed, tick, shooter), determinism.Seed(matchSeed, tick, shooter)
	fmt.Println(server.IntN(100) == client.IntN(100))
	// Output: true
}

func ExampleNoise() {
	for x := range determinism.Fixed(5) {
		fmt.Printf("%.2f\n", determinism.Noise(42, x*determinism.One/4, 0).Float())
	}
	// Output:
	// 0.11
	// 0.21
	// 0.43
	// 0.64
	// 0.74
}

func ExampleDigest() {
	state := func(health int64, x float64) determinism.Digest { return determinism.Digest(0).Add(health).AddFloat(x) }
	ours := state(100, 0.3)
	fmt.Println(ours == state(100, 0.3), ours == state(100, 0.30000000000000004))
	// Output: true false
}

// A map is ranged over in another order each time.
func ExampleSetDigest() {
	health := map[string]int64{"ann": 100, "bob": 75, "cy": 20}
	var digests [2]determinism.SetDigest
	for i := range digests {
		for name, points := range health {
			digests[i].Add(determinism.Digest(0).AddText(name).Add(points))
		}
	}
	fmt.Println(digests[0] == digests[1])
	// Output: true
}
