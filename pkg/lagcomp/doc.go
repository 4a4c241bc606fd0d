// Package lagcomp judges a shot against exactly what its shooter saw.
//
// A game meets only [Shape] and its constructors, [Outcome] and [Reason]. Package netcode calls the
// rest, in this order:
//
//  1. Each tick, [History.Record] keeps the true state.
//  2. The client draws through [Scene.Draw], a pure function of a view and the tables it names.
//  3. When a shot arrives, [Witness.Check] compares its view with those reported before, and
//     [Witness.Observe] takes the packet's own report.
//  4. The server calls Scene.Draw with the shot's view and the tables it sent, and so has the
//     shooter's frame. A [Caster] sends the ray through it.
//
// Nothing here reads a clock or is safe for concurrent use.
package lagcomp
