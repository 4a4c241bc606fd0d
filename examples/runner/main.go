// Command runner replays "Smooth everyone else's movement", a tutorial of the Rust library plaza,
// through a Hindsight server and client. It prints the tutorial's three tables, and then three shots
// that the tutorial's rewind by timestamp would miss.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/wire"
)

// When each snapshot arrives over the tutorial's seeded link, in its three programs.
var (
	steady = []int{
		154, 208, 233, 305, 335, 394, 447, 493, 549, 593, 648, 688, 746, 808, 832, 898, 934, 1007, 1032, 1098, 1155, 1198, 1233,
	}
	withGap   = slices.Concat(steady[:16], slices.Repeat([]int{lost}, 6), []int{1233, 1285, 1360})
	withShots = slices.Concat(steady[:14], []int{848, 884, 957, 982, 1048, 1105, 1133, 1185, 1260, 1302, 1334, 1397, 1449})
)

const shortCoast = 150 * time.Millisecond

var tables = []struct {
	title string
	print func(io.Writer) error
}{
	{"Draw a remote entity in the past", interpolate},
	{"Coast through a gap", coast},
	{"Judge a shot against what the shooter saw", rewind},
	{"Shoot during the gap", shootInGap},
}

func main() {
	for _, table := range tables {
		fmt.Printf("# %s\n", table.title)
		if err := table.print(os.Stdout); err != nil {
			log.Fatal(err)
		}
		fmt.Println()
	}
}

// compare plays a script twice: with some steps of drawing switched off, and with all of them on.
func compare(s script, off wire.Switches) (without, with *playback, err error) {
	if with, err = s.play(); err != nil {
		return nil, nil, err
	}
	s.switches = off
	without, err = s.play()
	return without, with, err
}

func trueX(ms int) float64 { return runnerAt(duration(ms)).Pos.X }

func interpolate(out io.Writer) error {
	newest, smooth, err := compare(script{length: 1270, snapshots: steady}, wire.Switches{NoInterpolation: true, NoCoasting: true})
	if err != nil {
		return err
	}
	for i, seen := range smooth.sightings {
		if seen.now >= 1160 {
			fmt.Fprintf(out, "t=%4dms  drawing %4dms  newest x=%.2f  interpolated x=%.2f  true x=%.2f\n",
				seen.now, seen.drawing, newest.sightings[i].x, seen.x, trueX(seen.drawing))
		}
	}
	return nil
}

func coast(out io.Writer) error {
	held, coasted, err := compare(script{length: 1400, coast: shortCoast, snapshots: withGap}, wire.Switches{NoCoasting: true})
	if err != nil {
		return err
	}
	for i, seen := range coasted.sightings {
		if seen.drawing >= 750 && seen.drawing%tickTime == 0 {
			fmt.Fprintf(out, "drawing %4dms  held x=%.2f  coasted x=%.2f  true x=%.2f\n",
				seen.drawing, held.sightings[i].x, seen.x, trueX(seen.drawing))
		}
	}
	fmt.Fprintf(out, "renders past the coasting cap: %d\n", coasted.client.Stats().CappedFrames)
	return nil
}

func rewind(out io.Writer) error {
	run, err := script{length: 1500, snapshots: withShots, shots: map[int]int{730: 812, 1020: 1118, 1310: 1420}}.play()
	if err != nil {
		return err
	}
	for _, s := range run.fired {
		fmt.Fprintf(out, "server %4dms  shot at x=%.2f, drawn at %dms\n", s.serverTime, s.aim.x, s.aim.drawing)
		fmt.Fprintf(out, "    against the present: x=%.2f  %s\n", s.present.Pos.X, s.presentOutcome)
		fmt.Fprintf(out, "    rewound to %dms: x=%.2f  %s\n", millis(s.record.View), s.record.TargetPos.X, s.record.Outcome)
	}
	return nil
}

// shootInGap fires at a runner that is drawn where it never was: coasting, then cutting the corner.
func shootInGap(out io.Writer) error {
	shots := map[int]int{1200: 1200 + oneWay, 1250: 1250 + oneWay, 1300: 1300 + oneWay}
	run, err := script{length: 1500, coast: shortCoast, snapshots: withGap, shots: shots}.play()
	if err != nil {
		return err
	}
	for _, s := range run.fired {
		fmt.Fprintf(out, "shot at x=%.2f, drawn at %dms\n", s.aim.x, s.aim.drawing)
		fmt.Fprintf(out, "    rewound by timestamp: x=%.2f, %.2f away  %s\n",
			s.byTimestamp.Pos.X, s.byTimestamp.Pos.X-s.aim.x, s.record.TimestampOutcome)
		fmt.Fprintf(out, "    rewound to the view:  x=%.2f  %s\n", s.record.TargetPos.X, s.record.Outcome)
	}
	return nil
}
