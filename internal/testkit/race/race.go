// Package race shortens long tests under the race detector, which makes them ten times slower and
// finds nothing more in their later rounds.
package race

// Fewer returns n, or a tenth of it under the race detector.
func Fewer[N ~int | ~int64](n N) N {
	if Enabled {
		return n / 10
	}
	return n
}
