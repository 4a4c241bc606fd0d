//go:build hindsight_c

package main

import "C"

import "runtime"

//export probe_goroutines
func probe_goroutines() C.int { return C.int(runtime.NumGoroutine()) }

//export probe_allocations
func probe_allocations() C.int {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return C.int(m.Mallocs)
}
