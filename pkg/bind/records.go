package bind

import (
	"errors"
	"time"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

// These types cross to other languages, field for field. clients/js/index.d.ts explains the fields.

type options struct {
	Server, Transport   string
	Fingerprint, CAFile string // for a native client
	Name, Room, Token   string
	Bot                 string
	Spectator           bool
	Resume              []byte
	LastShot            uint32
	Level               []byte
	AdaptiveDelay       bool
	InputDelay          time.Duration
	ReconnectFor        time.Duration
}

type switches struct {
	NoInterpolation, NoCoasting bool
	Hitboxes                    bool
}

type controls struct {
	Speed    float64
	Viewer   wire.PlayerID
	Hitboxes bool
}

type aim struct {
	Weapon int32
	Origin geom.Vec3 // only for a trace of the newest snapshot
	Dir    geom.Vec3
}

type frame struct {
	Time         time.Duration
	Player       wire.PlayerID
	Connecting   bool // never in a browser, which has no client until it has joined
	Reconnecting bool
	Loading      bool
	LevelNumber  int32
	Ended        failure // its Cause is empty until then
	Muzzle       geom.Vec3
	Viewpoint    wire.Viewpoint
	KillCam      []killCam      // one while it plays
	Input        unsafe.Pointer `flat:"input"`
	Scene        scene
	Roster       []entity
	Effects      []unsafe.Pointer `flat:"state"`
	Fired        []fired
	Verdicts     []verdict
	Impacts      []verdict
	Corrections  []netcode.Correction
	Messages     []flat.Choice `flat:"message"`
	Notices      []netcode.Notice
}

type killCam struct {
	Time    time.Duration
	Muzzle  geom.Vec3
	Scene   scene
	Roster  []entity
	Effects []unsafe.Pointer `flat:"state"`
}

type scene struct {
	Self     int32 // indexes Entities, or is -1
	Entities []entity
}

type entity struct {
	ID        wire.ID
	Owner     wire.PlayerID
	Predicted bool
	Coasting  bool
	Since     wire.Tick
	Position  geom.Vec3
	State     unsafe.Pointer `flat:"state"`
	Hitboxes  []shape
}

type shape struct {
	Part   string
	A, B   geom.Vec3
	Radius float64
	Turn   geom.Quat
	Mesh   int32
	Cover  bool
}

// outcomes has first what one from a later server reads as.
var outcomes = []string{string(lagcomp.Refused), string(lagcomp.Hit), string(lagcomp.Miss), string(lagcomp.Launched)}

type fired struct {
	Shot   uint32
	Target wire.ID
}

type verdict struct {
	Shot    uint32
	Outcome lagcomp.Outcome `flat:"outcome"`
	Reason  lagcomp.Reason
	Target  wire.ID
	Part    string
	Damage  int
	Cover   string
	Hits    []hit
}

type hit struct {
	Target wire.ID
	Part   string
	Damage int
}

type trace struct {
	Outcome  lagcomp.Outcome `flat:"outcome"`
	Reason   lagcomp.Reason
	Target   wire.ID
	Part     string
	Distance float64
	Gap      float64
	Covered  bool
	Cover    string
	Rays     []lagcomp.Ray
	Hits     []contact
}

type contact struct {
	Target   wire.ID
	Part     string
	Pellet   int32
	Point    geom.Vec3
	Distance float64
}

type levelData struct {
	Name       string
	Walls      []shape
	Mesh       int32
	Downloaded []byte // the mesh as a later connection's options take it, unless it came from there
}

type mesh struct {
	Hash      string
	Positions []float32
	Materials []material
	Markers   []level.Marker
}

type material struct {
	Name         string
	First, Count int32
}

type welcome struct {
	Player      wire.PlayerID
	Tag         string
	Transport   string
	Tick        time.Duration
	RenderDelay time.Duration
	MaxRewind   time.Duration
	Resume      []byte
	LastShot    uint32
}

// failure is an error, with words that a program can tell apart.
type failure struct {
	Cause     string
	Rejection string
	Detail    string
}

// mistake marks an error as the caller's.
type mistake struct{ error }

// unreadable marks an error as a recording's.
type unreadable struct{ error }

func failureOf(err error) failure {
	f := failure{Cause: string(transport.Failed), Detail: err.Error()}
	if gone, ok := errors.AsType[*transport.DisconnectError](err); ok {
		f.Cause, f.Rejection = string(gone.Cause), string(gone.Rejection)
		return f
	}
	_, mistaken := errors.AsType[mistake](err)
	_, misconfigured := errors.AsType[*transport.ConfigError](err)
	_, unread := errors.AsType[unreadable](err)
	switch {
	case unread:
		f.Cause = "unreadable"
	case errors.Is(err, netcode.ErrNotReady):
		f.Cause = "not_ready"
	case errors.Is(err, netcode.ErrNotAlive):
		f.Cause = "not_alive"
	case errors.Is(err, netcode.ErrBacklog):
		f.Cause = "backlog"
	case errors.Is(err, netcode.ErrClosed):
		f.Cause = "closed"
	case mistaken, misconfigured:
		f.Cause = "invalid"
	}
	return f
}

func (m mistake) Unwrap() error { return m.error }
