package trace

import (
	"math"
	"slices"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
)

func (s Sample) position() geom.Vec3 { return geom.Vec3{X: s.X, Y: s.Y, Z: s.Z} }

// Middle implements [arena.Trace].
func (t *Trace) Middle() geom.Vec3 {
	var sum geom.Vec3
	var count float64
	for _, samples := range t.Ticks {
		for _, s := range samples {
			sum, count = sum.Add(geom.Vec3{X: s.X, Y: s.Y}), count+1
		}
	}
	return sum.Scale(1 / max(count, 1))
}

// Replay implements [arena.Trace]: one target for each living player, round and round.
func (t *Trace) Replay() func(*netcode.World[arena.State]) {
	return (&replay{ticks: t.Ticks, targets: map[int]*target{}}).advance
}

type replay struct {
	ticks   [][]Sample
	targets map[int]*target // by player
	lap     int
}

type target struct {
	*netcode.Entity[arena.State]
	life int
}

func (r *replay) advance(w *netcode.World[arena.State]) {
	elapsed := int(w.Time() / Period)
	lap, at := elapsed/len(r.ticks), elapsed%len(r.ticks)
	now, next := r.ticks[at], r.ticks[min(at+1, len(r.ticks)-1)]
	fraction := float64(w.Time()%Period) / float64(Period)
	for player, e := range r.targets {
		if !slices.ContainsFunc(now, func(s Sample) bool { return s.Player == player }) {
			w.Remove(e.Entity)
			delete(r.targets, player)
		}
	}
	for _, from := range now {
		to := from
		if at := slices.IndexFunc(next, func(s Sample) bool { return s.Player == from.Player && s.Life == from.Life }); at >= 0 {
			to = next[at]
		}
		e := r.targets[from.Player]
		if e == nil {
			e = &target{Entity: w.Spawn(arena.Figure(arena.Target, from.position()))}
			r.targets[from.Player] = e
		}
		if e.life != from.Life || lap != r.lap {
			w.Teleport(e.Entity)
		}
		const radians = math.Pi / 180
		e.life = from.Life
		e.State.StepTo(from.position().Lerp(to.position(), fraction))
		e.State.Yaw = (from.Yaw + float64(math.Remainder(to.Yaw-from.Yaw, 360)*fraction)) * radians
		e.State.Pitch = -(from.Pitch + float64((to.Pitch-from.Pitch)*fraction)) * radians
	}
	r.lap = lap
}
