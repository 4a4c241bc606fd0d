package netcode

import (
	"errors"
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/witness"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// levelWindow is how many bytes of a mesh may be on their way to one player.
const levelWindow = 16 * wire.MaxLevelPart

// levelSender changes a server's level, and gets it to the players.
type levelSender[S any] struct {
	walls   func(name string) []lagcomp.Shape
	terms   *wire.Terms
	world   *World[S]
	out     *outgoing
	encoder *wire.Encoder
}

// download is how far one connection is with the level.
type download struct {
	loading   bool
	levelSent int
}

func (s *levelSender[S]) change(name string, mesh *level.Mesh) error {
	if len(name) > wire.MaxName {
		return fmt.Errorf("the level's name is longer than %d bytes", wire.MaxName)
	}
	t := s.world.terrain
	t.Number, t.Since = t.Number+1, s.world.making()
	t.set(name, s.walls(name), mesh)
	for e := range s.world.All() {
		s.world.Teleport(e)
	}
	for _, p := range s.world.host.roster() {
		if p.delayed {
			continue
		}
		if s.announce(p); p.version <= wire.Version {
			s.world.Kick(p.ID, "the level has changed, which a client of protocol version 1 cannot follow; update it")
		}
	}
	return nil
}

// announce tells a player what the level is, if there is one.
func (s *levelSender[S]) announce(p *player) {
	t := s.world.terrain
	if p.download = (download{loading: mustLoad(&t.Level)}); p.version > wire.Version && (p.loading || len(t.walls) > 0) {
		s.out.add(p.ID, Ordered, s.encoder.Level(&t.Level))
	}
}

// answer sends a player more of the mesh, each byte once, or lets them play.
func (s *levelSender[S]) answer(now time.Duration, p *player, ask *wire.LevelAsk) error {
	t := s.world.terrain
	switch {
	case ask.Number < t.Number:
	case ask.Number > t.Number, !p.loading, ask.Have > p.levelSent && ask.Have != t.Size:
		return errors.New("level: no such part of it has been sent")
	case ask.Have == t.Size:
		// The client has dropped its tables and may have stood still to load, and neither counts against it.
		p.loading, p.ackedAt, p.witness = false, now, witness.New(*s.terms, p.inputDelay)
	default:
		for data := t.mesh.Encode(); p.levelSent < min(ask.Have+levelWindow, t.Size); {
			part := wire.LevelPart{Number: t.Number, Offset: p.levelSent, Data: data[p.levelSent:min(p.levelSent+wire.MaxLevelPart, t.Size)]}
			s.out.add(p.ID, Ordered, s.encoder.LevelPart(&part))
			p.levelSent += len(part.Data)
		}
	}
	return nil
}
