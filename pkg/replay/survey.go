package replay

import (
	"fmt"
	"iter"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/wire"
)

// maxListed bounds each list of a [Survey].
const maxListed = 1 << 16

// Survey is what a whole recording holds.
type Survey struct {
	Ticks, Shots int      // a launch is no shot, as in the log
	Players      []Person // in the order that they came, spectators too
	Levels       []string // in the order that they were played
	Damage       []Damage
}

// Person is someone who was in a match, from the first tick that has them to the last.
type Person struct {
	ID           wire.PlayerID
	Tag          string // as the log has it
	Spectator    bool
	Joined, Left time.Duration
}

// Damage is a part of a file that cannot be read.
type Damage struct {
	Offset int64
	After  time.Duration // the last tick before it that can
	Err    error
}

func (d Damage) Error() string {
	return fmt.Sprintf("at byte %d, after %v: %v", d.Offset, d.After, d.Err)
}

// Moment is a frame that a player reported or fired from. [Player.Show] draws it.
type Moment struct {
	Player wire.PlayerID
	// Time is where the player's own timeline stood, and so its place in the recording. Drawn is the render
	// instant, which the log calls view_ms.
	Time, Drawn time.Duration
	Shot        uint32 // that was fired from it, or 0

	view   wire.View
	target wire.ID
	judged []lagcomp.Shape // the target's hitboxes, around the origin
}

// Shot is a shot and its verdict. With Impact it is what the shot's projectile did, and has no frame of its own.
type Shot struct {
	Moment
	Impact      bool
	Decided     time.Duration // the tick that gave the verdict
	Weapon      string
	Outcome     lagcomp.Outcome
	Reason      lagcomp.Reason
	Origin, Dir geom.Vec3
	Distance    float64
	Target      wire.ID // the first that was hit, or for a miss the nearest
	Cover       string  // what stopped a miss
	Hits        []wire.Hit
}

// Survey reads the whole file, and checks it.
func (r *Recording) Survey() (s Survey) {
	places := map[wire.PlayerID]int{}
	r.scan(func(t *tape.Tick) bool {
		s.Ticks++
		for i := range t.Shots {
			if !t.Shots[i].Impact && t.Shots[i].Outcome != string(lagcomp.Launched) {
				s.Shots++
			}
		}
		now := r.time(t.Tick.Instant())
		for _, p := range t.Players {
			if at, known := places[p.ID]; known {
				s.Players[at].Left = now
			} else if len(s.Players) < maxListed {
				places[p.ID], s.Players = len(s.Players), append(s.Players, Person{p.ID, p.Tag, p.Spectator, now, now})
			}
		}
		return true
	}, &s)
	return s
}

// Shots visits every shot and impact, in the order that they were decided.
func (r *Recording) Shots() iter.Seq[Shot] {
	return func(yield func(Shot) bool) {
		r.scan(func(t *tape.Tick) bool {
			for i := range t.Shots {
				if !yield(r.shot(t, &t.Shots[i])) {
					return false
				}
			}
			return true
		}, nil)
	}
}

// ShotsAt returns the shots and impacts that were Decided at a time, and reads only that part of the file.
func (r *Recording) ShotsAt(decided time.Duration) (shots []Shot) {
	t := r.tick(r.instant(decided).Floor())
	for i := 0; t != nil && i < len(t.Shots); i++ {
		shots = append(shots, r.shot(t, &t.Shots[i]))
	}
	return shots
}

// Moments visits each frame that a player reported or fired from, in the order that the server dealt with them.
func (r *Recording) Moments(player wire.PlayerID) iter.Seq[Moment] {
	return func(yield func(Moment) bool) {
		r.scan(func(t *tape.Tick) bool {
			for i := range t.Reports {
				if t.Reports[i].Player == player && !yield(r.moment(&t.Reports[i])) {
					return false
				}
			}
			for i := range t.Shots {
				if s := &t.Shots[i]; s.Player == player && !s.Impact && !yield(r.shot(t, s).Moment) {
					return false
				}
			}
			return true
		}, nil)
	}
}

func (r *Recording) moment(report *tape.Report) Moment {
	return Moment{Player: report.Player, Time: r.time(report.View.Own), Drawn: r.time(report.View.At), view: report.View}
}

func (r *Recording) shot(t *tape.Tick, s *tape.Shot) Shot {
	shot := Shot{
		Moment: r.moment(&s.Report), Impact: s.Impact, Weapon: s.Weapon, Outcome: lagcomp.Outcome(s.Outcome), Reason: lagcomp.Reason(s.Reason),
		Origin: s.Origin, Dir: s.Dir, Distance: s.Distance, Target: s.Target.ID, Hits: tape.Of(t.Hits, s.Hits),
	}
	shot.Decided = r.time(t.Tick.Instant())
	shot.Shot, shot.target, shot.judged = s.Number, s.Target.ID, tape.Of(t.Shapes, s.Target.Shapes)
	if shot.Outcome == lagcomp.Miss {
		shot.Cover = s.Part
	}
	if s.Impact {
		shot.Time, shot.Drawn = shot.Decided, shot.Decided
	}
	return shot
}

// scan visits every tick that can be read. With a survey it reads the rows and the levels too, and lists the damage.
func (r *Recording) scan(visit func(*tape.Tick) bool, s *Survey) {
	var after time.Duration
	damaged := func(at int64, err error) {
		if s != nil && len(s.Damage) < maxListed {
			s.Damage = append(s.Damage, Damage{at, after, err})
		}
	}
	for at, reported := int64(preambleSize), false; at < r.file.size; {
		found, ok := r.file.next(at, r.file.size)
		switch {
		case reported:
		case !ok && r.file.size-at < headSize:
			damaged(at, errCutOff)
		case !ok || found.at > at:
			damaged(at, errDamaged)
		}
		if !ok {
			return
		}
		var ticks []tape.Tick
		var err error
		if found.Kind == kindBlock {
			ticks, err = r.read(&found, s != nil)
		} else if found.Kind == kindLevel && s != nil {
			err = r.listLevel(&found, s)
		}
		// Bytes may be missing from a damaged record, so the next one can start before its end.
		if at, reported = found.end(), err != nil; reported {
			at = found.at + headSize
			damaged(found.at, err)
		}
		for i := range ticks {
			if after = r.time(ticks[i].Tick.Instant()); !visit(&ticks[i]) {
				return
			}
		}
	}
}

func (r *Recording) listLevel(found *record, s *Survey) error {
	l, err := r.readLevel(found)
	if err == nil && len(s.Levels) < maxListed {
		s.Levels = append(s.Levels, l.Name)
	}
	return err
}
