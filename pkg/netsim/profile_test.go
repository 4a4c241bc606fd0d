package netsim

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestNamedProfilesHaveTheirPublishedNumbers(t *testing.T) {
	want := []string{
		"lan: 1 ms, no loss",
		"broadband: 15 ± 2 ms, 0.1% loss",
		"reference: 95 ± 15 ms, no loss",
		"mobile: 80 ± 30 ms, 5% loss, reorders",
		"awful: 95 ± 15 ms, 10% loss in bursts of 6, reorders, 1% duplicates",
		"wifi: 15 ± 5 ms, 0.5% loss, stalls of 50ms to 250ms about every 2s, outages of 300ms about every 20s",
		"narrow: 20 ms, no loss, 16000 bytes/s, queue of 200",
		"far: 225 ± 10 ms, 1% loss",
	}
	if len(Profiles()) != len(want) {
		t.Fatalf("%d profiles, want %d", len(Profiles()), len(want))
	}
	for _, line := range want {
		name, _, _ := strings.Cut(line, ":")
		p, err := ProfileNamed(name)
		if err != nil || p.Validate() != nil || p.String() != line {
			t.Errorf("got %q (%v, %v), want %q", p, err, p.Validate(), line)
		}
	}
}

func TestUnknownProfileListsTheChoices(t *testing.T) {
	_, err := ProfileNamed("dialup")
	if err == nil || !strings.Contains(err.Error(), `"dialup": choose from lan, broadband`) {
		t.Fatalf("got %v", err)
	}
}

func TestImpossibleProfileIsRefusedByField(t *testing.T) {
	for _, c := range []struct {
		cause   string
		profile Profile
	}{
		{"link delay", Profile{Delay: -1}},
		{"link delay", Profile{Delay: time.Hour}},
		{"link jitter", Profile{Delay: 1, Jitter: 2}},
		{"link jitter", Profile{Jitter: -1}},
		{"link loss", Profile{Loss: 5}},
		{"link loss", Profile{Loss: math.NaN()}},
		{"link burst", Profile{Burst: 0.5}},
		{"link burst", Profile{Burst: math.Inf(1)}},
		{"more than bursts", Profile{Loss: 0.9, Burst: 2}},
		{"link duplicate", Profile{Duplicate: -0.1}},
		{"link bandwidth", Profile{Bandwidth: -1}},
		{"link queue", Profile{Queue: -1}},
		{"link stalls", Profile{Stalls: Spells{Every: time.Second}}},
		{"link stalls", Profile{Stalls: Spells{Every: time.Second, Shortest: 2, Longest: 1}}},
		{"link outages", Profile{Outages: Spells{Shortest: 1, Longest: 1}}},
	} {
		if err := c.profile.Validate(); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%#v: got %v, want %q", c.profile, err, c.cause)
		}
	}
}
