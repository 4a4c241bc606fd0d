package netcode

import "github.com/hindsight/hindsight/pkg/wire"

// CorruptMirror changes the newest table behind the client's back, as a bug or bad memory might.
func CorruptMirror[S, I any](c *Client[S, I]) {
	c.mirror.ring.Get(c.mirror.newest).Rows[0].Values[0] += 1000
}

// FindStaleRow looks for a row of a sent table whose memory a later tick has taken.
func FindStaleRow[S, I any](s *Server[S, I]) (table, sampled wire.Tick, found bool) {
	for _, p := range s.players {
		for tick := range s.world.tick {
			if sent := p.sent.Get(tick); sent != nil {
				for _, row := range sent.Rows {
					if row.Sampled > tick {
						return tick, row.Sampled, true
					}
				}
			}
		}
	}
	return 0, 0, false
}

// RowsHeld counts the rows of the newest table, pages and cards included.
func RowsHeld[S, I any](c *Client[S, I]) int { return len(c.mirror.get(c.mirror.newest).Rows) }
