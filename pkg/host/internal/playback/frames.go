package playback

import (
	"bufio"
	"encoding/json"
	"io"
	"iter"
	"slices"
	"sort"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

// maxOvertaking is more frames than can be reported while a shot waits for its tick.
const maxOvertaking = 1024

type frameLine struct {
	View     float64      `json:"view_ms"`
	Time     float64      `json:"time_ms"`
	Shot     uint32       `json:"shot,omitempty"`
	Entities []entityLine `json:"entities"`
}

type entityLine struct {
	ID        wire.ID `json:"id"`
	Pos       point   `json:"pos"`
	Predicted bool    `json:"predicted,omitempty"`
	Coasting  bool    `json:"coasting,omitempty"`
}

type point [3]float64

// position is as fine as the log's.
func position(v geom.Vec3) point { return rounded(v, 1e4) }

func rounded(v geom.Vec3, parts float64) point {
	return point{round(v.X, parts), round(v.Y, parts), round(v.Z, parts)}
}

func writeFrames(w io.Writer, r *replay.Recording, player wire.PlayerID) error {
	out, viewer := bufio.NewWriter(w), replay.NewViewer(r)
	encoder, entities := json.NewEncoder(out), []entityLine{}
	for m := range asDrawn(r.Moments(player)) {
		entities = entities[:0]
		// A shot that names no frame is shown as the truth, which the player never saw.
		if frame := viewer.Show(m); viewer.Viewer == player {
			for _, e := range frame.Entities {
				entities = append(entities, entityLine{e.ID, position(e.Position), e.Predicted, e.Coasting})
			}
		}
		if err := encoder.Encode(frameLine{round(millis(m.Drawn), 100), millis(m.Time), m.Shot, entities}); err != nil {
			return err
		}
	}
	return out.Flush()
}

// asDrawn puts moments in the order of their render instants. A frame that was both reported and fired from comes once.
func asDrawn(moments iter.Seq[replay.Moment]) iter.Seq[replay.Moment] {
	return func(yield func(replay.Moment) bool) {
		var held []replay.Moment
		for m := range moments {
			at := sort.Search(len(held), func(i int) bool { return held[i].Drawn > m.Drawn })
			switch same := at > 0 && held[at-1].Drawn == m.Drawn && held[at-1].Time == m.Time; {
			case same && m.Shot == 0:
			case same && held[at-1].Shot == 0:
				held[at-1] = m
			default:
				held = slices.Insert(held, at, m)
			}
			if len(held) > maxOvertaking {
				if !yield(held[0]) {
					return
				}
				held = held[1:]
			}
		}
		slices.Values(held)(yield)
	}
}
