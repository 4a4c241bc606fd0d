package gallery

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Parcel has a field of every type that a message can.
type Parcel struct {
	Urgent  bool
	Small   int8
	Kind    Kind
	About   wire.ID
	Account uint64
	Debt    int64
	Weight  float64
	Turn    geom.Quat
	Words   string
	Data    []byte
	Items   []Item
}

// Item is a part of a [Parcel].
type Item struct {
	Label string
	At    geom.Vec3
}

var (
	// Echo is sent back to everyone.
	Echo = netcode.NewMessage("echo", netcode.Ordered, func(p *Parcel, f *wire.Fields) {
		f.Bool("urgent", &p.Urgent)
		wire.Integer(f, "small", &p.Small, -100, 100)
		wire.Integer(f, "kind", &p.Kind, Player, Spark)
		f.Ref("about", &p.About)
		wire.Integer(f, "account", &p.Account, 0, math.MaxUint64)
		wire.Integer(f, "debt", &p.Debt, math.MinInt64, math.MaxInt64)
		f.Float("net weight", &p.Weight, 0, 100, 0.25)
		f.Rotation("turn", &p.Turn, 1.0/1024)
		f.Text("words", &p.Words, 1000)
		f.Bytes("data", &p.Data, 1000)
		wire.List(f, "items", &p.Items, 4, func(item *Item, f *wire.Fields) {
			f.Text("label", &item.Label, 12)
			f.Vec3("at", &item.At, 10, 0.5)
		})
	})
	// Travel changes the level to a [Floor] of that reach.
	Travel = netcode.NewMessage("travel", netcode.Ordered, func(reach *int, f *wire.Fields) { f.Int("reach", reach, 1, 50) })
)

func receive(w *netcode.World[State], _ netcode.Player, m netcode.Envelope) {
	if parcel, ok := Echo.Open(m); ok {
		_ = Echo.Send(w.ToAll(), parcel)
	}
	if reach, ok := Travel.Open(m); ok {
		_ = w.ChangeLevel("elsewhere", Floor(reach))
	}
}

// AimAtRunner returns the way to a runner's head that nothing hides, and that runner, or else 0.
func AimAtRunner(f *netcode.Frame[State]) (geom.Vec3, wire.ID) {
	for i, e := range f.Entities {
		aim := e.Position.Add(geom.Vec3{Z: 1.6}).Sub(f.Muzzle)
		if e.State.Kind == Runner && f.Trace(aim).Target == i {
			return aim, e.ID
		}
	}
	return geom.Vec3{}, 0
}
