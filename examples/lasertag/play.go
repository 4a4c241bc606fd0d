package main

import (
	"context"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host"
)

const (
	frameRate = 30
	ctrlC     = '\x03'
)

var (
	north, south = geom.Vec3{Y: -1}, geom.Vec3{Y: 1}
	west, east   = geom.Vec3{X: -1}, geom.Vec3{X: 1}

	// A terminal reports no key releases, so a player runs on until told otherwise.
	runKeys  = map[byte]geom.Vec3{'w': north, 'a': west, 's': south, 'd': east, ' ': {}}
	fireKeys = map[byte]geom.Vec3{'i': north, 'j': west, 'k': south, 'l': east}
)

// play is a person's client. The host has connected it, and redials if the link fails.
func play(_ context.Context, client *host.Client[State, Input]) error {
	console, err := openConsole()
	if err != nil {
		return err
	}
	defer console.close()

	var input Input
	for ticks := time.Tick(time.Second / frameRate); ; <-ticks {
		f, err := client.Update(input)
		if err != nil {
			return err
		}
		picture := drawField(client.Walls())

		key := console.key()
		if key == 'q' || key == ctrlC {
			return nil
		}
		if way, ok := runKeys[key]; ok {
			input.Move = way
		}
		if aim, ok := fireKeys[key]; ok && !client.TimeUp() {
			if shot, err := f.Shoot(aim); err == nil { // too soon after the last, nothing is fired
				client.Fired(f, shot, 0)
				picture.drawBeam(f, aim)
			}
		}
		picture.drawEntities(f)
		console.show(picture.lines())
	}
}
