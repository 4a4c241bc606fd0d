package flat

import (
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/wire"
)

type side uint8

func (s side) String() string { return [...]string{"red", "blue"}[s] }

type row struct {
	Label string
	Count uint8
}

type sample struct {
	Flag  bool
	Side  side
	Cells [2]struct{ Wait time.Duration }
	Name  string
	Rows  []row
}

func (s *sample) fields(f *wire.Fields) {
	f.Press("flag", &s.Flag)
	wire.Integer(f, "side", &s.Side, 0, 1)
	wire.Integer(f, "wait", &s.Cells[1].Wait, 0, 100)
	f.Text("name", &s.Name, 8)
	wire.List(f, "rows", &s.Rows, 2, func(r *row, f *wire.Fields) {
		f.Text("label", &r.Label, 8)
		wire.Integer(f, "count", &r.Count, 0, 200)
	})
}

func declare[T any](t *testing.T, fields func(*T, *wire.Fields)) *Type {
	t.Helper()
	layout, err := Declare("T", fields)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func TestAValueIsLaidOutAsCWould(t *testing.T) {
	layout, value := declare(t, (*sample).fields), sample{Flag: true, Side: 1, Name: "hi", Rows: []row{{"a", 200}}}
	value.Cells[1].Wait = 9
	var w Writer
	Write(&w, layout, &sample{Name: strings.Repeat("x", 100)}) // none of this may show through
	buffer := Write(&w, layout, &value)
	want := "01000000" + "01000000" + "09000000" + "1c00000002000000" + "2000000001000000" + "68690000" + "2c00000001000000" + "c8000000" + "6100"
	if got := hex.EncodeToString(buffer); got != want {
		t.Errorf("got %s", got)
	}
	var back sample
	if err := Read(buffer, layout, &back); err != nil || back.Cells != value.Cells || back.Name != "hi" || !slices.Equal(back.Rows, value.Rows) {
		t.Errorf("read %+v, %v", back, err)
	}
	buffer[41] = 1
	if err := Read(buffer, layout, &back); err == nil || err.Error() != `field "rows": item 0: field "count": it is out of range` {
		t.Errorf("456 as a uint8 gave %v", err)
	}
}

func TestTheDescriptionIsJSON(t *testing.T) {
	const awkward = "a\"\\\n\u2028é"
	sent, got := Description{Version: Version, Weapons: []string{awkward, ""}, Types: []Field{{Name: "t", Type: declare(t, (*sample).fields)}}}, Description{}
	if err := json.Unmarshal(sent.JSON(), &got); err != nil {
		t.Fatal(err)
	}
	fields := got.Type("t").Fields
	if got.Weapons[0] != awkward || !fields[0].Press || !slices.Equal(fields[1].Type.Names, []string{"red", "blue"}) || fields[2].Type.Kind != Int32 ||
		string(got.JSON()) != string(sent.JSON()) {
		t.Errorf("got %s", got.JSON())
	}
}

type thing struct {
	Kind          uint8
	Pos           geom.Vec3
	Health, Armor int
	Open          bool
}

func TestAKindHasOnlyItsOwnFields(t *testing.T) {
	layout := declare(t, func(s *thing, f *wire.Fields) {
		of := wire.Kinds(f, "kind", &s.Kind, 2)
		of(0).Int("strength", &s.Health, 0, 9)
		of(1).Int("strength", &s.Armor, 0, 9)
	})
	for kind, want := range []string{"0000000005000000", "0100000007000000", "0200000000000000"} {
		if got := hex.EncodeToString(Write(new(Writer), layout, &thing{Kind: uint8(kind), Health: 5, Armor: 7})); got != want {
			t.Errorf("kind %d is %s", kind, got)
		}
	}
	_, err := Declare("T", func(s *thing, f *wire.Fields) {
		of := wire.Kinds(f, "kind", &s.Kind, 1)
		of(0).Int("state", &s.Health, 0, 9)
		of(1).Bool("state", &s.Open)
	})
	if err == nil || !strings.Contains(err.Error(), `different types are named "state"`) {
		t.Errorf("got %v", err)
	}
}

func TestAStringMethodThatLacksAValueIsAnError(t *testing.T) {
	_, err := Declare("T", func(s *sample, f *wire.Fields) { wire.Integer(f, "side", &s.Side, 0, 3) })
	if err == nil || !strings.Contains(err.Error(), "no name for 2") {
		t.Errorf("got %v", err)
	}
}

func TestNoDamageToABufferCausesAPanic(t *testing.T) {
	layout, random, refused := declare(t, (*sample).fields), rand.New(rand.NewPCG(1, 1)), 0
	sound := Write(new(Writer), layout, &sample{Name: "name", Rows: []row{{"a", 1}, {"b", 2}}})
	for range 20000 {
		buffer := slices.Clone(sound)
		buffer[random.IntN(len(buffer))] = byte(random.Uint32())
		if Read(buffer[:len(buffer)-random.IntN(2)*random.IntN(len(buffer))], layout, new(sample)) != nil {
			refused++
		}
	}
	if refused < 10000 {
		t.Errorf("only %d were refused", refused)
	}
}
