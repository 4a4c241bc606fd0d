// Package body moves characters through a level, and poses their hitboxes.
//
// Keep a [State] in your entity and declare it with [State.Declare]. In the game's Step, put what is in the
// way into a [Scene] and call [Controller.Move]. For animated hitboxes, [LoadRig] reads a character,
// [NewFigure] hangs shapes on its joints, and [Figure.Hitboxes] places them for a declared [Pose].
//
// A Controller, a Rig and a Figure never change and are safe for concurrent use. A Scene belongs to one
// goroutine at a time. Moving and posing allocate nothing, and give the same bits on every processor.
package body
