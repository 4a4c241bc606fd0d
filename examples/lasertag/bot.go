package main

import (
	"math/rand/v2"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// A bot runs and fires in the same four directions as a person.
var directions = []geom.Vec3{north, west, south, east}

// newTagger returns a bot that looks one way at random, and fires at anyone there. Now and then it turns.
func newTagger(seed uint64, _ netcode.Outbox) func(*frame) host.Turn[Input] {
	const framesPerTurn = 12
	random := rand.New(rand.NewPCG(seed, 0))
	var input Input
	return func(f *frame) (turn host.Turn[Input]) {
		way := directions[random.IntN(len(directions))]
		if impact := f.Trace(way); impact.Outcome == lagcomp.Hit {
			turn.Shot, _ = f.Shoot(way) // while the laser cools down, nothing is fired
			turn.Target = f.Entities[impact.Target].ID
		} else if random.IntN(framesPerTurn) == 0 {
			input.Move = way
		}
		turn.Input = input
		return turn
	}
}
