package viewer

import (
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// These types are the JSON between the page and a native client. They have the shapes in which the JavaScript
// package gives frames, so that the page draws both alike; page/types.d.ts has the fields that it uses.

// request is what the page says.
type request struct {
	Shown  int // the number of the picture on screen
	Next   *controls
	Fire   *trigger
	Follow wire.PlayerID
	Halt   bool // the tab has been hidden
}

// controls asks for another picture.
type controls struct {
	Input struct {
		arena.Input
		X float64 `json:"move.x"`
		Y float64 `json:"move.y"`
	}
	NoInterpolation, NoCoasting bool
}

type trigger struct {
	Aim    geom.Vec3
	Weapon arena.Gear
}

// picture is one frame.
type picture struct {
	Number       int           `json:"number"`
	Player       wire.PlayerID `json:"player"`
	Following    wire.PlayerID `json:"following"`
	Scene        scene         `json:"scene"`
	Newest       scene         `json:"newest"`
	KillCam      *scene        `json:"killCam"`
	Roster       []entity      `json:"roster"`
	Level        []surface     `json:"level,omitzero"` // when it has changed
	Loading      bool          `json:"loading"`
	Reconnecting bool          `json:"reconnecting"`
	Transport    string        `json:"transport"`
	Stats        stats         `json:"stats"`
	News         news          `json:"news"`
}

type news struct {
	Shots    []shot           `json:"shots,omitempty"`
	Effects  []effect         `json:"effects,omitempty"`
	Verdicts []verdict        `json:"verdicts,omitempty"`
	Impacts  []verdict        `json:"impacts,omitempty"`
	Kills    []kill           `json:"kills,omitempty"`
	Notices  []netcode.Notice `json:"notices,omitempty"`
}

type scene struct {
	Entities []entity `json:"entities"`
	Self     wire.ID  `json:"self"`
}

type entity struct {
	ID       wire.ID       `json:"id"`
	Owner    wire.PlayerID `json:"owner"`
	Coasting bool          `json:"coasting"`
	Since    wire.Tick     `json:"since"`
	Position point         `json:"position"`
	State    state         `json:"state"`
	Hitboxes []shape       `json:"hitboxes"`
}

type state struct {
	Kind      string     `json:"kind"`
	Vel       point      `json:"vel"`
	Yaw       float64    `json:"yaw"`
	Pitch     float64    `json:"pitch"`
	Crouch    float64    `json:"crouch"`
	Health    int        `json:"health"`
	Weapon    arena.Gear `json:"weapon"`
	Name      string     `json:"name"`
	Team      string     `json:"team"`
	Side      string     `json:"side"`
	Kills     int        `json:"kills"`
	Deaths    int        `json:"deaths"`
	Inventory []item     `json:"inventory"`
	Reload    int        `json:"reload"`
	Endless   bool       `json:"endless"`
	Fuel      int        `json:"fuel"`
	Red       int        `json:"red"`
	Blue      int        `json:"blue"`
}

type item struct {
	Gear  arena.Gear `json:"gear"`
	Count int        `json:"count"`
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	Z float64 `json:"z"`
}

type shape struct {
	Part   string  `json:"part"`
	A      point   `json:"a"`
	B      point   `json:"b"`
	Radius float64 `json:"radius"`
}

// surface is a level's triangles of one material, each as nine little-endian float32.
type surface struct {
	Name      string `json:"name"`
	Positions []byte `json:"positions"`
}

type effect struct {
	Kind    string        `json:"kind"`
	Pos     point         `json:"pos"`
	End     point         `json:"end"`
	Shooter wire.PlayerID `json:"shooter"`
}

type shot struct {
	Shot   uint32     `json:"shot"`
	Weapon arena.Gear `json:"weapon"`
	Rays   []ray      `json:"rays"`
	Hits   []contact  `json:"hits"`
	Target *entity    `json:"target"`
	Gap    float64    `json:"gap"`
}

type ray struct {
	Origin point   `json:"origin"`
	Dir    point   `json:"dir"`
	Range  float64 `json:"range"`
}

type contact struct {
	Pellet int   `json:"pellet"`
	Point  point `json:"point"`
}

type verdict struct {
	hit
	Shot    uint32          `json:"shot"`
	Outcome lagcomp.Outcome `json:"outcome"`
	Reason  lagcomp.Reason  `json:"reason"`
	Cover   string          `json:"cover"`
	Hits    []hit           `json:"hits"`
}

type hit struct {
	Target wire.ID `json:"target"`
	Part   string  `json:"part"`
	Damage int     `json:"damage"`
}

type kill struct {
	Killer wire.ID    `json:"killer"`
	Victim wire.ID    `json:"victim"`
	Weapon arena.Gear `json:"weapon"`
}

type stats struct {
	RTT           float64 `json:"rtt"`
	Jitter        float64 `json:"jitter"`
	RenderDelay   float64 `json:"renderDelay"`
	Loss          float64 `json:"loss"`
	Loaded        float64 `json:"loaded"`
	Frames        int     `json:"frames"`
	CoastedFrames int     `json:"coastedFrames"`
	Corrections   int     `json:"corrections"`
	Snapshots     int     `json:"snapshots"`
	BytesIn       int     `json:"bytesIn"`
	BytesOut      int     `json:"bytesOut"`
}

func statsOf(s netcode.ClientStats) stats {
	millis := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	return stats{
		millis(s.RTT), millis(s.Jitter), millis(s.RenderDelay), s.Loss, s.Loaded,
		s.Frames, s.CoastedFrames, s.Corrections, s.Snapshots, s.BytesIn, s.BytesOut,
	}
}
