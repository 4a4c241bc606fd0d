package playback

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

// How many of each the text lists. The JSON has them all.
const maxRows, maxNames = 200, 10

// summary is what --json prints, and what the page starts from.
type summary struct {
	Room       string    `json:"room"`
	Started    time.Time `json:"started"`
	Bytes      int64     `json:"bytes"`
	Tick       float64   `json:"tick_ms"`
	Start      float64   `json:"start_ms"`
	End        float64   `json:"end_ms"`
	Ticks      int       `json:"ticks"`
	Players    int       `json:"players"`
	Spectators int       `json:"spectators"`
	tally
	Levels []string `json:"levels"`
	Roster []person `json:"roster"`
	Damage []damage `json:"damage"`

	places map[wire.PlayerID]int // in the roster
}

// tally counts as a report does: a launch is no shot.
type tally struct {
	Shots    int `json:"shots"`
	Hits     int `json:"hits"`
	Misses   int `json:"misses"`
	Refused  int `json:"refused"`
	Launches int `json:"launches"`
}

type person struct {
	ID        wire.PlayerID `json:"id"`
	Tag       string        `json:"player"`
	Spectator bool          `json:"spectator"`
	Joined    float64       `json:"joined_ms"`
	Left      float64       `json:"left_ms"`
	tally
}

type damage struct {
	Offset int64   `json:"offset"`
	After  float64 `json:"after_ms"`
	Detail string  `json:"detail"`
}

// summarise leaves the shots to be counted.
func summarise(r *replay.Recording, size int64) summary {
	survey := r.Survey()
	s := summary{
		Room: r.Room, Started: r.Started, Bytes: size, Tick: millis(r.Tick), Start: millis(r.Start), End: millis(r.End), Ticks: survey.Ticks,
		Levels: append([]string{}, survey.Levels...), Roster: []person{}, Damage: []damage{}, places: map[wire.PlayerID]int{},
	}
	for i, p := range survey.Players {
		s.places[p.ID], s.Roster = i, append(s.Roster, person{ID: p.ID, Tag: p.Tag, Spectator: p.Spectator, Joined: millis(p.Joined), Left: millis(p.Left)})
		if p.Spectator {
			s.Spectators++
		}
	}
	s.Players = len(s.Roster) - s.Spectators
	for _, d := range survey.Damage {
		s.Damage = append(s.Damage, damage{d.Offset, millis(d.After), d.Err.Error()})
	}
	return s
}

func (s *summary) count(shot *replay.Shot) {
	if shot.Impact {
		return
	}
	s.add(shot.Outcome)
	if at, ok := s.places[shot.Player]; ok {
		s.Roster[at].add(shot.Outcome)
	}
}

func (t *tally) add(outcome lagcomp.Outcome) {
	switch outcome {
	case lagcomp.Launched:
		t.Launches++
	case lagcomp.Hit:
		t.Hits++
	case lagcomp.Miss:
		t.Misses++
	default:
		t.Refused++
	}
	t.Shots = t.Hits + t.Misses + t.Refused
}

func (s *summary) find(tag string) (wire.PlayerID, error) {
	var tags []string
	for _, p := range s.Roster {
		if p.Tag == tag {
			return p.ID, nil
		}
		tags = append(tags, p.Tag)
	}
	return 0, fmt.Errorf("%q is not in this recording, which has %s", tag, cmp.Or(some(tags), "nobody"))
}

func some(names []string) string {
	if more := len(names) - maxNames; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), more)
	}
	return strings.Join(names, ", ")
}

func (s *summary) writeText(w io.Writer) error {
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Room\t%s\nBegun\t%s\n", cli.Printable(s.Room), s.Started.Format("2006-01-02 15:04:05 MST"))
	fmt.Fprintf(table, "Time\t%s to %s, in %d ticks at %.0f Hz\n", clock(s.Start), clock(s.End), s.Ticks, 1000/s.Tick)
	if fmt.Fprintf(table, "Size\t%.1f kB", float64(s.Bytes)/1e3); s.Ticks > 0 {
		fmt.Fprintf(table, ", or %.0f kB a minute", 60*float64(s.Bytes)/(float64(s.Ticks)*s.Tick))
	}
	if strings.Join(s.Levels, "") != "" {
		fmt.Fprintf(table, "\nLevels\t%s", cli.Printable(some(s.Levels)))
	}
	if fmt.Fprintf(table, "\nPlayers\t%d", s.Players); s.Spectators > 0 {
		fmt.Fprintf(table, ", and %d watching", s.Spectators)
	}
	fmt.Fprintf(table, "\nShots\t%d: %d hit, %d missed, %d refused\n", s.Shots, s.Hits, s.Misses, s.Refused)
	if s.Launches > 0 {
		fmt.Fprintf(table, "Launches\t%d\n", s.Launches)
	}
	table.Flush()

	// The name is last, so that a long or wide one moves no figure.
	const row = "%9v %9v %6v %6v %6v %7v %8v  %s\n"
	if len(s.Roster) > 0 {
		fmt.Fprintf(&out, "\n"+row, "From", "To", "Shots", "Hits", "Misses", "Refused", "Launches", "Player")
	}
	for _, p := range s.Roster[:min(len(s.Roster), maxRows)] {
		name := cli.Printable(p.Tag)
		if p.Spectator {
			name += " (watching)"
		}
		fmt.Fprintf(&out, row, clock(p.Joined), clock(p.Left), p.Shots, p.Hits, p.Misses, p.Refused, p.Launches, name)
	}
	if more := len(s.Roster) - maxRows; more > 0 {
		fmt.Fprintf(&out, "and %d more, which --json lists\n", more)
	}
	if len(s.Damage) > 0 {
		out.WriteString("\n")
	}
	s.writeDamage(&out)
	_, err := out.WriteTo(w)
	return err
}

func (s *summary) writeDamage(w io.Writer) {
	for _, d := range s.Damage[:min(len(s.Damage), maxNames)] {
		fmt.Fprintf(w, "Left out: at byte %d, after %s, %s.\n", d.Offset, clock(d.After), cli.Printable(d.Detail))
	}
	if more := len(s.Damage) - maxNames; more > 0 {
		fmt.Fprintf(w, "Left out: %d more places, which --json lists.\n", more)
	}
}

// clock gives a time as the page does: 1:02.5, or 1:01:02.5.
func clock(ms float64) string {
	tenths := int64(ms / 100)
	minutes, rest := tenths/600, fmt.Sprintf("%02d.%d", tenths%600/10, tenths%10)
	if minutes >= 60 {
		return fmt.Sprintf("%d:%02d:%s", minutes/60, minutes%60, rest)
	}
	return fmt.Sprintf("%d:%s", minutes, rest)
}
