// Package wire is what travels between a Hindsight server and its clients: time, quantised fields,
// tables of entities, and the msgpack messages that carry them. docs/protocol.md specifies the bytes.
//
// A game touches only [Fields], to declare what its types hold. The rest serves package netcode and
// tools that speak the protocol:
//
//  1. [NewSchema] turns a declaration into a [Schema], which packs a value into integers.
//  2. [NewLayout] joins the state's and the input's columns into the shape of a [Row].
//  3. An [Encoder] writes messages and a [Decoder] reads them; [KindOf] says which method to call.
//
// A Decoder checks every length against the bytes that remain, so it is safe on bytes from the
// network. Encoders and Decoders reuse their buffers and are not safe for concurrent use.
package wire
