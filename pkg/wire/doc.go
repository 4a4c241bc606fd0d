// Package wire is what travels between a Hindsight server and its clients: quantised fields, time, ids
// and the msgpack messages that carry them. docs/protocol.md specifies the bytes.
//
// A game declares what its types hold with [Fields], and meets [Tick], [ID] and [PlayerID]:
//
//	func (s *State) Declare(f *wire.Fields) {
//		f.Position("pos", &s.Pos, 500, 0.01)
//		f.Int("ammo", &s.Ammo, 0, 30).For(wire.Owner)
//	}
//
// The rest is for a transport of your own, or a tool that reads packets. [KindOf] says which method of
// a [Decoder] takes a packet, and an [Encoder] writes one. A connection opens with a [Hello] and a
// [Welcome]. Then [Snapshot] and [Verdict] go down, [Input] goes up, and [Message] goes both ways.
//
// Encoders and Decoders reuse their buffers and are not safe for concurrent use.
package wire
