// Package lagcomp is what shots are judged with: hit shapes, rays, a history and the verdicts.
//
// A game builds its walls and hitboxes from [Sphere], [Capsule] and [Box], and reads each shot's
// [Outcome] and [Reason]. Package netcode does the rest: it checks the shot's claim, rebuilds the frame
// that the shooter saw, and sends the ray through it.
//
// For rays of your own, such as a line of sight, make a [Caster] with the level's walls. To rewind
// something of your own, call [History.Record] each tick, and [History.At] for an instant in the past.
//
// Nothing here reads a clock. A Caster or a History belongs to one goroutine at a time.
package lagcomp
