// Package rollback runs a deterministic game between peers, with no server. Only inputs travel.
// Each peer plays on at once with a guess at the others' inputs, and when a guess proves wrong it
// goes back to that frame and plays forward again.
//
// Every peer makes a [Session] from the same game and the same first state. Then, once a frame:
//
//  1. Give each packet that has arrived to [Session.Receive].
//  2. Call [Session.Advance] with the player's input.
//  3. Send [Session.Packet] to each other peer, also when Advance has waited.
//  4. Draw [Session.State].
//
// Packets may be lost, repeated or reordered. A Session owns no socket or clock, and belongs to one
// goroutine at a time. docs/rollback.md has the limits and the packet's format.
package rollback
