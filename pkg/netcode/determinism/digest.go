package determinism

import "math"

// Digest sums up values in order. It catches accidents, not forgery.
type Digest uint64

// Add returns the digest with whole numbers added. A [Fixed] or a [Rand] converts to one.
func (d Digest) Add(values ...int64) Digest {
	for _, v := range values {
		d = Digest(mix(mix(uint64(d)+golden) ^ uint64(v)))
	}
	return d
}

// AddFloat returns the digest with floats added, bit for bit. All NaNs count as one, since
// processors make different ones.
func (d Digest) AddFloat(values ...float64) Digest {
	for _, v := range values {
		if math.IsNaN(v) {
			v = math.NaN()
		}
		d = d.Add(int64(math.Float64bits(v)))
	}
	return d
}

// AddText returns the digest with a string added.
func (d Digest) AddText(text string) Digest {
	d = d.Add(int64(len(text)))
	for i := range len(text) {
		d = d.Add(int64(text[i]))
	}
	return d
}

// SetDigest sums up members in any order, such as that of a Go map, and follows a set as it changes.
type SetDigest uint64

// Add counts a member in.
func (s *SetDigest) Add(member Digest) { *s += SetDigest(mix(uint64(member) + golden)) }

// Remove undoes an Add.
func (s *SetDigest) Remove(member Digest) { *s -= SetDigest(mix(uint64(member) + golden)) }
