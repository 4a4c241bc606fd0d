package viewer

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
)

type (
	frame = netcode.Frame[arena.State]
	drawn = netcode.Drawn[arena.State]
)

const (
	// maxEntities is how many the page draws.
	maxEntities = 256
	// maxNews bounds each kind of news that waits for the page. The oldest goes first.
	maxNews = 1024
)

// pointOf keeps a tenth of a millimetre, which halves a picture's bytes.
func pointOf(v geom.Vec3) point {
	short := func(metres float64) float64 { return math.Round(metres*1e4) / 1e4 }
	return point{short(v.X), short(v.Y), short(v.Z)}
}

func entityOf(e *drawn) entity {
	s := &e.State
	out := entity{ID: e.ID, Owner: e.Owner, Coasting: e.Coasting, Since: e.Since, Position: pointOf(e.Position), State: state{
		Kind: s.Kind.String(), Vel: pointOf(s.Vel), Yaw: s.Yaw, Pitch: s.Pitch, Crouch: s.Crouch, Health: s.Health,
		Weapon: s.Weapon, Name: s.Name, Team: s.Team.String(), Side: s.Team.String(), Kills: s.Kills, Deaths: s.Deaths,
		Inventory: each(s.Inventory, func(it *arena.Item) item { return item(*it) }),
		Reload:    s.ReloadMS, Endless: s.Endless, Fuel: s.FuelMS, Red: s.RedKills, Blue: s.BlueKills,
	}, Hitboxes: []shape{}}
	for _, box := range arena.Hitboxes(s, nil) {
		out.Hitboxes = append(out.Hitboxes, shape{box.Part, pointOf(box.A), pointOf(box.B), box.Radius})
	}
	return out
}

// sceneOf keeps the entities that are nearest to the player's own, which may be nil.
func sceneOf(entities []drawn, self *drawn) scene {
	if self == nil {
		self = new(drawn)
	}
	if len(entities) > maxEntities {
		entities = slices.SortedFunc(slices.Values(entities), func(a, b drawn) int {
			return cmp.Compare(a.Position.Dist(self.Position), b.Position.Dist(self.Position))
		})[:maxEntities]
	}
	return scene{each(entities, entityOf), self.ID}
}

func surfacesOf(mesh *level.Mesh) []surface {
	surfaces, index := []surface{}, map[string]int{}
	if mesh == nil {
		return surfaces
	}
	for t := range mesh.Triangles() {
		if _, known := index[t.Material]; !known {
			index[t.Material], surfaces = len(surfaces), append(surfaces, surface{Name: t.Material})
		}
		s := &surfaces[index[t.Material]]
		for _, metres := range [...]float64{t.A.X, t.A.Y, t.A.Z, t.B.X, t.B.Y, t.B.Z, t.C.X, t.C.Y, t.C.Z} {
			s.Positions = binary.LittleEndian.AppendUint32(s.Positions, math.Float32bits(float32(metres)))
		}
	}
	return surfaces
}

// shotOf describes a shot from a frame, by the trace that was taken before it.
func shotOf(f *frame, number uint32, weapon arena.Gear, trace netcode.Trace) shot {
	s := shot{Shot: number, Weapon: weapon, Rays: []ray{}, Hits: each(trace.Hits, func(h *netcode.Hit) contact {
		return contact{h.Pellet, pointOf(h.Point)}
	})}
	for _, r := range trace.Rays {
		s.Rays = append(s.Rays, ray{pointOf(r.Origin), point(r.Dir), r.Range})
	}
	if trace.Target >= 0 {
		s.Target, s.Gap = new(entityOf(&f.Entities[trace.Target])), trace.Gap
	}
	return s
}

func verdictOf(v *netcode.Verdict) verdict {
	out := verdict{hit{v.Target, v.Part, v.Damage}, v.Shot, v.Outcome, v.Reason, v.Cover, []hit{}}
	for h := range v.Hits() {
		out.Hits = append(out.Hits, hit{h.Target, h.Part, h.Damage})
	}
	return out
}

func effectOf(s *arena.State) effect {
	return effect{s.Kind.String(), pointOf(s.Pos), pointOf(s.End), s.Shooter}
}

// gather adds what has happened in a frame.
func (n *news) gather(f *frame) {
	add(&n.Effects, each(cmp.Or(f.KillCam, f).Effects, effectOf)...)
	add(&n.Verdicts, each(f.Verdicts, verdictOf)...)
	add(&n.Impacts, each(f.Impacts, verdictOf)...)
	add(&n.Notices, f.Notices...)
	for _, envelope := range f.Messages {
		if killed, is := arena.Killed.Open(envelope); is {
			add(&n.Kills, kill(killed))
		}
	}
}

func add[T any](list *[]T, items ...T) {
	*list = append(*list, items...)
	*list = (*list)[max(len(*list)-maxNews, 0):]
}

// each never returns nil, which JSON would give as null.
func each[From, To any](items []From, convert func(*From) To) []To {
	out := make([]To, len(items))
	for i := range items {
		out[i] = convert(&items[i])
	}
	return out
}
