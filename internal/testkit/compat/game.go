package main

import (
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

type (
	body   struct{ At geom.Vec3 }
	stride struct{ North bool }
	note   struct {
		N    int
		Text string
	}
)

func declareNote(m *note, f *wire.Fields) {
	f.Int("n", &m.N, 0, 1<<20)
	f.Text("text", &m.Text, 16000)
}

// notes has a message of each delivery. The server sends every one back.
var notes = map[netcode.Delivery]*netcode.Message[note]{
	netcode.Ordered:    netcode.NewMessage("ordered", netcode.Ordered, declareNote),
	netcode.Reliable:   netcode.NewMessage("reliable", netcode.Reliable, declareNote),
	netcode.Unreliable: netcode.NewMessage("unreliable", netcode.Unreliable, declareNote),
}

// newGame has one small target that circles the players, too fast to be hit without a rewind.
func newGame(string) netcode.Game[body, stride] {
	type world = netcode.World[body]
	return netcode.Game[body, stride]{
		State:    func(s *body, f *wire.Fields) { f.Position("at", &s.At, 1000, 0.01) },
		Input:    func(in *stride, f *wire.Fields) { f.Bool("north", &in.North) },
		Messages: []netcode.MessageKind{notes[netcode.Ordered], notes[netcode.Reliable], notes[netcode.Unreliable]},
		Start:    func(w *world) { w.Spawn(body{geom.Vec3{X: 20}}) },
		Join:     func(*world, netcode.Player) body { return body{} },
		Step: func(w *world, e *netcode.Entity[body], in stride) {
			if in.North {
				e.State.At.Y += w.Dt()
			}
		},
		Rules: func(w *world) {
			for e := range w.All() {
				if e.Owner() == 0 {
					e.State.At = geom.Direction(w.Time().Seconds()/3, 0).Scale(20)
				}
			}
		},
		Hitboxes: func(s *body, shapes []lagcomp.Shape) []lagcomp.Shape {
			return append(shapes, lagcomp.Sphere("head", s.At, 0.1))
		},
		Receive: func(w *world, from netcode.Player, m netcode.Envelope) {
			for _, kind := range notes {
				if n, ok := kind.Open(m); ok {
					_ = kind.Send(w.To(from.ID), n) // the player notices one that does not come back
				}
			}
		},
	}
}
