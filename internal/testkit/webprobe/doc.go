// Package webprobe is the least client that a page can have, for testing package transport in real browsers.
// Its program, in the folder page, plays package toygame.
package webprobe

import "github.com/hindsight/hindsight/pkg/netcode"

// Order is what the page's function probe takes, as JSON.
type Order struct {
	Server, Transport string
	Resume            []byte
	LastShot          uint32
}

// State is what the page's function state returns, as JSON.
type State struct {
	Error, Transport string
	DialMillis       int64
	Player           int
	Resume           []byte
	LastShot         uint32

	Hits, Misses, Refusals int
	Lines                  int // of chat, that came in order
	Notices                []netcode.Notice
	Stats                  netcode.ClientStats
}
