package wire_test

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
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
	pawns  = must(wire.NewSchema((*pawn).declare))
	sticks = must(wire.NewSchema((*stick).declare))
	chats  = must(wire.NewSchema((*chat).declare))
	layout = must(wire.NewLayout(pawns, sticks))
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
func pawnRow(id wire.ID, born wire.Tick, values ...int32) wire.Row {
	row := wire.Row{ID: id, Born: born, Since: born, Values: make([]int32, layout.Width())}
	copy(row.Values, values)
	return row
}

// side is the tables that one end of a stream of snapshots has, one for every tick.
type side map[wire.Tick]*wire.Table

func (s side) baseline(header *wire.Snapshot) []*wire.Row {
	if header.Baseline == 0 {
		return nil
	}
	var others []*wire.Table
	for n := range 32 {
		if header.Also>>n&1 != 0 {
			others = append(others, s[header.Baseline-wire.Tick(n+1)])
		}
	}
	return wire.Baseline(nil, s[header.Baseline], others)
}

// encode sends rows, but for the skipped ones. What only the baseline has goes out of view.
func (s side) encode(l *wire.Layout, header wire.Snapshot, rows []wire.Row, skipped ...wire.ID) []byte {
	var updates []wire.Update
	for _, row := range rows {
		row.Values = slices.Clone(row.Values)
		updates = append(updates, wire.Update{Row: row, Skip: slices.Contains(skipped, row.ID)})
	}
	for _, base := range s.baseline(&header) {
		if at := slices.IndexFunc(rows, func(row wire.Row) bool { return row.ID == base.ID }); at >= 0 {
			updates[at].Base = base
		} else {
			updates = append(updates, wire.Update{Row: *base, Base: base})
			updates[len(updates)-1].Row.Gone = header.Tick
		}
	}
	slices.SortFunc(updates, func(a, b wire.Update) int { return cmp.Compare(a.Row.ID, b.Row.ID) })
	s[header.Tick] = &wire.Table{Tick: header.Tick}
	return bytes.Clone(new(wire.Encoder).Snapshot(l, &header, updates, s[header.Tick]))
}

func (s side) decode(l *wire.Layout, packet []byte) (header wire.Snapshot, err error) {
	var d wire.Decoder
	if err := d.Snapshot(packet, &header); err != nil {
		return header, err
	}
	table := new(wire.Table)
	if err = d.Table(l, &header, s.baseline(&header), table); err == nil {
		s[header.Tick] = table
	}
	return header, err
}
