package bind

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
)

type (
	galleryFrame = netcode.Frame[gallery.State]
	galleryTurn  = Turn[gallery.Input]
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// simulated is a connection in virtual time. The match makes each frame, and Update hands it over.
type simulated struct {
	*netsim.Player[gallery.State, gallery.Input]
	frame *galleryFrame
}

func (s *simulated) Update(input gallery.Input) (*galleryFrame, error) {
	s.Input = input
	return s.frame, s.Err
}

func (*simulated) Reconnecting() bool { return false }
func (*simulated) Transport() string  { return "simulated" }

// seat is a client in a match, as a program in another language has it.
type seat struct {
	*client[gallery.State, gallery.Input]
	match   *netsim.Match[gallery.State, gallery.Input]
	player  *netsim.Player[gallery.State, gallery.Input]
	printed flat.Description
	held    []byte // the input
	onFrame func(*frameRead)
}

func join(t *testing.T, link string, runners int, bot NewBot[gallery.State, gallery.Input]) *seat {
	t.Helper()
	b := must(Program[gallery.State, gallery.Input]{Game: gallery.New(0), Bots: map[string]NewBot[gallery.State, gallery.Input]{"": bot}}.bind())
	s := &seat{match: must(netsim.NewMatch(gallery.New(runners), netcode.ServerConfig{Mesh: gallery.Floor(4), KillCam: 2 * time.Second}, 1)), held: make([]byte, b.input.Size)}
	if err := json.Unmarshal(b.description.JSON(), &s.printed); err != nil {
		t.Fatal(err)
	}
	levels := new(lastLevel)
	s.player = must(s.match.Join(must(netsim.ProfileNamed(link)), netcode.ClientConfig{Name: "åda", Levels: levels}))
	connection := &simulated{Player: s.player}
	s.client = b.attach(connection, levels, "")
	s.player.OnFrame = func(f *galleryFrame) {
		connection.frame = f
		if buffer := must(s.update(s.held)); s.onFrame != nil {
			s.onFrame(read[frameRead](s, "frame", buffer))
		}
	}
	s.match.Run(4 * time.Second)
	return s
}

// frames runs the match, and returns the last frame.
func (s *seat) frames(d time.Duration, each func(*frameRead)) (last *frameRead) {
	s.onFrame = func(f *frameRead) {
		if last = f; each != nil {
			each(f)
		}
	}
	s.match.Run(d)
	s.onFrame = nil
	return last
}

func flatten[T any](t *flat.Type, value T) []byte { return flat.Write(new(flat.Writer), t, &value) }

type stateRead struct {
	Kind, Name  string
	Pos         geom.Vec3
	Ammo, Jumps int
}

type sceneRead struct {
	Self     int
	Entities []struct {
		ID       uint64
		Position geom.Vec3
		State    stateRead
		Hitboxes []shape
	}
}

type frameRead struct {
	LevelNumber int
	Loading     bool
	Muzzle      geom.Vec3
	Ended       failure
	Scene       sceneRead
	KillCam     []struct{ Scene sceneRead }
	Roster      []struct{ State stateRead }
	Effects     []stateRead
	Fired       []fired
	Verdicts    []verdict
	Messages    []json.RawMessage
}

// read decodes a buffer with only the printed description to go by, as another language must.
func read[T any](s *seat, layout string, buffer []byte) *T {
	value := new(T)
	if err := json.Unmarshal(must(json.Marshal(decode(buffer, s.printed.Type(layout), 0))), value); err != nil {
		panic(err)
	}
	return value
}

func decode(buffer []byte, t *flat.Type, at int) any {
	if at%t.Align != 0 {
		panic("a " + t.Name + " is not aligned")
	}
	order, here := binary.LittleEndian, buffer[at:]
	span := func() (start, count int) { return int(order.Uint32(here)), int(order.Uint32(here[4:])) }
	switch t.Kind {
	case flat.Bool:
		return here[0] == 1
	case flat.Int32:
		return int32(order.Uint32(here))
	case flat.Enum:
		return t.Names[order.Uint32(here)]
	case flat.Count, flat.Int64:
		return int64(order.Uint64(here))
	case flat.Uint64:
		return order.Uint64(here)
	case flat.Float32:
		return math.Float32frombits(order.Uint32(here))
	case flat.Float64:
		return math.Float64frombits(order.Uint64(here))
	case flat.Text:
		start, count := span()
		if count > 0 && buffer[start+count] != 0 {
			panic("a text has no zero after it")
		}
		return string(buffer[start : start+count])
	case flat.Bytes:
		start, count := span()
		return buffer[start : start+count]
	case flat.List:
		start, count := span()
		items := make([]any, count)
		for i := range items {
			items[i] = decode(buffer, t.Item, start+i*t.Item.Size)
		}
		return items
	case flat.Variant:
		start, chosen := span()
		return map[string]any{t.Fields[chosen].Name: decode(buffer, t.Fields[chosen].Type, start)}
	}
	fields := map[string]any{}
	for _, f := range t.Fields {
		fields[f.Name] = decode(buffer, f.Type, at+f.Offset)
	}
	return fields
}
