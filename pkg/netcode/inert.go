package netcode

import (
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// inert is the part of a host that only the server's own world has. Anywhere else these do nothing.
type inert[S any] struct{}

func (inert[S]) spawn(state S) *Entity[S]                      { return &Entity[S]{State: state} }
func (inert[S]) effect(S, *Entity[S])                          {}
func (inert[S]) control(wire.PlayerID, *Entity[S])             {}
func (inert[S]) recall(wire.ID, wire.Instant) (none S, _ bool) { return none, false }
func (inert[S]) outbox(wire.PlayerID, bool) Outbox             { return nowhere{} }
func (inert[S]) roster() []*player                             { return nil }
func (inert[S]) impact(impact)                                 {}
func (inert[S]) changeLevel(string, *level.Mesh) error         { return nil }
func (inert[S]) watch(wire.PlayerID, wire.Viewpoint)           {}
func (inert[S]) killCam(KillCam[S]) error                      { return nil }

type nowhere struct{}

func (nowhere) mailbox() mailbox { return mailbox{} }
