package netcode

// CorruptMirror changes the newest table behind the client's back, as a bug or bad memory might.
func CorruptMirror[S, I any](c *Client[S, I]) {
	c.mirror.ring.Get(c.mirror.newest).Rows[0].Values[0] += 1000
}
