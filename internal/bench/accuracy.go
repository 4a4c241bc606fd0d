// Package bench measures Hindsight beside fair baselines: how true its verdicts are, how many bytes
// it sends and how much CPU it takes.
package bench

import (
	"cmp"
	"fmt"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Accuracy is a run of bots in virtual time.
type Accuracy struct {
	Profile   netsim.Profile
	Arena     arena.Options
	Server    netcode.ServerConfig
	Client    netcode.ClientConfig
	Kind      bot.Kind
	Parts     []string // what the bots aim at, in turn; the default is the head
	Bots      int
	Shots     int // the run ends once this many are fired
	FrameRate int // 0 is 60
	Budget    int // bytes a snapshot; 0 is no limit
	Seed      uint64
}

// AccuracyResult is what a run found. Shots by the dead are left out.
type AccuracyResult struct {
	Profile string `json:"profile"`

	Shots         int                    `json:"shots"`
	Hits          int                    `json:"hits"`
	Misses        int                    `json:"misses"`
	Refused       int                    `json:"refused"`
	Refusals      map[lagcomp.Reason]int `json:"refusals"`
	TimestampHits int                    `json:"timestamp_hits"`
	PresentHits   int                    `json:"present_hits"`
	// Astray counts hits on another target or part than the one aimed at.
	Astray int `json:"astray"`
	// WorstError is the furthest that a struck target was judged from where it was drawn.
	WorstError float64 `json:"worst_error_m"`
	// Unanswered counts shots without exactly one record and one verdict.
	Unanswered int `json:"unanswered"`

	Coasted     float64 `json:"coasted_share"`
	MeanDelay   float64 `json:"mean_delay_ms"` // behind the mean arrival of snapshots
	LargestJump float64 `json:"largest_jump_m"`
	PacketLoss  float64 `json:"packet_loss"`
	Deferred    int     `json:"deferred_entities"`
}

type shotKey struct {
	player wire.PlayerID
	number uint32
}

type firedShot struct {
	bot.Shot
	part              string
	records, verdicts int
}

// place is where a target was last drawn, to measure its jump to the next frame.
type place struct {
	position geom.Vec3
	since    wire.Tick
	frame    int
}

type accuracyRun struct {
	Accuracy
	AccuracyResult
	match  *netsim.Match[arena.State, arena.Input]
	fired  map[shotKey]*firedShot
	lag    time.Duration
	frames int
}

// Run plays the match.
func (a Accuracy) Run() (AccuracyResult, error) {
	match, err := netsim.NewMatch(a.Arena.Game(), a.Arena.Configure(a.Server), a.Seed)
	if err != nil {
		return AccuracyResult{}, err
	}
	r := &accuracyRun{Accuracy: a, match: match, fired: map[shotKey]*firedShot{}}
	r.AccuracyResult = AccuracyResult{Profile: a.Profile.Name, Refusals: map[lagcomp.Reason]int{}}
	match.OnShot = r.record
	var players []*netsim.Player[arena.State, arena.Input]
	for n := range a.Bots {
		player, err := match.Join(a.Profile, a.Client)
		if err != nil {
			return AccuracyResult{}, err
		}
		r.drive(player, bot.New(a.Kind, a.Seed+uint64(n)))
		players = append(players, player)
	}
	for before := -1; len(r.fired) < a.Shots; {
		if len(r.fired) == before {
			return AccuracyResult{}, fmt.Errorf("the bots found nothing to shoot at after %v", match.Now)
		}
		before = len(r.fired)
		match.Run(time.Minute / 4)
	}
	match.Run(5 * time.Second)
	r.total(players)
	return r.AccuracyResult, nil
}

func (r *accuracyRun) drive(player *netsim.Player[arena.State, arena.Input], mind *bot.Bot) {
	player.FrameTime = time.Second / time.Duration(cmp.Or(r.FrameRate, 60))
	places, frames := map[wire.ID]place{}, 0
	player.OnFrame = func(f *netcode.Frame[arena.State]) {
		id := player.Welcome().Player
		if r.Budget > 0 {
			r.match.Server.SetSnapshotBudget(id, r.Budget)
		}
		for _, v := range f.Verdicts {
			r.fired[shotKey{id, v.Shot}].verdicts++
		}
		if frames++; f.Self != nil {
			r.lag, r.frames = r.lag+r.match.Now-f.Time, r.frames+1
			r.measureJumps(f, places, frames)
		}
		if len(r.fired) >= r.Accuracy.Shots {
			mind.Every = 0
		}
		if shot, fired := mind.Play(f); fired {
			r.fired[shotKey{id, shot.Number}] = &firedShot{Shot: shot, part: mind.Part}
			if len(r.Parts) > 0 {
				mind.Part = r.Parts[int(shot.Number)%len(r.Parts)]
			}
		}
		player.Input = mind.Input
	}
}

func (r *accuracyRun) measureJumps(f *netcode.Frame[arena.State], places map[wire.ID]place, frame int) {
	for i := range f.Entities {
		e := &f.Entities[i]
		if before := places[e.ID]; e.State.Kind == arena.Target {
			if before.frame == frame-1 && before.since == e.Since {
				r.LargestJump = max(r.LargestJump, before.position.Dist(e.Position))
			}
			places[e.ID] = place{e.Position, e.Since, frame}
		}
	}
}

func (r *accuracyRun) record(record *netcode.ShotRecord) {
	if record.Impact {
		return
	}
	shot, result := r.fired[shotKey{record.Player.ID, record.Number}], &r.AccuracyResult
	if shot.records++; record.Reason == lagcomp.ShooterDead || record.Outcome == lagcomp.Launched {
		return
	}
	result.Shots++
	switch record.Outcome {
	case lagcomp.Refused:
		result.Refused++
		result.Refusals[record.Reason]++
		return
	case lagcomp.Hit:
		result.Hits++
		if record.Target != shot.Target || record.Part != shot.part {
			result.Astray++
		} else {
			result.WorstError = max(result.WorstError, record.TargetPos.Dist(shot.Drawn))
		}
	default:
		result.Misses++
	}
	if record.TimestampOutcome == lagcomp.Hit {
		result.TimestampHits++
	}
	if record.PresentOutcome == lagcomp.Hit {
		result.PresentHits++
	}
}

func (r *accuracyRun) total(players []*netsim.Player[arena.State, arena.Input]) {
	for _, shot := range r.fired {
		if shot.records != 1 || shot.verdicts != 1 {
			r.Unanswered++
		}
	}
	var frames, coasted, sent, lost int
	for _, player := range players {
		stats, link := player.Stats(), player.Down.Stats()
		frames, coasted, sent, lost = frames+stats.Frames, coasted+stats.CoastedFrames, sent+link.Sent, lost+link.Lost
	}
	r.Coasted, r.PacketLoss = float64(coasted)/float64(frames), float64(lost)/float64(sent)
	r.MeanDelay = (r.lag/time.Duration(r.frames) - r.Accuracy.Profile.Delay).Seconds() * 1000
	r.Deferred = r.match.Server.Stats().DeferredEntities
}
