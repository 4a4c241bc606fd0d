package bind

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
)

// screen flattens frames and their level, in the same way for live play and for a replay. A frame's buffer is valid
// until the next frame, and any other until the next call.
type screen[S, I any] struct {
	game            *binding[S, I]
	level           levelID
	stage           stage[S]
	frame           frame
	frames, replies flat.Writer
}

// levelID tells one level from the next.
type levelID struct {
	name string
	mesh *level.Mesh
}

func (s *screen[S, I]) changeLevel(to levelID) {
	s.level, s.stage.meshes = to, meshes{}
	s.frame.LevelNumber++
}

func (s *screen[S, I]) showHitboxes(on bool) {
	if s.stage.hitboxes = nil; on {
		s.stage.hitboxes = s.game.Game.Hitboxes
	}
}

// flatten returns what was drawn, together with the rest of s.frame.
func (s *screen[S, I]) flatten(drawn *netcode.Frame[S]) []byte {
	f, stage := &s.frame, &s.stage
	f.Time, f.Loading, f.Muzzle, f.Corrections, f.Notices = drawn.Time, drawn.Loading, drawn.Muzzle, drawn.Corrections, drawn.Notices

	stage.reset()
	f.Scene, f.Roster = stage.scene(drawn.Entities, drawn.Self), stage.list(drawn.Roster)
	f.Verdicts, f.Impacts = stage.answers(drawn.Verdicts), stage.answers(drawn.Impacts)
	f.Effects, f.Viewpoint, f.KillCam, f.Messages = stage.states(drawn.Effects), drawn.Viewpoint, f.KillCam[:0], f.Messages[:0]
	if cam := drawn.KillCam; cam != nil {
		f.KillCam = append(f.KillCam, killCam{cam.Time, cam.Muzzle, stage.scene(cam.Entities, cam.Self), stage.list(cam.Roster), stage.states(cam.Effects)})
	}
	for _, envelope := range drawn.Messages {
		at := slices.IndexFunc(s.game.messages, func(m message) bool { return m.Name == envelope.Name })
		f.Messages = append(f.Messages, flat.Choice{Case: at, Value: s.game.messages[at].Open(envelope)})
	}
	return flat.Write(&s.frames, s.game.frame, f)
}

// flattenLevel returns the level, with its mesh apart from its other walls.
func (s *screen[S, I]) flattenLevel(walls []lagcomp.Shape, downloaded []byte) []byte {
	s.stage.reset()
	data := &levelData{Name: s.level.name, Mesh: s.stage.meshes.number(s.level.mesh), Downloaded: downloaded}
	data.Walls = slices.DeleteFunc(s.stage.outline(walls), func(wall shape) bool { return data.Mesh != 0 && wall.Mesh == data.Mesh })
	return flat.Write(&s.replies, s.game.level, data)
}

// mesh returns the triangles of a mesh that the level or a shape has given by number.
func (s *screen[S, I]) mesh(number int) ([]byte, error) {
	triangles, err := s.stage.meshes.triangles(number)
	if err != nil {
		return nil, err
	}
	return flat.Write(&s.replies, s.game.mesh, triangles), nil
}
