package toygame

import (
	"runtime/metrics"
	"testing"
)

// LimitAllocation fails the test if it allocates more than limit bytes from now to its end.
func LimitAllocation(t *testing.T, limit uint64) {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	t.Cleanup(func() {
		metrics.Read(sample)
		if took := sample[0].Value.Uint64() - before; took > limit {
			t.Errorf("allocated %d bytes; the limit is %d", took, limit)
		}
	})
}
