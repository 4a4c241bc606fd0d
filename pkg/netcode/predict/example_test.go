package predict_test

import (
	"fmt"

	"github.com/hindsight/hindsight/pkg/netcode/predict"
)

func ExampleHeld() {
	ship := predict.Held[int, int]{Step: func(x *int, throttle int) { *x += throttle }}
	for tick := range 5 {
		if number, send := ship.Advance(10); send {
			fmt.Println("tick", tick, "sends input", number)
		}
	}
	// The server has held input 1 for two ticks, against a current.
	ship.Hear(17, 1, 2)
	fmt.Println("predicted at", ship.State)
	// Output:
	// tick 0 sends input 1
	// tick 2 sends input 1
	// tick 4 sends input 1
	// predicted at 47
}

func ExampleRoute() {
	hero := predict.Route[string]{At: "gate", Plan: func(_, to string) []string { return []string{"yard", "hall", to} }}
	order := hero.Go("tower")
	for hero.Advance() {
		fmt.Println("walks to the", hero.At)
	}
	fmt.Println(hero.Hear("yard", false, order), hero.At)
	fmt.Println(hero.Hear("hall", true, order), hero.At) // the tower was locked
	// Output:
	// walks to the yard
	// walks to the hall
	// walks to the tower
	// on_route tower
	// settled hall
}
