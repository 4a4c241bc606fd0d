package netcode

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// LevelStore spares a client the download of a mesh that it already has. A [level.Cache] is one, and a game
// that ships its levels can find them by name.
type LevelStore interface {
	// Find returns the mesh, or nil. If it returns one with another hash, the client says [LevelDiffers] and
	// gets the server's.
	Find(name string, hash [32]byte) *level.Mesh
	// Keep is given each mesh that was downloaded.
	Keep(mesh *level.Mesh) error
}

// levelLoader gets a client the level that its server plays on.
type levelLoader struct {
	terrain terrain
	store   LevelStore // may be nil
	walls   func(name string) []lagcomp.Shape
	notices *batch[Notice]
	ask     func(*wire.LevelAsk)

	wanted  wire.Level
	loading bool
	data    []byte // grows as parts arrive, whatever size was claimed
	askedAt int    // how much there was when more was last asked for
}

// begin takes word of a level.
func (l *levelLoader) begin(wanted *wire.Level) error {
	if wanted.Size > level.MaxBytes {
		return fmt.Errorf("size: a level has %d MiB at most", level.MaxBytes>>20)
	}
	l.wanted, l.data, l.askedAt, l.loading = *wanted, nil, 0, mustLoad(wanted)
	if l.terrain.set(wanted.Name, l.walls(wanted.Name), nil); l.terrain.Walls != wanted.Walls {
		l.notices.add(WallsDiffer)
	}
	var mesh *level.Mesh
	if wanted.Size > 0 && l.store != nil {
		if mesh = l.store.Find(wanted.Name, wanted.Hash); mesh != nil && mesh.Hash() != wanted.Hash {
			mesh = nil
			l.notices.add(LevelDiffers)
		}
	}
	switch {
	case !l.loading:
	case mesh != nil || wanted.Size == 0:
		l.finish(mesh)
	default:
		l.ask(&wire.LevelAsk{Number: wanted.Number})
	}
	return nil
}

// take adds the next part of the mesh.
func (l *levelLoader) take(part *wire.LevelPart) error {
	if !l.loading || part.Number != l.wanted.Number || part.Offset != len(l.data) || len(part.Data) > l.wanted.Size-len(l.data) {
		return errors.New("level: no such part was asked for")
	}
	if l.data = append(l.data, part.Data...); len(l.data) < l.wanted.Size {
		if len(l.data)-l.askedAt >= levelWindow/4 {
			l.askedAt = len(l.data)
			l.ask(&wire.LevelAsk{Number: part.Number, Have: l.askedAt})
		}
		return nil
	}
	mesh, err := level.Decode(l.data)
	if err == nil && sha256.Sum256(l.data) != l.wanted.Hash {
		err = errors.New("level: it does not have the hash that was announced")
	}
	if l.data = nil; err != nil {
		l.notices.add(LevelFailed)
		return err
	}
	if l.store != nil && l.store.Keep(mesh) != nil {
		l.notices.add(LevelNotKept)
	}
	l.finish(mesh)
	return nil
}

func (l *levelLoader) finish(mesh *level.Mesh) {
	l.terrain.set(l.wanted.Name, l.terrain.walls, mesh)
	l.loading = false
	l.notices.add(LevelLoaded)
	l.ask(&wire.LevelAsk{Number: l.wanted.Number, Have: l.wanted.Size})
}

// progress returns the share of the mesh that has arrived.
func (l *levelLoader) progress() float64 {
	if !l.loading {
		return 1
	}
	return float64(len(l.data)) / float64(l.wanted.Size)
}
