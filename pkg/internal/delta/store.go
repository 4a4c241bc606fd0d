package delta

// A chunk holds from leastChunk to mostChunk pieces: leastChunk more than the one before.
const leastChunk, mostChunk = 4, 64

// store hands out pieces that never move, and reuses them after a reset. It grows by
// chunks, since a slice that grew would keep each of its old arrays alive through the pieces in them.
type store[T any] struct {
	chunks [][]T
	used   int // chunks begun
	free   []T // of the last one begun
}

func (s *store[T]) reset() { s.used, s.free = 0, nil }

func (s *store[T]) take(size int) []T {
	for len(s.free) < size {
		if s.used == len(s.chunks) {
			s.chunks = append(s.chunks, make([]T, size*min(leastChunk*(1+s.used), mostChunk)))
		}
		s.free = s.chunks[s.used]
		s.used++
	}
	piece := s.free[:size:size]
	s.free = s.free[size:]
	return piece
}
