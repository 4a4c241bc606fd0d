package netcode_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// aboard returns where a frame has a rider, as its carrier sees it.
func aboard(f *yardFrame, carrier, rider wire.ID) vec {
	deck := f.Get(carrier)
	return geom.Turn(up, -deck.State.Yaw).Rotate(f.Get(rider).Position.Sub(deck.Position))
}

func TestRidersAreDrawnAndHitWhereTheyStandOnTheirCarrier(t *testing.T) {
	rides := map[string]figure{
		"lift": {Speed: vec{Z: 3}}, "falling lift": {Speed: vec{Z: -3}}, "car": {Speed: vec{X: 20}}, "turning car": {Speed: vec{X: 20}, Turning: 1},
	}
	for name, ride := range rides {
		for _, predicted := range []bool{false, true} {
			for _, link := range []string{"reference", "awful"} {
				t.Run(fmt.Sprint(name, "/predicted=", predicted, "/", link), func(t *testing.T) {
					t.Parallel()
					testRide(t, ride, predicted, link)
				})
			}
		}
	}
}

func testRide(t *testing.T, ride figure, predicted bool, link string) {
	y := newYard(t, netcode.ServerConfig{}, 3)
	deck := y.world.Spawn(figure{Deck: true})
	deck.Predicted = predicted
	shooter, front := y.join(named(t, link), netcode.ClientConfig{}), y.join(named(t, "reference"), netcode.ClientConfig{})
	y.Run(2 * time.Second)
	y.put(shooter, vec{Z: 0.05})
	y.put(front, vec{X: 3, Z: 0.05})
	back := y.world.Spawn(figure{State: body.State{Pos: vec{X: -3, Y: 1, Z: 0.05}}})
	y.Run(2 * time.Second)
	deck.State.Speed, deck.State.Turning = ride.Speed, ride.Turning
	y.Run(2 * time.Second)

	seats := map[wire.ID]vec{y.avatar(shooter).ID(): {}, y.avatar(front).ID(): {X: 3}, back.ID(): {X: -3, Y: 1}}
	corrections, began, worst := shooter.Stats().Corrections, deck.State.Pos, 0.0
	shooter.each = func(f *yardFrame) {
		for id, seat := range seats {
			worst = max(worst, aboard(f, deck.ID(), id).Dist(seat))
		}
		_, _ = f.Shoot(f.Get(back.ID()).Position.Add(eyes).Sub(f.Muzzle))
	}
	y.Run(8 * time.Second)
	// A turn rounds each rider's place anew in every tick.
	if limit := 0.03 + 0.1*ride.Turning; worst > limit || deck.State.Pos.Dist(began) < 20 {
		t.Errorf("a rider was drawn %.3f m from its place, and the deck went %.1f m", worst, deck.State.Pos.Dist(began))
	}
	hits := 0
	for _, record := range y.records {
		switch {
		case record.Outcome == lagcomp.Hit && record.Target == back.ID() && record.Part == "head":
			hits++
			if off := record.Origin.Add(record.Dir.Scale(record.Distance + radius)).Dist(record.TargetPos.Add(eyes)); off > 0.001 {
				t.Fatalf("it was judged %v m from where it was drawn", off)
			}
		case link == "reference" || record.Reason != lagcomp.TooOld && record.Reason != lagcomp.Drift:
			t.Fatalf("%+v", record)
		}
	}
	if corrections = shooter.Stats().Corrections - corrections; hits < 400 || corrections > 0 || link == "awful" && shooter.Stats().Loss == 0 {
		t.Errorf("%d hits and %d corrections; %+v", hits, corrections, shooter.Stats())
	}
}

func TestAWalkAndAJumpOnAMovingDeckArePredicted(t *testing.T) {
	for _, predicted := range []bool{false, true} {
		y := newYard(t, netcode.ServerConfig{}, 3)
		deck := y.world.Spawn(figure{Deck: true})
		deck.Predicted = predicted
		p := y.join(named(t, "reference"), netcode.ClientConfig{})
		y.Run(2 * time.Second)
		y.put(p, vec{Z: 0.05})
		y.Run(time.Second)
		deck.State.Speed = vec{X: 20, Z: 1}
		y.Run(3 * time.Second)
		before, frames, last, highest := p.Stats().Corrections, 0, vec{}, 0.0
		p.each = func(f *yardFrame) {
			at := aboard(f, deck.ID(), f.Self.ID)
			if at.Dist(last) > 0.2 {
				t.Fatalf("predicted %v: it jumped from %v to %v", predicted, last, at)
			}
			frames, last, highest = frames+1, at, max(highest, at.Z)
			p.Input = body.Intent{Walk: vec{X: float64(frames/60%2*6 - 3)}, Jump: frames%120 == 5}
		}
		if y.Run(8 * time.Second); p.Stats().Corrections != before || highest < 1 || y.avatar(p).State.On != deck.ID() {
			t.Errorf("predicted %v: %d corrections, and it jumped %.2f m", predicted, p.Stats().Corrections-before, highest)
		}
	}
}

func TestACarrierCanRideButNotInARing(t *testing.T) {
	y := newYard(t, netcode.ServerConfig{}, 3)
	// The order of the ids must not matter.
	rider := y.world.Spawn(figure{State: body.State{Pos: vec{Z: 2.05}}})
	car, ferry := y.world.Spawn(figure{State: body.State{Pos: vec{Z: 2}}, Deck: true}), y.world.Spawn(figure{Deck: true})
	ferry.Predicted, car.State.On = true, ferry.ID()
	p := y.join(named(t, "reference"), netcode.ClientConfig{})
	y.Run(2 * time.Second)
	y.put(p, vec{X: 2, Z: 2.05})
	y.Run(time.Second)
	ferry.State.Speed, car.State.Speed = vec{Y: 10}, vec{X: 5}
	y.Run(2 * time.Second)
	p.each = func(f *yardFrame) {
		if a, b, c := aboard(f, car.ID(), f.Self.ID), aboard(f, car.ID(), rider.ID()), aboard(f, ferry.ID(), car.ID()); a.Dist(vec{X: 2}) > 0.03 || b.Len() > 0.03 || !near(c.Y, 0, 0.001) {
			t.Fatalf("the riders are at %v and %v, and the car at %v", a, b, c)
		}
	}
	y.Run(2 * time.Second)
	p.each, ferry.State.On = nil, car.ID()
	before := ferry.State.Pos
	if y.Run(time.Second); !near(ferry.State.Pos.Dist(before), 10, 0.6) {
		t.Errorf("a ring went %v m in a second", ferry.State.Pos.Dist(before))
	}
}
