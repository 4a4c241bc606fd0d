package report

import "encoding/json"

const (
	// sceneryBudget and listBudget keep the page under 10 MB whatever the log holds.
	sceneryBudget = 9 << 18
	maxRooms      = 10_000
)

// scenery keeps the walls and the pieces of levels that the page draws, each once. Past the budget,
// shots are drawn without them.
type scenery struct {
	bytes int

	maps     []json.RawMessage // each different set of walls
	mapIndex map[string]int
	roomMap  map[string]int

	patches  []json.RawMessage
	patched  map[patchKey]bool
	overflow bool // something was left out
}

type patchKey struct{ level, cell string }

// patch is a `level_patch` record as the page's script gets it.
type patch struct {
	Level   string          `json:"level"`
	Low     json.RawMessage `json:"low"`
	Size    json.RawMessage `json:"size"`
	Points  json.RawMessage `json:"points"`
	Faces   json.RawMessage `json:"faces"`
	Partial bool            `json:"partial,omitempty"`
}

// setWalls notes the walls for the room's later shots.
func (s *scenery) setWalls(f *fields) {
	room := looseText(f.Room)
	delete(s.roomMap, room)
	walls, err := json.Marshal(json.RawMessage(f.Walls))
	if err != nil || len(s.roomMap) == maxRooms {
		return
	}
	index, ok := s.mapIndex[string(walls)]
	if !ok {
		if len(s.maps) == maxRooms || !s.afford(walls) {
			return
		}
		index = len(s.maps)
		s.maps = append(s.maps, walls)
		put(&s.mapIndex, string(walls), index)
	}
	put(&s.roomMap, room, index)
}

func (s *scenery) addPatch(f *fields) {
	key := patchKey{looseText(f.LevelHash), looseText(f.Low)}
	if s.patched[key] {
		return
	}
	encoded, err := json.Marshal(patch{key.level, []byte(f.Low), []byte(f.Size), []byte(f.Points), []byte(f.Faces), string(f.Partial) == "true"})
	if err != nil || !s.afford(encoded) {
		return
	}
	s.patches = append(s.patches, encoded)
	put(&s.patched, key, true)
}

func (s *scenery) afford(text []byte) bool {
	fits := s.bytes+len(text) <= sceneryBudget
	if fits {
		s.bytes += len(text)
	} else {
		s.overflow = true
	}
	return fits
}
