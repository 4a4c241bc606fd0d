// Package abi is what a game's shared library and the files that are generated for it agree on. The library has one
// entry, which takes the number of a call. Nothing here is kept between releases, since the two are built together.
package abi

import (
	"fmt"
	"hash/fnv"

	"github.com/hindsight/hindsight/pkg/internal/flat"
)

// Subject is what a call's handle must be.
type Subject uint8

// The subjects.
const (
	Nothing Subject = iota
	Client
	Replay
)

// Call is one thing that the library does.
type Call struct {
	On   Subject
	Name string
	// The names of a description's types, if it has them. A request of the type "message" is one of its cases.
	Request, Reply string
}

// Calls are numbered by their place.
var Calls = [...]Call{
	{Nothing, "check", "", ""},
	{Nothing, "connect", "options", ""},
	{Nothing, "openReplay", "", ""},

	{Client, "update", "input", "frame"},
	{Client, "shoot", "aim", ""},
	{Client, "redrawn", "", "scene"},
	{Client, "trace", "aim", "trace"},
	{Client, "newest", "", "scene"},
	{Client, "traceNewest", "aim", "trace"},
	{Client, "send", "message", ""},
	{Client, "switches", "switches", ""},
	{Client, "skipKillCam", "", ""},
	{Client, "stats", "", "stats"},
	{Client, "welcome", "", "welcome"},
	{Client, "level", "", "level"},
	{Client, "mesh", "", "mesh"},
	{Client, "close", "", ""},

	{Replay, "update", "duration", "frame"},
	{Replay, "control", "controls", ""},
	{Replay, "seek", "duration", ""},
	{Replay, "step", "", ""},
	{Replay, "place", "", "duration"},
	{Replay, "recording", "", "recording"},
	{Replay, "level", "", "level"},
	{Replay, "mesh", "", "mesh"},
	{Replay, "close", "", ""},
}

// Result is how a call went. It indexes [Results].
type Result int32

// The results.
const (
	OK Result = iota
	NotReady
	NotAlive
	Backlog
	NotConnected
	Invalid
	BadHandle
	Busy
	WrongBuild
	Unreadable
	Panicked
	Failed
)

// Results has each result's name, and what it means.
var Results = [...]struct{ Name, Meaning string }{
	OK:           {"ok", "It was done."},
	NotReady:     {"not ready", "Nothing was fired: the weapon is cooling down, or the game says that it is not ready."},
	NotAlive:     {"not alive", "Nothing was fired: the frame has no living avatar."},
	Backlog:      {"backlog", "Nothing was sent: too much is waiting already."},
	NotConnected: {"not connected", "Nothing was sent: there is no connection yet, or any more."},
	Invalid:      {"invalid", "A mistake in the call, such as a null pointer or a value out of range."},
	BadHandle:    {"bad handle", "The handle was closed, or never opened."},
	Busy:         {"busy", "Another thread is in a call with this handle."},
	WrongBuild:   {"wrong build", "This file and the library are from different builds of the game."},
	Unreadable:   {"unreadable", "The file is no recording of this game."},
	Panicked:     {"panicked", "The game's Go code has panicked. The handle can only be closed."},
	Failed:       {"failed", "Anything else."},
}

// Stamp differs between two builds unless the files that are generated for one fit the other's library.
func Stamp(d *flat.Description) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(d.JSON())
	_, _ = fmt.Fprint(hash, Calls, Results)
	return hash.Sum64()
}
