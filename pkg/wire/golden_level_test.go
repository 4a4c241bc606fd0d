package wire_test

import (
	"encoding/hex"
	"fmt"
	"slices"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// rider is the state of the game of levels and carriers in docs/protocol.md.
type rider struct {
	Pos geom.Vec3
	On  wire.ID
	Yaw float64
}

func (r *rider) declare(f *wire.Fields) {
	f.Position("pos", &r.Pos, 100, 0.01)
	f.Carrier("on", &r.On)
	f.Heading("yaw", &r.Yaw, 256)
}

// ferryHashes is secondHashes for that game. The first is of its one wall.
func ferryHashes() []string {
	const on = "on 0 0 0 4194303 3ff0000000000000\n"
	state := positionLines + on + "wide true 0 18446744073709551615\nriding 1\n" + on + on + "yaw 6 0 -128 127 3f9921fb54442d18\nriding 2\n"
	return []string{
		"quay\n999999000\n1000000000\n1000000000\n1000001000\n1000000500\n1000002000\n1000000000\n1000000000\n1000000000\n1000000000\n",
		state,
		fmt.Sprintf("%d %d\n false\n408f400000000000 0 1 0 0 0 false\n", fnv1a(state), fnv1a("")),
	}
}

// levelMessages is a download of one triangle, as a server makes it.
func levelMessages() (messages []any) {
	mesh := must(level.New([]level.Triangle{{B: geom.Vec3{X: 1}, C: geom.Vec3{Y: 1}, Material: "tin"}}, nil))
	server := must(netcode.NewServer(netcode.Game[rider, struct{}]{
		State: (*rider).declare,
		Walls: func(string) []lagcomp.Shape {
			return []lagcomp.Shape{lagcomp.Box("quay", geom.Vec3{X: -1}, geom.Vec3{X: 1, Y: 0.5, Z: 2})}
		},
	}, netcode.ServerConfig{Level: "harbour", Mesh: mesh}))
	player := must(server.Join(0, wire.Hello{Version: 2, Schema: fnv1a(ferryHashes()[2])}, netcode.Player{}))
	for _, ask := range []wire.LevelAsk{{}, {Have: len(mesh.Encode())}} {
		for _, packet := range server.Packets() {
			if kind := wire.KindOf(packet.Data); kind != wire.KindWelcome {
				messages = append(messages, must(decodeAs(new(wire.Decoder), kind, slices.Clone(packet.Data))))
			}
		}
		must(0, server.Receive(0, player, encodeAny(ask)))
		messages = append(messages, ask)
	}
	return messages
}

// addRideVectors has a ferry that turns, and a rider whom the budget skips for two ticks and who then steps off.
func addRideVectors(t *testing.T, add func(object)) {
	riders := must(schema.New((*rider).declare))
	l := must(delta.NewLayout(riders, must(schema.New[struct{}](nil))))
	server, client, ring := side{}, side{}, delta.NewRing(&goldenTerms)
	for n := range 7 {
		ferry := rider{Pos: geom.Vec3{X: float64(n), Y: float64(n*n) / 4}, Yaw: float64(n) / 4}
		passenger := rider{Pos: ferry.Pos.Add(geom.Direction(ferry.Yaw, 0).Scale(2)), On: wire.ID(1 - n/6)}
		header := wire.Snapshot{Tick: 100 + wire.Tick(n), Baseline: wire.Tick(min(n, 1) * (99 + n))}
		var rows []delta.Row
		for i, state := range []rider{ferry, passenger} {
			rows = append(rows, delta.Row{ID: wire.ID(i + 1), Born: 100, Since: 100, Values: make([]int32, l.Width())})
			riders.Pack(rows[i].Values, &state)
		}
		var skipped []wire.ID
		if n == 2 || n == 3 {
			skipped = []wire.ID{2}
		}
		packet := server.encode(l, header, rows, skipped...)
		header = must(client.decode(l, packet))
		*ring.Slot(header.Tick), header.Block = *client[header.Tick], nil
		add(object{"Hex": hex.EncodeToString(packet), "Message": header, "Rows": client[header.Tick].Rows})
	}
	scene := pose.NewScene(riders, l, goldenTerms, nil)
	for _, view := range []wire.View{
		{At: instant(100.5), Held: holding(102)},
		{At: instant(102.5), Held: holding(103)},
		{At: instant(105.25), Held: holding(105)},
		{At: instant(105.5), Held: holding(106, 1)},
		{At: instant(103.5), Held: holding(105), EaseFrom: holding(102), EaseAt: instant(103)},
	} {
		expect(t, "drawn", scene.Draw(ring, &view), true)
		scene.Ride()
		drawn := map[wire.ID]rider{}
		for i, body := range scene.Bodies {
			var r rider
			scene.State(i, &r)
			drawn[body.ID] = r
		}
		add(object{"View": view, "Drawn": drawn})
	}
}

func TestALevelHasTheSpecifiedHashOfItsWalls(t *testing.T) {
	expect(t, "walls", levelMessages()[0].(wire.Level).Walls, fnv1a(ferryHashes()[0]))
}
