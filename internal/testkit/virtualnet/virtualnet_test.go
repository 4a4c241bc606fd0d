package virtualnet

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hindsight/hindsight/pkg/netsim"
)

func TestAQueueFillsDelaysAndOverflows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ms = time.Millisecond
		var network Network
		from := network.Listen("10.0.0.1:1", netsim.Profile{Bandwidth: 1000, Queue: 3})
		to := network.Listen("10.0.0.2:1", netsim.Profile{})
		from.Stall(50 * ms)
		for range 5 {
			_, _ = from.WriteTo(make([]byte, 100-udpOverhead), to.LocalAddr())
		}
		time.Sleep(time.Second)
		transits, _ := from.Transits()
		out, _, _ := from.Links()
		_, in, _ := to.Links()
		if !slices.Equal(transits, []time.Duration{150 * ms, 250 * ms, 350 * ms}) || out.Overflowed != 2 || in.Delivered != 3 {
			t.Errorf("transits %v, out %+v, in %+v", transits, out, in)
		}
	})
}
