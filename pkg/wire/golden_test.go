package wire_test

import (
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

var update = flag.Bool("update", false, "rewrite the golden vectors; released packets must never change")

const goldenFile = "testdata/vectors.jsonl"

var goldenTerms = wire.Terms{
	Period: wire.Period(50 * time.Millisecond), SnapshotEvery: 1,
	RenderDelay: 100 * time.Millisecond, MinDelay: 50 * time.Millisecond, MaxDelay: 250 * time.Millisecond,
	Coast: 250 * time.Millisecond, Ease: 150 * time.Millisecond, MaxRewind: 500 * time.Millisecond,
}

func instant(ticks float64) wire.Instant { return wire.Instant(ticks * float64(wire.OneTick)) }

// holding is the golden snapshots up to newest, less those that are the given ages before it.
func holding(newest wire.Tick, lost ...int) wire.Held {
	held := wire.Held{Newest: newest}
	for age := int(newest) - 99; age <= goldenTerms.Window(); age++ {
		held.Drop(age)
	}
	for _, age := range lost {
		held.Drop(age)
	}
	return held
}

func goldenMessages() []any {
	client := must(netcode.NewClient(0, netcode.Game[pawn, stick]{
		State: (*pawn).declare, Input: (*stick).declare,
		Messages: []netcode.MessageKind{netcode.NewMessage("chat", netcode.Ordered, (*chat).declare)},
	}, netcode.ClientConfig{Name: "ada"}))
	view := wire.View{Own: instant(106.5), At: instant(100.5), Held: holding(102)}
	easing := view
	easing.NoCoasting, easing.EaseFrom, easing.EaseAt = true, holding(100), instant(100.25)
	return []any{
		must(decoded(new(wire.Decoder).Hello, client.Packets()[0].Data)),
		wire.Welcome{Player: 1, Tag: "ada-1", Level: "yard", Now: instant(99.5), Terms: goldenTerms},
		input{wire.Input{
			Sequence: 7, Clock: instant(106.75), Ack: holding(102), AckHold: 10 * time.Millisecond, View: view,
			First: 105, Count: 3,
			Shots: []wire.Shot{{Number: 1, View: easing, Origin: geom.Vec3{X: 0.5, Z: 1.5}, Dir: geom.Vec3{Y: -1}}},
		}, []int32{8, 0, 8, 1, -4, 0}},
		wire.Verdict{Shot: 1, Outcome: "hit", Reason: "struck", Target: 1, Part: "head", Damage: 50},
		chat{Team: 2, Text: "gg"},
	}
}

// goldenSnapshots has a walker, a curved ball, a rocket that ends and a pawn that teleports.
func goldenSnapshots() (packets [][]byte) {
	server := side{}
	for n := range int32(9) {
		tick := 100 + wire.Tick(n)
		rows := []delta.Row{pawnRow(1, 90, 100+20*n+n/3*7, -200+n/2*n, 0, int32(int8(120+n/2*9)), 100-n/4*50)}
		if n >= 2 {
			ball, jumper := pawnRow(5, 102, 30*n, 0, 40*n-4*n*n), pawnRow(6, 101, 500+n/6*3000, 10*n)
			layout.SetMeta(ball.Values, delta.Meta{Role: delta.RoleCurved})
			jumper.Since = 101 + wire.Tick(n/6*5)
			rows = append(rows, ball, jumper, pawnRow(9, 102, -1))
		}
		if n >= 3 && n <= 5 {
			rocket := pawnRow(wire.LaunchedID(1, 2), 103, 0, 150*n)
			layout.SetMeta(rocket.Values, delta.Meta{Owner: 1, Role: delta.RolePredicted})
			rocket.Gone = wire.Tick(n / 5 * 105)
			rows = append(rows, rocket)
		}
		header := wire.Snapshot{Tick: tick, Baseline: tick - 1, Echo: uint16(n), Hold: 10 * time.Millisecond, Received: uint8(n), InputAck: tick + 1}
		var skipped []wire.ID
		var also uint32
		switch n {
		case 0:
			header.Baseline = 0
		case 4:
			header.Baseline, skipped = 102, []wire.ID{1}
		case 5:
			also = 1
		case 8:
			header.Baseline, rows = 106, rows[:3]
		}
		packets = append(packets, server.encodeMerged(layout, header, also, rows, skipped...))
	}
	return packets
}

func goldenViews() []wire.View {
	return []wire.View{
		{At: instant(100.25), Held: holding(102)},
		{At: instant(101.5), Held: holding(103)},
		{At: instant(103.75), Held: holding(106)},
		{At: instant(105.5), Held: holding(108)},
		{At: instant(107.5), Held: holding(108)},
		{At: instant(104.5), Held: holding(108, 1, 2, 3, 4)},
		{At: instant(106.25), Held: holding(105)},
		{At: instant(115), Held: holding(108)},
		{At: instant(106.25), Held: holding(105), Switches: wire.Switches{NoCoasting: true}},
		{At: instant(103.5), Held: holding(106), Switches: wire.Switches{NoInterpolation: true}},
		{At: instant(105.5), Held: holding(107, 2, 3), EaseFrom: holding(103), EaseAt: instant(104.75)},
	}
}

type object = map[string]any

// goldenVectors decodes and draws all of the above, one JSON object a line.
func goldenVectors(t *testing.T) string {
	var lines strings.Builder
	add := func(o object) { fmt.Fprintf(&lines, "%s\n", must(json.Marshal(o))) }
	for _, message := range goldenMessages() {
		packet := encodeAny(message)
		expect(t, "decoded", must(decodeAs(new(wire.Decoder), wire.KindOf(packet), packet)), message)
		add(object{"Hex": hex.EncodeToString(packet), "Message": message})
	}
	client, ring := side{}, delta.NewRing(&goldenTerms)
	for _, packet := range goldenSnapshots() {
		header := must(client.decode(layout, packet))
		expect(t, "elements", len(openGenerically(t, packet)), 10)
		*ring.Slot(header.Tick) = *client[header.Tick]
		also := delta.Also(&header)
		header.Block = nil
		add(object{"Hex": hex.EncodeToString(packet), "Message": header, "Also": also, "Rows": client[header.Tick].Rows})
	}
	scene := pose.NewScene(pawns, layout, goldenTerms, nil)
	for _, view := range goldenViews() {
		expect(t, "drawn", scene.Draw(ring, &view), true)
		states := map[wire.ID]pawn{}
		for i, body := range scene.Bodies {
			var state pawn
			scene.State(i, &state)
			states[body.ID] = state
		}
		add(object{"View": view, "Drawn": states})
	}
	return lines.String()
}

func readText(path string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n")
}

func TestTheBytesAndPosesAreTheGoldenOnes(t *testing.T) {
	expectGolden(t, goldenFile, goldenVectors(t))
}

func expectGolden(t *testing.T, file, vectors string) {
	if *update {
		if err := os.WriteFile(file, []byte(vectors), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, want := strings.Split(vectors, "\n"), strings.Split(readText(file), "\n")
	expect(t, "lines", len(got), len(want))
	for i := range min(len(got), len(want)) {
		expect(t, fmt.Sprintf("%s:%d", file, i+1), got[i], want[i])
	}
}

func TestTheSpecificationsPacketsAreGoldenOnes(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```hex\n(.*?)```").FindAllStringSubmatch(readText("../../docs/protocol.md"), -1)
	if len(blocks) == 0 {
		t.Error("it has none")
	}
	for _, block := range blocks {
		if packet := strings.Join(strings.Fields(block[1]), ""); !strings.Contains(readText(goldenFile)+readText(secondFile), `"`+packet+`"`) {
			t.Errorf("%s is in neither %s nor %s", packet, goldenFile, secondFile)
		}
	}
}
