package quicsession

import (
	"slices"
	"testing"

	"github.com/hindsight/hindsight/pkg/wire"
)

// These are released, and must never change.
func TestTheALPNsAreTheGoldenOnes(t *testing.T) {
	first, latest := offer(wire.Version), offer(wire.LatestVersion)
	if !slices.Equal(first, []string{"hindsight"}) || !slices.Equal(latest, []string{"hindsight/2", "hindsight"}) {
		t.Errorf("offered %q and %q", first, latest)
	}
}
