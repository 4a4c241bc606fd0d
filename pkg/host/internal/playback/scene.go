package playback

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/host/internal/report"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	tracerLife = 300 * time.Millisecond
	maxTracers = 64
)

// The types here are those of page/api.js.

// scene is one screen, or the truth.
type scene struct {
	Time    float64  `json:"time"`
	Drawn   float64  `json:"drawn"`
	Level   string   `json:"level"`
	Figures []figure `json:"figures"`
	Fields  []field  `json:"fields,omitempty"`
	Tracers []tracer `json:"tracers,omitempty"`
}

type figure struct {
	ID       wire.ID       `json:"id"`
	Owner    wire.PlayerID `json:"owner"`
	Pos      point         `json:"pos"`
	Shapes   []shape       `json:"shapes,omitempty"`
	Eye      *point        `json:"eye,omitempty"` // an avatar's
	Aim      *[2]float64   `json:"aim,omitempty"` // yaw and pitch, if the game's state has them
	Coasting bool          `json:"coasting,omitempty"`
}

type shape struct {
	Part   string      `json:"part"`
	A      point       `json:"a"`
	B      point       `json:"b"`
	Radius float64     `json:"radius,omitempty"`
	Turn   *[4]float64 `json:"turn,omitempty"`
	Cover  bool        `json:"cover,omitempty"`
}

type field struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

type tracer struct {
	Time    float64         `json:"time"`
	Verdict lagcomp.Outcome `json:"verdict"`
	Origin  point           `json:"origin"`
	Dir     point           `json:"dir"`
	Reach   float64         `json:"reach"`
	Impact  bool            `json:"impact,omitempty"`
}

// evidence is a shot from every side.
type evidence struct {
	tracer
	Reason  lagcomp.Reason `json:"reason"`
	Meaning string         `json:"meaning"`
	Weapon  string         `json:"weapon"`
	Cover   string         `json:"cover"`
	Target  wire.ID        `json:"target"`
	Victim  wire.PlayerID  `json:"victim"`
	Covered bool           `json:"covered"` // the level stands in the line of aim, before the target
	Hits    []hit          `json:"hits"`

	Shooters scene  `json:"shooters"`
	Victims  *scene `json:"victims"`
	Truth    scene  `json:"truth"`
}

type hit struct {
	Target wire.ID `json:"target"`
	Part   string  `json:"part"`
	Damage int     `json:"damage"`
}

// scenery is the level of the viewer's last frame, apart from its mesh.
type scenery struct {
	Key   string  `json:"key"`
	Walls []shape `json:"walls"`
}

// at draws a player's screen, or with 0 the truth, so many of its frames on from a time.
func (m *match) at(t time.Duration, screen wire.PlayerID, steps int) *netcode.Frame[replay.Figure] {
	m.viewer.Viewer = screen
	m.viewer.Seek(t)
	m.viewer.Step(steps)
	return m.noteLevel(m.viewer.Update(0))
}

func (m *match) noteLevel(f *netcode.Frame[replay.Figure]) *netcode.Frame[replay.Figure] {
	if slices.Contains(f.Notices, netcode.LevelLoaded) {
		sum, walls := crc64.New(crc64.MakeTable(crc64.ISO)), shapes(m.viewer.Walls())
		for _, wall := range walls {
			fmt.Fprint(sum, wall.A, wall.B, wall.Radius, cmp.Or(wall.Turn, new([4]float64)))
		}
		if m.mesh = f.Mesh; m.mesh != nil {
			fmt.Fprint(sum, m.mesh.Hash())
		}
		m.scenery = scenery{fmt.Sprintf("%x", sum.Sum64()), walls}
	}
	return f
}

// scene lists the fields of one player's avatar.
func (m *match) scene(f *netcode.Frame[replay.Figure], inspected wire.PlayerID) scene {
	s := scene{Time: millis(m.viewer.Time()), Drawn: millis(f.Time), Level: m.scenery.Key, Figures: []figure{}}
	for _, e := range f.Entities {
		drawn := figure{ID: e.ID, Owner: e.Owner, Pos: position(e.Position), Shapes: shapes(e.State.Hitboxes), Coasting: e.Coasting}
		if e.State.Avatar {
			drawn.Eye, drawn.Aim = new(position(e.State.Muzzle)), aim(&e.State)
		}
		s.Figures = append(s.Figures, drawn)
		for i := 0; e.State.Avatar && e.Owner == inspected && i < len(e.State.Fields); i++ {
			s.Fields = append(s.Fields, field{e.State.Fields[i].Name, round(e.State.Fields[i].Value, 1e3)})
		}
	}
	return s
}

// aim goes by a field's name, since no declaration says which one is the pitch.
func aim(f *replay.Figure) *[2]float64 {
	angles, known := [2]float64{round(f.Yaw, 1e5)}, f.Yaw != 0
	for _, field := range f.Fields {
		if known = known || strings.EqualFold(field.Name, "yaw"); strings.EqualFold(field.Name, "pitch") {
			angles[1] = round(math.Remainder(field.Value, 2*math.Pi), 1e5)
		}
	}
	if !known {
		return nil
	}
	return &angles
}

func shapes(all []lagcomp.Shape) []shape {
	list := make([]shape, 0, len(all))
	for _, s := range all {
		drawn := shape{Part: s.Part, A: rounded(s.A, 1e3), B: rounded(s.B, 1e3), Radius: round(s.Radius, 1e3), Cover: s.Cover}
		if q := s.Turn; q != (geom.Quat{}) {
			drawn.Turn = &[4]float64{round(q.X, 1e5), round(q.Y, 1e5), round(q.Z, 1e5), round(q.W, 1e5)}
		}
		if s.Solid == nil {
			list = append(list, drawn)
		}
	}
	return list
}

// tracers are the shots of the last moments up to a time.
func (m *match) tracers(t time.Duration) (all []tracer) {
	next := sort.Search(len(m.marks), func(i int) bool { return m.marks[i].time > t })
	for i := next - 1; i >= max(next-maxTracers, 0) && m.marks[i].time > t-tracerLife; i-- {
		if shot, ok := m.shot(m.marks[i]); ok {
			all = append(all, trace(&shot))
		}
	}
	return all
}

func trace(s *replay.Shot) tracer {
	return tracer{millis(timeOf(s)), s.Outcome, position(s.Origin), rounded(s.Dir, 1e6), round(s.Distance, 1e3), s.Impact}
}

func (m *match) evidence(shot *replay.Shot) evidence {
	e := evidence{
		tracer: trace(shot), Reason: shot.Reason, Meaning: report.Meaning(string(shot.Reason)), Weapon: shot.Weapon, Cover: shot.Cover,
		Target: shot.Target, Hits: []hit{},
	}
	for _, h := range shot.Hits {
		e.Hits = append(e.Hits, hit(h))
	}
	t := timeOf(shot)
	// An impact has no frame of its own, and nor has a shot whose view is false.
	if e.Shooters = m.scene(m.noteLevel(m.viewer.Show(shot.Moment)), 0); m.viewer.Viewer == 0 || t != shot.Time {
		e.Shooters = m.scene(m.at(t, shot.Player, 0), 0)
	}
	e.Truth = m.scene(m.at(t, 0, 0), 0)
	ray := lagcomp.Ray{Origin: shot.Origin, Dir: shot.Dir, Range: shot.Distance}
	e.Covered = shot.Reason == lagcomp.Blocked || shot.Outcome == lagcomp.Hit && !shot.Impact &&
		slices.ContainsFunc(m.viewer.Walls(), func(wall lagcomp.Shape) bool { _, met := wall.Intersect(ray); return met })
	for _, f := range slices.Concat(e.Shooters.Figures, e.Truth.Figures) {
		if f.ID == shot.Target && f.Eye != nil {
			e.Victim = f.Owner
		}
	}
	if e.Victim != 0 {
		e.Victims = new(m.scene(m.at(t, e.Victim, 0), 0))
	}
	return e
}

// triangles is the mesh of the viewer's last frame, as nine little-endian floats each.
func (m *match) triangles() (data []byte) {
	if m.mesh == nil {
		return nil
	}
	data = make([]byte, 0, 36*m.mesh.Len())
	for t := range m.mesh.Triangles() {
		for _, v := range [...]float64{t.A.X, t.A.Y, t.A.Z, t.B.X, t.B.Y, t.B.Z, t.C.X, t.C.Y, t.C.Z} {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
		}
	}
	return data
}
