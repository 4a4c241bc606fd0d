// Package replays lets a game's page or shared library play recordings. It is apart from package bind because it adds to the download:
//
//	bind.Program[game.State, game.Input]{Game: game.New(), Replays: replays.Open[game.State, game.Input]}.Main()
package replays

import (
	"bytes"

	"github.com/hindsight/hindsight/pkg/bind/internal/reel"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Open is the value for bind.Program's Replays. A game does not call it.
func Open[S, I any](game netcode.Game[S, I], file []byte) (reel.Reel[S], error) {
	r, err := replay.Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	p := &player[S]{recording: reel.Recording{Room: r.Room, Started: r.Started.UnixMilli(), Tick: r.Tick, Start: r.Start, End: r.End}}
	if p.Player, err = replay.NewPlayer(r, game); err != nil {
		return nil, err
	}
	survey := r.Survey()
	for _, person := range survey.Players {
		p.recording.Players = append(p.recording.Players, reel.Person(person))
	}
	for _, damage := range survey.Damage {
		p.recording.Damage = append(p.recording.Damage, damage.Error())
	}
	return p, nil
}

type player[S any] struct {
	*replay.Player[S]
	recording reel.Recording
}

func (p *player[S]) Recording() *reel.Recording { return &p.recording }

func (p *player[S]) Control(speed float64, viewer wire.PlayerID) { p.Speed, p.Viewer = speed, viewer }
