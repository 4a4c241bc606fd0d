package wire_test

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// pawn, stick and chat are the game of docs/protocol.md.
type pawn struct {
	Pos    geom.Vec3
	Yaw    float64
	Health int
}

type stick struct {
	Forward float64
	Jump    bool
}

type chat struct {
	Team int
	Text string
}

func (p *pawn) declare(f *wire.Fields) {
	f.Position("pos", &p.Pos, 100, 0.01)
	f.Angle("yaw", &p.Yaw, 256)
	f.Int("health", &p.Health, 0, 100)
}

func (s *stick) declare(f *wire.Fields) {
	f.Float("forward", &s.Forward, -1, 1, 0.125)
	f.Press("jump", &s.Jump)
}

func (c *chat) declare(f *wire.Fields) {
	f.Int("team", &c.Team, -1, 3)
	f.Text("text", &c.Text, 16)
}

var (
	pawns  = must(schema.New((*pawn).declare))
	sticks = must(schema.New((*stick).declare))
	chats  = must(schema.NewMessage((*chat).declare))
	layout = must(delta.NewLayout(pawns, sticks))
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func expectError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got the error %v, want one with %q", what, err, want)
	}
}

// pawnRow pads values with zeros.
func pawnRow(id wire.ID, born wire.Tick, values ...int32) delta.Row {
	row := delta.Row{ID: id, Born: born, Since: born, Values: make([]int32, layout.Width())}
	copy(row.Values, values)
	return row
}

// side is the tables that one end of a stream of snapshots has, one for every tick.
type side map[wire.Tick]*delta.Table

func (s side) baseline(header *wire.Snapshot, also uint32) []*delta.Row {
	if header.Baseline == 0 {
		return nil
	}
	var others []*delta.Table
	for n := range 32 {
		if also>>n&1 != 0 {
			others = append(others, s[header.Baseline-wire.Tick(n+1)])
		}
	}
	return delta.Baseline(nil, s[header.Baseline], others)
}

// encode sends rows, but for the skipped ones. What only the baseline has goes out of view.
func (s side) encode(l *delta.Layout, header wire.Snapshot, rows []delta.Row, skipped ...wire.ID) []byte {
	return s.encodeMerged(l, header, 0, rows, skipped...)
}

func updateTo(row delta.Row, base *delta.Row) delta.Update {
	return delta.Update{Base: base, ID: row.ID, Born: row.Born, Since: row.Since, Gone: row.Gone, Values: slices.Clone(row.Values)}
}

func encodeUpdates(l *delta.Layout, header wire.Snapshot, also uint32, updates []delta.Update, table *delta.Table) []byte {
	var entities delta.Encoder
	entities.Begin(l, &delta.Table{Tick: header.Tick}, 0)
	size := entities.Size(also, updates)
	if entities.Entities(&header, also, updates, table); size != len(header.Block) {
		panic("the block's size was foretold wrongly")
	}
	return new(wire.Encoder).Snapshot(&header)
}

func (s side) encodeMerged(l *delta.Layout, header wire.Snapshot, also uint32, rows []delta.Row, skipped ...wire.ID) []byte {
	var updates []delta.Update
	for _, row := range rows {
		updates = append(updates, updateTo(row, nil))
		updates[len(updates)-1].Skip = slices.Contains(skipped, row.ID)
	}
	for _, base := range s.baseline(&header, also) {
		if at := slices.IndexFunc(rows, func(row delta.Row) bool { return row.ID == base.ID }); at >= 0 {
			updates[at].Base = base
		} else {
			updates = append(updates, updateTo(*base, base))
			updates[len(updates)-1].Gone = header.Tick
		}
	}
	slices.SortFunc(updates, func(a, b delta.Update) int { return cmp.Compare(a.ID, b.ID) })
	s[header.Tick] = &delta.Table{Tick: header.Tick}
	return encodeUpdates(l, header, also, updates, s[header.Tick])
}

func (s side) decode(l *delta.Layout, packet []byte) (header wire.Snapshot, err error) {
	var d wire.Decoder
	if err := d.Snapshot(packet, &header); err != nil {
		return header, err
	}
	table := new(delta.Table)
	if err = new(delta.Decoder).Entities(l, &header, s.baseline(&header, delta.Also(&header)), table); err == nil {
		s[header.Tick] = table
	}
	return header, err
}
