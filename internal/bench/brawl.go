package bench

import (
	"math"
	"math/rand/v2"

	"github.com/hindsight/hindsight/internal/arena/trace"
)

// Brawl is the built-in match: a made-up trace about as hard as a real one, with running at 8 m/s, sharp turns,
// jumps, restless aim, deaths and teleports. It is the same every time.
func Brawl(players int) *trace.Trace {
	const ticks = 120 * tickRate
	random := rand.New(rand.NewPCG(7, 7))
	t := &trace.Trace{Ticks: make([][]trace.Sample, ticks)}
	for player := range players {
		s := trace.Sample{Player: player}
		var vx, vy, heading float64
		for n, dead := 0, 0; n < ticks; n, dead = n+1, dead-1 {
			if random.IntN(300) == 0 {
				s.X, s.Y, s.Life, dead = random.Float64()*40-20, random.Float64()*40-20, s.Life+1, random.IntN(2)*20
			}
			if random.IntN(10) == 0 {
				heading = math.Atan2(-s.Y, -s.X) + random.NormFloat64()*1.5
			}
			vx, vy = vx+(9*math.Cos(heading)-vx)*0.3, vy+(9*math.Sin(heading)-vy)*0.3
			s.X, s.Y, s.Z = s.X+vx/tickRate, s.Y+vy/tickRate, max(math.Sin(float64(n+9*player)/4), 0)
			s.Yaw, s.Pitch = math.Atan2(vy, vx)*180/math.Pi, 0.95*s.Pitch+2*random.NormFloat64()
			if dead <= 0 {
				t.Ticks[n] = append(t.Ticks[n], s)
			}
		}
	}
	return t
}
