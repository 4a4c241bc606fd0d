package wire_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/wire"
)

// sample has a field of every kind.
type sample struct {
	Pos, Vel, Size geom.Vec3
	Spin           geom.Quat
	Fuel, Yaw      float64
	Ammo           int
	Lit, Fire      bool
	Name           string
	Many           [330]int
}

func (s *sample) declare(f *wire.Fields) {
	f.Position("pos", &s.Pos, 100, 0.25)
	f.Velocity("vel", &s.Vel, 10, 0.5)
	f.Vec3("size", &s.Size, 4, 1)
	f.Rotation("spin", &s.Spin, 1.0/1024)
	f.Float("fuel", &s.Fuel, -1, 8, 0.5).For(wire.Predictors)
	f.Angle("yaw", &s.Yaw, 8)
	f.Int("ammo", &s.Ammo, -3, 30).For(wire.Owner)
	f.Bool("lit", &s.Lit)
	f.Press("fire", &s.Fire)
}

var (
	samples      = must(schema.New((*sample).declare))
	sampleLayout = must(delta.NewLayout(samples, sticks))
)

const eighth = math.Pi / 4

func pack(s sample) []int32 {
	values := make([]int32, samples.Width())
	samples.Pack(values, &s)
	return values
}

func unpack(values []int32) (s sample) {
	samples.Unpack(&s, values)
	return s
}

type declaration = func(*sample, *wire.Fields)

func TestABadDeclarationNamesItsFieldAndCause(t *testing.T) {
	const empty, twice, foreign = "the range must hold at least two values", "declared twice", "not to a field"
	for name, c := range map[string]struct {
		declare declaration
		want    string
	}{
		"zero step":      {func(s *sample, f *wire.Fields) { f.Float("f", &s.Fuel, 0, 1, 0) }, empty},
		"negative step":  {func(s *sample, f *wire.Fields) { f.Float("f", &s.Fuel, 1, 0, -0.1) }, empty},
		"NaN bound":      {func(s *sample, f *wire.Fields) { f.Float("f", &s.Fuel, 0, math.NaN(), 1) }, empty},
		"coarse step":    {func(s *sample, f *wire.Fields) { f.Float("f", &s.Fuel, 0, 1, 5) }, empty},
		"reversed range": {func(s *sample, f *wire.Fields) { f.Int("f", &s.Ammo, 5, 1) }, empty},
		"one angle":      {func(s *sample, f *wire.Fields) { f.Angle("f", &s.Yaw, 1) }, empty},
		"no angles":      {func(s *sample, f *wire.Fields) { f.Angle("f", &s.Yaw, 0) }, empty},
		"too fine":       {func(s *sample, f *wire.Fields) { f.Position("f", &s.Pos, 1e6, 1e-3) }, "use a larger step"},
		"endless":        {func(s *sample, f *wire.Fields) { f.Float("f", &s.Fuel, math.Inf(-1), 0, 1) }, "use a larger step"},
		"same name":      {func(s *sample, f *wire.Fields) { f.Bool("f", &s.Lit); f.Bool("f", &s.Fire) }, twice},
		"same field":     {func(s *sample, f *wire.Fields) { f.Bool("e", &s.Lit); f.Press("f", &s.Lit) }, twice},
		"same text":      {func(s *sample, f *wire.Fields) { f.Text("e", &s.Name, 1); f.Text("f", &s.Name, 1) }, twice},
		"other variable": {func(_ *sample, f *wire.Fields) { f.Bool("f", new(bool)) }, foreign},
		"nil pointer":    {func(_ *sample, f *wire.Fields) { f.Int("f", nil, 0, 1) }, foreign},
		"a copy":         {func(s *sample, f *wire.Fields) { c := *s; f.Text("f", &c.Name, 1) }, foreign},
		"no text":        {func(s *sample, f *wire.Fields) { f.Text("f", &s.Name, 0) }, "the limit must be"},
		"long text":      {func(s *sample, f *wire.Fields) { f.Text("f", &s.Name, wire.MaxMessage+1) }, "the limit must be"},
		"hidden place":   {func(s *sample, f *wire.Fields) { f.Position("f", &s.Pos, 1, 1).For(wire.Owner) }, "goes to everyone"},
		"two positions": {func(s *sample, f *wire.Fields) {
			f.Position("e", &s.Pos, 1, 1)
			f.Position("f", &s.Vel, 1, 1)
		}, "one Position"},
	} {
		_, err := schema.New(c.declare)
		expectError(t, name, err, `sample: field "f`)
		expectError(t, name, err, c.want)
	}
}

func withInts(n int) declaration {
	return func(s *sample, f *wire.Fields) {
		f.Position("pos", &s.Pos, 1<<28, 1)
		for i := range n {
			f.Int(fmt.Sprint(i), &s.Many[i], -1<<28, 1<<28)
		}
	}
}

func TestALayoutNeedsAPositionAndRoom(t *testing.T) {
	for want, declare := range map[string]declaration{
		"must declare a Position":                nil,
		"declares 321 numbers; the limit is 320": withInts(318),
		"a datagram holds":                       withInts(280),
	} {
		_, err := delta.NewLayout(must(schema.New(declare)), sticks)
		expectError(t, "layout", err, want)
	}
}

func TestTheHashChangesWithEveryPartOfADeclaration(t *testing.T) {
	seen := map[uint64]int{}
	for i, declare := range []declaration{
		nil,
		func(s *sample, f *wire.Fields) { f.Float("a", &s.Fuel, 0, 4, 1) },
		func(s *sample, f *wire.Fields) { f.Float("b", &s.Fuel, 0, 4, 1) },
		func(s *sample, f *wire.Fields) { f.Float("a", &s.Fuel, 1, 4, 1) },
		func(s *sample, f *wire.Fields) { f.Float("a", &s.Fuel, 0, 5, 1) },
		func(s *sample, f *wire.Fields) { f.Float("a", &s.Fuel, 0, 8, 2) },
		func(s *sample, f *wire.Fields) { f.Float("a", &s.Fuel, 0, 4, 1).For(wire.Owner) },
		func(s *sample, f *wire.Fields) { f.Int("a", &s.Ammo, 0, 4) },
		func(s *sample, f *wire.Fields) { f.Text("a", &s.Name, 4) },
		func(s *sample, f *wire.Fields) { f.Text("a", &s.Name, 5) },
	} {
		hash := must(schema.New(declare)).Hash()
		if other, found := seen[hash]; found {
			t.Errorf("declarations %d and %d hash alike", other, i)
		}
		seen[hash] = i
	}
}

func TestQuantising(t *testing.T) {
	exact := sample{
		Pos: geom.Vec3{X: 100, Y: -100, Z: 0.25}, Vel: geom.Vec3{Y: -9.5}, Size: geom.Vec3{Z: 4}, Spin: geom.Quat{X: -1},
		Fuel: -1, Yaw: 3 * eighth, Ammo: 30, Lit: true, Fire: true,
	}
	for name, c := range map[string]struct {
		in, want sample
		clamped  string
	}{
		"whole steps are kept":  {exact, exact, ""},
		"to the nearest step":   {sample{Fuel: 1.3}, sample{Fuel: 1.5}, ""},
		"a half down to even":   {sample{Fuel: 1.25}, sample{Fuel: 1}, ""},
		"a half up to even":     {sample{Fuel: 1.75}, sample{Fuel: 2}, ""},
		"too great":             {sample{Pos: geom.Vec3{Y: 1e300}}, sample{Pos: geom.Vec3{Y: 100}}, "pos.y"},
		"too small":             {sample{Ammo: math.MinInt}, sample{Ammo: -3}, "ammo"},
		"infinite":              {sample{Fuel: math.Inf(1)}, sample{Fuel: 8}, "fuel"},
		"NaN":                   {sample{Fuel: math.NaN()}, sample{}, "fuel"},
		"half a turn":           {sample{Yaw: math.Pi}, sample{Yaw: -math.Pi}, ""},
		"many turns":            {sample{Yaw: -8001 * eighth}, sample{Yaw: -eighth}, ""},
		"an infinite angle":     {sample{Yaw: math.Inf(-1)}, sample{}, "yaw"},
		"undeclared stays here": {sample{Name: "x"}, sample{}, ""},
	} {
		values := make([]int32, samples.Width())
		expect(t, name+": clamped", samples.Pack(values, &c.in), c.clamped)
		expect(t, name, unpack(values), c.want)
	}
}

func TestIntegersOfEveryTypeKeepTheirValuesAndTheirNeighbours(t *testing.T) {
	type team uint8
	type mixed struct {
		Team         team
		Spin, Beside int8
		Rounds       uint16
		Owner        wire.PlayerID
		Debt         int64
	}
	ints := must(schema.New(func(m *mixed, f *wire.Fields) {
		wire.Integer(f, "team", &m.Team, 0, 255)
		wire.Integer(f, "spin", &m.Spin, -128, 127)
		wire.Integer(f, "rounds", &m.Rounds, 0, 60_000)
		wire.Integer(f, "owner", &m.Owner, -5, 1<<20)
		wire.Integer(f, "debt", &m.Debt, -1<<28, 0)
	}))
	values, got := make([]int32, ints.Width()), mixed{Beside: 7}
	expect(t, "clamped", ints.Pack(values, &mixed{200, -100, 1, 65_000, -5, -1 << 28}), "rounds")
	expect(t, "packed", values, []int32{200, -100, 60_000, -5, -1 << 28})
	ints.Unpack(&got, values)
	expect(t, "unpacked", got, mixed{200, -100, 7, 60_000, -5, -1 << 28})
}

func TestQuantisingAgainChangesNothing(t *testing.T) {
	fine := must(schema.New(func(s *sample, f *wire.Fields) {
		f.Float("fuel", &s.Fuel, -260_000, 260_000, 0.001)
		f.Angle("yaw", &s.Yaw, 65535)
	}))
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		in := sample{Fuel: random.Float64()*520_000 - 260_000, Yaw: random.NormFloat64() * 20}
		var out sample
		var first, second [2]int32
		fine.Pack(first[:], &in)
		fine.Unpack(&out, first[:])
		clamped := fine.Pack(second[:], &out)
		turned := math.Abs(math.Remainder(out.Yaw-in.Yaw, 2*math.Pi))
		if first != second || clamped != "" || math.Abs(out.Fuel-in.Fuel) > 0.000501 || turned > math.Pi/65534 {
			t.Fatalf("%v and %v packed to %v, and again to %v", in.Fuel, in.Yaw, first, second)
		}
	}
}

func TestAPressWaitsForItsTickAndActsOnce(t *testing.T) {
	held := pack(sample{Fire: true, Lit: true})
	samples.Latch(held, pack(sample{Fuel: 2, Yaw: eighth}))
	expect(t, "latched", unpack(held), sample{Fire: true, Fuel: 2, Yaw: eighth})
	samples.Release(held)
	expect(t, "released", unpack(held), sample{Fuel: 2, Yaw: eighth})
	samples.Rest(held)
	expect(t, "at rest", unpack(held), sample{Yaw: eighth})
}

func TestFurthestCountsStepsAndTurnsTheShortWay(t *testing.T) {
	a := pack(sample{Yaw: 3 * eighth})
	name, by := samples.Furthest(a, pack(sample{Yaw: -4 * eighth, Ammo: 2, Pos: geom.Vec3{Z: -0.75}}))
	expect(t, "furthest", fmt.Sprint(name, " ", by), "pos.z -0.75")
	name, _ = samples.Furthest(a, a)
	expect(t, "of equals", name, "")
}

func TestEachAudienceReadsOnlyItsFields(t *testing.T) {
	for audience, want := range map[delta.Audiences]struct {
		state sample
		input []int32
	}{
		delta.InView:                    {sample{Lit: true}, []int32{0, 0}},
		delta.InView | delta.Predicting: {sample{Lit: true, Fuel: 2}, []int32{8, 1}},
		delta.InView | delta.Owning:     {sample{Lit: true, Fuel: 2, Ammo: 7}, []int32{0, 0}},
	} {
		values, meta := append(pack(sample{Lit: true, Fuel: 2, Ammo: 7}), 8, 1, 0, 0, 0), delta.Meta{Owner: 3, Role: 2, Source: 1}
		sampleLayout.SetMeta(values, meta)
		sampleLayout.Conceal(values, audience)
		expect(t, "state", unpack(sampleLayout.State(values)), want.state)
		expect(t, "input", sampleLayout.Input(values), want.input)
		expect(t, "meta", sampleLayout.Meta(values), meta)
	}
}

func blend(a, b sample, t float64) []float64 {
	blended := make([]float64, samples.Width())
	sampleLayout.Blend(blended, pack(a), pack(b), t)
	return blended
}

func TestBlendingGoesTheShortWayAndKeepsWholeNumbers(t *testing.T) {
	from := sample{Yaw: 3 * eighth, Spin: geom.Quat{W: 1}, Ammo: 1, Lit: true}
	to := sample{Pos: geom.Vec3{X: 0.25}, Yaw: -3 * eighth, Spin: geom.Quat{W: -1}, Ammo: 9}
	var got sample
	samples.UnpackBlended(&got, blend(from, to, 0.75))
	expect(t, "blend", got, sample{Pos: geom.Vec3{X: 0.1875}, Yaw: 4.5 * eighth, Spin: geom.Quat{W: 1}, Ammo: 1, Lit: true})

	shifted := blend(from, from, 0)
	sampleLayout.Shift(shifted, blend(from, from, 0), blend(to, to, 0), 0.75)
	expect(t, "the same by a shift", shifted, blend(from, to, 0.75))
}
