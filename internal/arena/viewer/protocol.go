package viewer

import (
	"math"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// What the client and the page say to each other, as JSON. page/protocol.js mirrors it.

// request is the whole state of the page's controls.
type request struct {
	Shown int  // the frame on screen
	Next  bool // the page wants another
	Fire  *int // a weapon, to fire from the frame on screen

	Move, Pointer     [2]float64
	Run, Crouch, Jump bool
	Weapon            int // the one to hold

	NoInterpolation, NoCoasting, NoPrediction bool
	Snapshot                                  bool   // send the newest snapshot too
	Link                                      string // a profile to change to
}

// picture is a frame, and what has happened since the last one sent.
type picture struct {
	Number   int    `json:"number"`
	Setup    *setup `json:"setup,omitempty"`
	Link     string `json:"link,omitempty"`
	Stalled  bool   `json:"stalled,omitempty"` // no snapshot has come for a while
	Bodies   []body `json:"bodies"`
	Snapshot []body `json:"snapshot,omitempty"`
	// Ghost is where the server last had the player, and Predicted where the client has them.
	Ghost     *body   `json:"ghost,omitempty"`
	Predicted *body   `json:"predicted,omitempty"`
	Events    []event `json:"events,omitempty"`
}

// setup is sent to each new tab, and again when the player changes.
type setup struct {
	Name    string   `json:"name"`
	Walls   []shape  `json:"walls"`
	Weapons []weapon `json:"weapons"`
	Links   []link   `json:"links"`
}

type weapon struct {
	Name       string `json:"name"`
	CooldownMS int64  `json:"cooldownMs"`
}

type link struct {
	Name  string `json:"name"`
	About string `json:"about"`
}

type body struct {
	ID       wire.ID `json:"id,string"`
	Kind     string  `json:"kind"`
	At       point   `json:"at"`
	Yaw      float64 `json:"yaw"`
	Shapes   []shape `json:"shapes"`
	Health   int     `json:"health"`
	Score    int     `json:"score,omitempty"`
	Name     string  `json:"name,omitempty"`
	Coasting bool    `json:"coasting,omitempty"`
}

// event has one field set.
type event struct {
	Tracer     *tracer  `json:"tracer,omitempty"`
	Blast      *blast   `json:"blast,omitempty"`
	Fired      *fired   `json:"fired,omitempty"`
	Verdict    *verdict `json:"verdict,omitempty"`
	Kill       *kill    `json:"kill,omitempty"`
	Correction *point   `json:"correction,omitempty"`
	Notice     string   `json:"notice,omitempty"`
	Net        *sample  `json:"net,omitempty"`
}

type tracer struct {
	From point `json:"from"`
	To   point `json:"to"`
}

type blast struct {
	At     point   `json:"at"`
	Radius float64 `json:"radius"`
}

type fired struct {
	tracer
	Weapon string `json:"weapon"`
	Struck bool   `json:"struck"` // in the frame fired from
}

type verdict struct {
	tracer
	Outcome lagcomp.Outcome `json:"outcome"`
	Reason  lagcomp.Reason  `json:"reason"`
	Part    string          `json:"part"`
	Damage  int             `json:"damage"`
	Gap     float64         `json:"gap"`
	// The target in the frame fired from, and in the newest snapshot.
	Rewound *body `json:"rewound,omitempty"`
	Present *body `json:"present,omitempty"`
}

type kill struct {
	Killer string `json:"killer"`
	Victim string `json:"victim"`
	Weapon string `json:"weapon"`
	Mine   bool   `json:"mine"`
}

type (
	point [3]float64
	// shape is a capsule's two ends and its radius, or a box's two corners and 0.
	shape [7]float64

	frame = netcode.Frame[arena.State]
	drawn = netcode.Drawn[arena.State]
)

var kindNames = map[arena.Kind]string{arena.Player: "player", arena.Target: "target", arena.Door: "door", arena.Lift: "door", arena.Rocket: "rocket"}

// rounded keeps three decimals, which for metres is finer than any screen.
func rounded(v float64) float64 { return math.Round(v*1000) / 1000 }

func pointOf(v geom.Vec3) point { return point{rounded(v.X), rounded(v.Y), rounded(v.Z)} }

// outlines returns the level edges of a mesh's upright faces, as thin capsules.
func outlines(mesh *level.Mesh) []shape {
	const most = 2048
	out := []shape{}
	if mesh == nil {
		return out
	}
	for t := range mesh.Triangles() {
		upright := math.Abs(t.B.Sub(t.A).Cross(t.C.Sub(t.A)).Unit().Z) < 0.1
		for _, edge := range [...][3]geom.Vec3{{t.A, t.B, t.C}, {t.B, t.C, t.A}, {t.C, t.A, t.B}} {
			if upright && edge[0].Z == edge[1].Z && edge[0].Z > edge[2].Z && len(out) < most {
				out = append(out, shapesOf([]lagcomp.Shape{lagcomp.Capsule("", edge[0], edge[1], 0.04)})...)
			}
		}
	}
	return out
}

func shapesOf(shapes []lagcomp.Shape) []shape {
	out := make([]shape, len(shapes))
	for i, s := range shapes {
		a, b := pointOf(s.A), pointOf(s.B)
		out[i] = shape{a[0], a[1], a[2], b[0], b[1], b[2], s.Radius}
	}
	return out
}
