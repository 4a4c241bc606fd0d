package wire_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/ballistics"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	secondFile = "testdata/vectors2.jsonl"
	secondSeed = 0xfeedfacecafebeef

	positionLines = "pos.x 4 0 -10000 10000 3f847ae147ae147b\npos.y 4 0 -10000 10000 3f847ae147ae147b\npos.z 4 0 -10000 10000 3f847ae147ae147b\n"
)

// unit, slot, note and arrival are the game of protocol 2 in docs/protocol.md.
type unit struct {
	Kind   uint8
	Pos    geom.Vec3
	Name   string  `json:",omitzero"`
	Health int     `json:",omitzero"`
	Phase  float64 `json:",omitzero"`
	Debt   int64   `json:",omitzero"`
	Bag    []slot  `json:",omitzero"`
	Dials  [60]int `json:",omitzero"`
}

type slot struct {
	Count int
	Label string
}

type note struct {
	Words  string
	Items  []slot
	Data   []byte
	Urgent bool
}

type arrival struct{ Who wire.ID }

const soldier, panel = 0, 1

func (u *unit) declare(f *wire.Fields) {
	f.Position("pos", &u.Pos, 100, 0.01)
	of := wire.Kinds(f, "kind", &u.Kind, panel)
	of(soldier).For(wire.Always).Text("name", &u.Name, 16)
	of(soldier).Int("health", &u.Health, 0, 100).For(wire.Team)
	of(soldier).Loop("phase", &u.Phase, 1, 64)
	wire.Integer(of(soldier), "debt", &u.Debt, -1<<40, 1<<40)
	wire.List(of(soldier), "bag", &u.Bag, 40, (*slot).declare).For(wire.Owner)
	for i := range u.Dials {
		of(panel).Int(fmt.Sprint("dial", i), &u.Dials[i], -8, 7)
	}
}

func (s *slot) declare(f *wire.Fields) {
	f.Int("count", &s.Count, 0, 99)
	f.Text("label", &s.Label, 3)
}

func (n *note) declare(f *wire.Fields) {
	f.Text("words", &n.Words, 16)
	wire.List(f, "items", &n.Items, 4, (*slot).declare)
	f.Bytes("data", &n.Data, 8)
	f.Bool("urgent", &n.Urgent)
}

var (
	units = must(schema.New((*unit).declare))
	notes = must(schema.NewMessage((*note).declare))

	noteMessage    = netcode.NewMessage("note", netcode.Ordered, (*note).declare)
	arrivalMessage = netcode.NewMessage("arrival", netcode.InTime, func(a *arrival, f *wire.Fields) { f.Ref("who", &a.Who) })
	shotgun        = netcode.Weapon[unit]{Name: "shotgun", Range: 32, Cooldown: 500 * time.Millisecond, Pellets: 3, Spread: 0.125}

	secondGame = netcode.Game[unit, stick]{
		State: (*unit).declare, Input: (*stick).declare, Team: func(*unit) int { return 1 },
		Messages: []netcode.MessageKind{noteMessage, arrivalMessage}, Weapons: []netcode.Weapon[unit]{shotgun},
	}
)

func secondLayout() *delta.Layout {
	l := must(delta.NewLayout(units, sticks))
	l.Timed = true
	return l
}

// secondHashes returns the texts that the game's hashes are of, written out as the specification has them.
// The last is the Hello's.
func secondHashes() []string {
	const one = "3ff0000000000000"
	wide := func(name, mark, kinds string) string {
		line := name + " 0 0 0 4194303 " + one + "\n"
		return line + mark + "\n" + kinds + line + kinds + line + kinds
	}
	sum := func(name string, audience int, mark string) string {
		return fmt.Sprintf("%s 0 %d 0 16777215 %s\nattached %s\n", name, audience, one, mark)
	}
	item := "count 0 0 0 99 " + one + "\n" + sum("label", 0, "0 3") + "end\n"

	state := positionLines + "kind 0 0 0 1 " + one + "\nselects\n" +
		sum("name", 4, "0 16") + "kinds 1\n" +
		"health 0 3 0 100 " + one + "\nkinds 1\n" +
		"phase 6 0 -32 31 3f90000000000000\nloop\nkinds 1\n" +
		wide("debt", "wide false 18446742974197923840 1099511627776", "kinds 1\n") +
		sum("bag", 2, "2 40") + item + "kinds 1\n"
	for i := range 60 {
		state += fmt.Sprintf("dial%d 0 0 -8 7 %s\nkinds 2\n", i, one)
	}
	texts := []string{
		state,
		"forward 3 0 -8 8 3fc0000000000000\njump 2 0 0 1 " + one + "\n",
		sum("items", 0, "2 4") + item + sum("data", 0, "1 8") + "urgent 1 0 0 1 " + one + "\nwords 16\n",
		wide("who", "wide true 0 18446744073709551615", ""),
	}
	return append(texts, fmt.Sprintf("%d %d\nshotgun false\nnote %d\narrival %d\n4040000000000000 500000000 3 3fc0000000000000 0 0 false\n",
		fnv1a(texts[0]), fnv1a(texts[1]), fnv1a(texts[2])+2, fnv1a(texts[3])+4))
}

func fnv1a(text string) uint64 {
	hash := fnv.New64a()
	fmt.Fprint(hash, text)
	return hash.Sum64()
}

func secondMessages() []any {
	hello := wire.Hello{Schema: fnv1a(secondHashes()[4]), Name: "ada", Version: 2, Capabilities: []string{"volley"}, LastShot: 6}
	view := wire.View{Own: instant(106.5), At: instant(100.5), Held: holding(102)}
	later := wire.View{Own: instant(106.75), At: instant(100.75), Held: holding(103, 1), EaseFrom: holding(100), EaseAt: instant(100.25)}
	messages := []any{
		hello,
		wire.Welcome{
			Player: 1, Tag: "ada-1", Level: "yard", Now: instant(99.5), LastShot: 6, Terms: goldenTerms,
			Version: 2, Capabilities: hello.Capabilities, Seed: secondSeed,
		},
		input{wire.Input{
			Sequence: 7, Clock: instant(106.75), Ack: holding(102), View: view, First: 107, Count: 1, Packed: true,
			Shots: []wire.Shot{
				{Number: 7, View: view, Origin: geom.Vec3{X: 0.5, Z: 1.5}, Dir: geom.Vec3{Y: -1}},
				{Number: 8, View: later, Origin: geom.Vec3{X: 0.625, Z: 1.5}, Dir: geom.Vec3{Y: -1}},
			},
		}, []int32{8, 0}},
		wire.Hits{Shot: 7, Reason: "struck", Hits: []wire.Hit{{Target: 2, Part: "head", Damage: 20}, {Target: 2, Part: "arm", Damage: 5}}},
		wire.Hits{Shot: 5, Impact: true, Reason: "no_target"},
	}

	// The game's messages come from a server, which also shows that it takes the Hello's hash.
	server := must(netcode.NewServer(secondGame, netcode.ServerConfig{}))
	to := server.World().To(must(server.Join(0, hello, netcode.Player{})))
	server.Advance(101 * time.Duration(goldenTerms.Period))
	server.Packets()
	must(0, noteMessage.Send(to, note{"gg", []slot{{3, "axe"}, {1, ""}}, []byte{0, 255}, true}))
	must(0, arrivalMessage.Send(to, arrival{wire.LaunchedID(1, 7)}))
	for _, packet := range server.Packets() {
		messages = append(messages, must(decoded(new(wire.Decoder).Message, packet.Data)))
	}
	return messages
}

// secondWorld has the player's soldier, whose bag grows to a second page and shrinks; a panel that turns all its dials
// at once and then becomes a soldier; and a soldier who is out of view.
func secondWorld(n int) []unit {
	own := unit{Pos: geom.Vec3{X: float64(n)}, Name: "ada", Health: 100, Phase: 0.75 + float64(n)/8, Debt: -1 << 35, Bag: []slot{{10 - n, "axe"}}}
	if n == 2 || n == 3 {
		own.Bag = append(own.Bag, slices.Repeat([]slot{{1, "é"}}, 20)...)
	}
	other := unit{Kind: panel, Pos: geom.Vec3{Y: 2}}
	for i := range other.Dials {
		other.Dials[i] = min(n/3, 1) * (i%16 - 8)
	}
	if other.Dials[59] = n; n >= 5 {
		other = unit{Pos: geom.Vec3{Y: 3}, Name: "robot", Health: 50}
	}
	if n == 0 {
		return []unit{own}
	}
	return []unit{own, other, {Name: "bob"}}
}

func secondSnapshots() (packets [][]byte) {
	l, server := secondLayout(), side{}
	var used [3][]uint16
	for n := range 7 {
		tick := 100 + wire.Tick(n)
		var rows []delta.Row
		for i, u := range secondWorld(n) {
			row := delta.Row{ID: wire.ID(i + 1), Born: 100 + wire.Tick(min(i, 1)), Values: make([]int32, l.Width())}
			if row.Since = row.Born; i == 1 && n >= 5 {
				row.Since = 105
			}
			units.Pack(row.Values, &u)
			attached, _ := units.PackAttached(nil, row.Values, &u)
			row.Values = l.Trim(row.Values)
			audiences := []delta.Audiences{delta.InView | delta.Owning, delta.InView, delta.OutOfView}[i]
			l.SetMeta(row.Values, []delta.Meta{{Owner: 1}, {}, {Owner: 2}}[i])
			for _, page := range l.Paginate(nil, new(delta.Table), row.ID, row.Values, attached, &used[i]) {
				if audiences.Has(page.Audience) {
					rows = append(rows, delta.Row{ID: page.ID, Born: row.Born, Since: row.Born, Values: page.Values})
				}
			}
			if l.Conceal(row.Values, audiences); audiences != delta.OutOfView {
				rows = append(rows, row)
			}
		}
		header := wire.Snapshot{Tick: tick, Baseline: tick - 1, Echo: uint16(n), Received: uint8(n), InputAck: tick + 1}
		var skipped []wire.ID
		switch n {
		case 0:
			header.Baseline = 0
		case 1:
			skipped = []wire.ID{2}
		case 3:
			header.PressLag, skipped = 2, []wire.ID{delta.CardID(1) + 2}
		}
		packets = append(packets, server.encode(l, header, rows, skipped...))
	}
	return packets
}

func rosterOf(scene *pose.Scene[unit], l *delta.Layout) map[wire.ID]unit {
	roster := map[wire.ID]unit{}
	scene.Cards(func(id wire.ID, card *delta.Row, tables delta.Stack) bool {
		var u unit
		units.Unpack(&u, card.Values)
		units.UnpackAttached(&u, new(delta.Assembler).Assemble(l, id, card.Values, tables), new(schema.Pool))
		roster[id] = u
		return true
	})
	return roster
}

func secondVectors(t *testing.T) string {
	var lines strings.Builder
	add := func(o object) { fmt.Fprintf(&lines, "%s\n", must(json.Marshal(o))) }
	for _, text := range secondHashes() {
		add(object{"Text": text, "Hash": fnv1a(text)})
	}
	for _, message := range secondMessages() {
		packet := encodeAny(message)
		if _, isGames := message.(wire.Message); !isGames {
			expect(t, "decoded", must(decodeAs(&wire.Decoder{Version: 2}, wire.KindOf(packet), packet)), message)
		}
		add(object{"Hex": hex.EncodeToString(packet), "Message": message})
	}
	l, client, ring := secondLayout(), side{}, delta.NewRing(&goldenTerms)
	for _, packet := range secondSnapshots() {
		header := must(client.decode(l, packet))
		table := client[header.Tick]
		*ring.Slot(header.Tick), header.Block = *table, nil
		add(object{"Hex": hex.EncodeToString(packet), "Message": header, "Partial": table.Partial, "Rows": table.Rows})
	}
	scene := pose.NewScene(units, l, goldenTerms, nil)
	for _, at := range []float64{100.5, 101.5, 103.25, 104.5, 105.5} {
		view := wire.View{At: instant(at), Held: holding(106)}
		expect(t, "drawn", scene.Draw(ring, &view), true)
		drawn, roster := map[wire.ID]unit{}, map[wire.ID]string{}
		for i, body := range scene.Bodies {
			var u unit
			scene.State(i, &u)
			drawn[body.ID] = u
		}
		for id, u := range rosterOf(scene, l) {
			roster[id] = u.Name
		}
		add(object{"View": view, "Drawn": drawn, "Roster": roster})
	}
	for count, aim := range []geom.Vec3{{Y: -1}, {Z: 1}, {X: 0.6, Z: -0.8}} {
		dice, pellets := ballistics.NewDice(secondSeed, count/2, uint32(count)), make([]geom.Vec3, shotgun.Pellets)
		for i := range pellets {
			pellets[i] = dice.Scatter(aim, shotgun.Spread)
			expect(t, "within the spread", pellets[i].Dot(aim) >= math.Cos(shotgun.Spread), true)
		}
		add(object{"Seed": uint64(secondSeed), "Weapon": count / 2, "Count": count, "Aim": aim, "Spread": shotgun.Spread, "Pellets": pellets})
	}

	addFerry := func(o object) {
		o["Game"] = "ferry"
		add(o)
	}
	for _, text := range ferryHashes() {
		addFerry(object{"Text": text, "Hash": fnv1a(text)})
	}
	for _, message := range levelMessages() {
		addFerry(object{"Hex": hex.EncodeToString(encodeAny(message)), "Message": message})
	}
	addRideVectors(t, addFerry)
	return lines.String()
}

func TestTheBytesAndPosesOfProtocol2AreTheGoldenOnes(t *testing.T) {
	expectGolden(t, secondFile, secondVectors(t))
}
