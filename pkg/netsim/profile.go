package netsim

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const (
	defaultQueue = 1000
	maxDelay     = time.Minute
)

// Profile describes one direction of a network path. The zero value is a perfect link.
type Profile struct {
	Name string

	// Each packet's delay is uniform in Delay ± Jitter.
	Delay, Jitter time.Duration

	// Loss is the long-run share of packets lost, from 0 to 1.
	Loss float64

	// Burst is the mean number of packets lost in a row, in a Gilbert model that keeps the same
	// long-run Loss. With 0 or 1, losses are independent.
	Burst float64

	// Duplicate is the share of surviving packets that arrive twice, from 0 to 1.
	Duplicate float64

	// Reorder lets a packet overtake a slower one. Otherwise it waits behind it, so delays stay
	// within their range but lean to its top when packets are close together.
	Reorder bool

	// Bandwidth is in bytes a second, headers included. 0 is unlimited.
	Bandwidth int

	// Queue is how many packets the link holds, delayed ones included. A full link drops the
	// newest. 0 means 1000.
	Queue int

	// Packets sent during one of the Stalls are held until it ends, as when a radio waits its turn.
	Stalls Spells

	// Packets sent during one of the Outages are lost, on top of Loss.
	Outages Spells
}

// Profiles returns the named profiles: five from the best link to the worst, then three that are
// each hard in a way of their own.
func Profiles() []Profile {
	const ms = time.Millisecond
	return []Profile{
		{Name: "lan", Delay: 1 * ms},
		{Name: "broadband", Delay: 15 * ms, Jitter: 2 * ms, Loss: 0.001},
		{Name: "reference", Delay: 95 * ms, Jitter: 15 * ms},
		{Name: "mobile", Delay: 80 * ms, Jitter: 30 * ms, Loss: 0.05, Reorder: true},
		{Name: "awful", Delay: 95 * ms, Jitter: 15 * ms, Loss: 0.1, Burst: 6, Duplicate: 0.01, Reorder: true},
		{
			Name: "wifi", Delay: 15 * ms, Jitter: 5 * ms, Loss: 0.005,
			Stalls:  Spells{Every: 2 * time.Second, Shortest: 50 * ms, Longest: 250 * ms},
			Outages: Spells{Every: 20 * time.Second, Shortest: 300 * ms, Longest: 300 * ms},
		},
		{Name: "narrow", Delay: 20 * ms, Bandwidth: 128_000 / 8, Queue: 200},
		{Name: "far", Delay: 225 * ms, Jitter: 10 * ms, Loss: 0.01},
	}
}

// ProfileNamed returns one of [Profiles], or an error that lists their names.
func ProfileNamed(name string) (Profile, error) {
	var names []string
	for _, p := range Profiles() {
		if p.Name == name {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return Profile{}, fmt.Errorf("unknown link profile %q: choose from %s", name, strings.Join(names, ", "))
}

// Validate names the first field that no link could honour.
func (p Profile) Validate() error {
	const spellRule = "must last over 0 and at most half of their period, which is at most a day"
	switch {
	case p.Delay < 0 || p.Delay > maxDelay:
		return fmt.Errorf("link delay %v is not between 0 and %v", p.Delay, maxDelay)
	case p.Jitter < 0 || p.Jitter > p.Delay:
		return fmt.Errorf("link jitter %v is not between 0 and the delay, %v", p.Jitter, p.Delay)
	case !within(p.Loss, 0, 1):
		return fmt.Errorf("link loss %v is not a share between 0 and 1", p.Loss)
	case p.Burst != 0 && !within(p.Burst, 1, 1e6):
		return fmt.Errorf("link burst %v is neither 0 nor between 1 and a million packets", p.Burst)
	case p.bursty() && p.Loss > p.Burst/(p.Burst+1):
		// At least one packet gets through between two bursts.
		return fmt.Errorf("link loss %v is more than bursts of %v packets can add up to", p.Loss, p.Burst)
	case !within(p.Duplicate, 0, 1):
		return fmt.Errorf("link duplicate %v is not a share between 0 and 1", p.Duplicate)
	case p.Bandwidth < 0:
		return fmt.Errorf("link bandwidth %d is negative", p.Bandwidth)
	case p.Queue < 0:
		return fmt.Errorf("link queue %d is negative", p.Queue)
	case !p.Stalls.valid():
		return fmt.Errorf("link stalls of %s %s", p.Stalls.describe(), spellRule)
	case !p.Outages.valid():
		return fmt.Errorf("link outages of %s %s", p.Outages.describe(), spellRule)
	}
	return nil
}

// String describes the profile in one line, such as "mobile: 80 ± 30 ms, 5% loss, reorders".
func (p Profile) String() string {
	var line strings.Builder
	fmt.Fprintf(&line, "%s: %.6g", cmp.Or(p.Name, "custom"), p.Delay.Seconds()*1000)
	if p.Jitter > 0 {
		fmt.Fprintf(&line, " ± %.6g", p.Jitter.Seconds()*1000)
	}
	if p.Loss > 0 {
		fmt.Fprintf(&line, " ms, %.6g%% loss", p.Loss*100)
	} else {
		line.WriteString(" ms, no loss")
	}
	if p.bursty() {
		fmt.Fprintf(&line, " in bursts of %.6g", p.Burst)
	}
	if p.Reorder {
		line.WriteString(", reorders")
	}
	if p.Duplicate > 0 {
		fmt.Fprintf(&line, ", %.6g%% duplicates", p.Duplicate*100)
	}
	if p.Bandwidth > 0 {
		fmt.Fprintf(&line, ", %d bytes/s", p.Bandwidth)
	}
	if p.Queue > 0 {
		fmt.Fprintf(&line, ", queue of %d", p.Queue)
	}
	if p.Stalls.Every > 0 {
		line.WriteString(", stalls of " + p.Stalls.describe())
	}
	if p.Outages.Every > 0 {
		line.WriteString(", outages of " + p.Outages.describe())
	}
	return line.String()
}

func (p Profile) bursty() bool { return p.Loss > 0 && p.Burst > 1 }

func (p Profile) mustBeValid() {
	if err := p.Validate(); err != nil {
		panic("netsim: " + err.Error())
	}
}

// within is false for NaN.
func within(x, low, high float64) bool { return x >= low && x <= high }
