// Package determinism has arithmetic, random draws, noise and digests that give the same bits on
// every processor and in every release, for rules that two machines must run alike.
//
// Every type is a plain integer with a usable zero value, so it can sit in a state that is copied
// and rolled back. docs/determinism.md says when float64 is safe too.
package determinism
