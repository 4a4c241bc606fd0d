package bind

import (
	"context"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"go.uber.org/goleak"

	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/internal/testkit/race"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/abi"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

type galleryGame = netcode.Game[gallery.State, gallery.Input]

// counted is Go's memory in place of C's.
type counted struct{ blocks atomic.Int32 }

func (c *counted) free([]byte) { c.blocks.Add(-1) }
func (c *counted) allocate(size int) []byte {
	c.blocks.Add(1)
	return make([]byte, size+16) // which is aligned
}

// program calls a library as another language does.
type program struct {
	*testing.T
	*library
	game   *binding[gallery.State, gallery.Input]
	reader *seat
}

func loadLibrary(t *testing.T, game galleryGame) *program {
	b := must(Program[gallery.State, gallery.Input]{Game: game}.bind())
	return &program{t, b.library(new(counted)), b, &seat{printed: b.description}}
}

func numberOf(name string) int32 {
	return int32(slices.IndexFunc(abi.Calls[:], func(c abi.Call) bool { return c.Name == name }))
}

func (p *program) try(name string, handle uint64, request []byte) (out reply, err error) {
	err = p.invoke(&invocation{p.stamp, numberOf(name), handle, 0, unsafe.Pointer(unsafe.SliceData(request)), int64(len(request))}, &out)
	for resultOf(err) == underWay {
		time.Sleep(time.Millisecond)
		err = p.jobs.poll(&out)
	}
	return out, err
}

func (p *program) want(want abi.Result, name string, handle uint64, request []byte) reply {
	p.Helper()
	out, err := p.try(name, handle, request)
	if resultOf(err) != want {
		p.Fatalf("%s gave %q, not %q: %v", name, abi.Results[resultOf(err)].Name, abi.Results[want].Name, err)
	}
	return out
}

func (p *program) dial(o options) uint64 {
	return p.want(abi.OK, "connect", 0, flatten(p.game.options, o)).number
}

type joiningFrame struct {
	frameRead
	Connecting bool
}

// until updates a client until a frame is as wanted, or an update fails.
func (p *program) until(client uint64, wanted func(*joiningFrame) bool) (*joiningFrame, error) {
	p.Helper()
	for range 6000 {
		out, err := p.try("update", client, make([]byte, p.game.input.Size))
		if err != nil {
			return nil, err
		}
		if f := read[joiningFrame](p.reader, "frame", p.handles.open[client].replies[numberOf("update")][:out.size]); wanted(f) {
			return f, nil
		}
		time.Sleep(5 * time.Millisecond)
	}
	p.Fatal("no frame was as wanted")
	return nil, nil
}

func alive(f *joiningFrame) bool { return f.Scene.Self >= 0 }
func ended(f *joiningFrame) bool { return f.Ended.Cause != "" }
func always(*joiningFrame) bool  { return true }
func never(*joiningFrame) bool   { return false }

// serve returns the options for QUIC and for a WebSocket.
func serve(t *testing.T) (direct, web options) {
	socket := must(net.ListenPacket("udp", "127.0.0.1:0"))
	server := must(transport.Listen(func(string) galleryGame { return gallery.New(1) }, transport.ServerConfig{Conn: socket, Web: new(transport.WebConfig)}))
	ctx, stop := context.WithCancel(context.Background())
	stopped, site := make(chan error), httptest.NewServer(server.WebHandler())
	go func() { stopped <- server.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
		site.Close()
	})
	return options{Server: socket.LocalAddr().String(), Fingerprint: server.Fingerprint()}, options{Server: site.URL}
}

func TestAClientAnswersWhileItConnects(t *testing.T) {
	silent := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer silent.Close()
	p := loadLibrary(t, gallery.New(0))
	client, ahead := p.dial(options{Server: silent.LocalAddr().String()}), flatten(p.game.aim, aim{Dir: geom.Vec3{X: 1}})
	if f := must(p.until(client, always)); !f.Connecting || f.LevelNumber != 0 || alive(f) || ended(f) {
		t.Errorf("the frame is %+v", f)
	}
	for _, name := range []string{"redrawn", "trace", "newest", "traceNewest", "skipKillCam", "stats", "welcome", "level"} {
		p.want(abi.OK, name, client, ahead)
	}
	p.want(abi.NotAlive, "shoot", client, ahead)
	p.want(abi.NotConnected, "send", client, flatten(p.game.message.Fields[0].Type, 3))
	p.want(abi.OK, "close", client, nil)

	client = p.dial(options{Server: "no:such:address"})
	if f := must(p.until(client, ended)); f.Connecting || f.Ended.Cause != "invalid" || !strings.Contains(f.Ended.Detail, "HOST:PORT") {
		t.Errorf("the frame is %+v", f)
	}
	p.want(abi.OK, "close", client, nil)
}

func TestConnectingAndClosingLeavesNothing(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	direct, web := serve(t)
	p, used := loadLibrary(t, gallery.New(0)), map[uint64]bool{0: true}
	for i := range 12 {
		client := p.dial([]options{direct, web}[i%2])
		if used[client] {
			t.Fatalf("the handle %d was given again", client)
		}
		switch used[client] = true; i % 3 {
		case 0:
			must(p.until(client, alive))
		case 1:
			time.Sleep(30 * time.Millisecond) // it joins, and no update finds that out
		}
		p.want(abi.OK, "close", client, nil)
		p.want(abi.BadHandle, "close", client, nil)
		p.want(abi.BadHandle, "stats", client, nil)
	}
	if blocks := p.memory.(*counted).blocks.Load(); blocks != 0 || len(p.handles.open) != 0 || len(p.jobs.done) != 0 {
		t.Errorf("%d blocks, %d handles and %d jobs are left", blocks, len(p.handles.open), len(p.jobs.done))
	}
}

func TestAPanicEndsOnlyItsOwnClient(t *testing.T) {
	direct, _ := serve(t)
	var inStep, inWalls atomic.Bool
	game := gallery.New(0)
	step, walls := game.Step, game.Walls
	game.Step = func(w *netcode.World[gallery.State], e *netcode.Entity[gallery.State], in gallery.Input) {
		if inStep.Swap(false) {
			panic("in Step")
		}
		step(w, e, in)
	}
	game.Walls = func(level string) []lagcomp.Shape {
		if inWalls.Swap(false) {
			panic("in Walls")
		}
		return walls(level)
	}
	p := loadLibrary(t, game)
	other := p.dial(direct)
	must(p.until(other, alive))
	for want, trap := range map[string]*atomic.Bool{"in Step": &inStep, "in Walls": &inWalls} {
		trap.Store(true)
		client := p.dial(direct)
		if _, err := p.until(client, never); resultOf(err) != abi.Panicked || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "library_test.go") {
			t.Errorf("a panic %s gave %v", want, err)
		}
		p.want(abi.Panicked, "stats", client, nil)
		p.want(abi.OK, "close", client, nil)
	}
	must(p.until(other, alive))
	p.want(abi.OK, "close", other, nil)
}

// stub is served by a function.
type stub func(name string, request []byte, number int) (answer, error)

func (s stub) call(name string, request []byte, number int) (answer, error) {
	return s(name, request, number)
}
func (stub) close() {}

func (p *program) add(subject abi.Subject, s stub) (uint64, error) {
	return p.handles.add(subject, func() (served, error) { return s, nil })
}

func TestMisuseIsAnError(t *testing.T) {
	p := loadLibrary(t, gallery.New(0))
	var client uint64
	client = must(p.add(abi.Client, func(string, []byte, int) (answer, error) {
		p.want(abi.Busy, "stats", client, nil)
		p.want(abi.Busy, "close", client, nil)
		return answer{shot: 7}, nil
	}))
	if shot := p.want(abi.OK, "shoot", client, nil).number; shot != 7 {
		t.Errorf("the call that came first gave %d", shot)
	}
	p.want(abi.BadHandle, "stats", must(p.add(abi.Replay, nil)), nil)
	p.want(abi.BadHandle, "stats", 0, nil)

	other := gallery.New(0)
	other.Weapons = slices.Concat(other.Weapons[1:], other.Weapons[:1])
	for want, in := range map[string]invocation{
		"another build":           {stamp: loadLibrary(t, other).stamp},
		`cannot "99"`:             {stamp: p.stamp, call: 99},
		"options: it is a null":   {stamp: p.stamp, call: numberOf("connect"), size: native},
		"input: it is a null":     {stamp: p.stamp, call: numberOf("update"), handle: client, size: native},
		"message: it is a null":   {stamp: p.stamp, call: numberOf("send"), handle: client, size: native},
		"recording is a null":     {stamp: p.stamp, call: numberOf("openReplay"), size: 5},
		"or its size is negative": {stamp: p.stamp, call: numberOf("openReplay"), request: unsafe.Pointer(p), size: -1},
		"options: Options takes":  {stamp: p.stamp, call: numberOf("connect")},
	} {
		if err := p.invoke(&in, new(reply)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	for len(p.handles.open) < maxHandles {
		must(p.add(abi.Client, nil))
	}
	p.want(abi.Invalid, "connect", 0, flatten(p.game.options, options{}))
}

func TestASteadyFrameAllocatesNothingInTheLibrary(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector allocates")
	}
	s, p := join(t, "reference", 63, nil), loadLibrary(t, gallery.New(0))
	client, request := must(p.add(abi.Client, s.call)), flatten(s.game.aim, aim{Dir: geom.Vec3{X: 1}})
	p.want(abi.OK, "switches", client, flatten(s.game.switches, switches{Hitboxes: true}))
	p.want(abi.OK, "shoot", client, request)
	for _, size := range []int64{native, int64(len(request))} {
		var results [4]abi.Result
		allocations := testing.AllocsPerRun(20, func() {
			for i, name := range []string{"update", "trace", "stats", "shoot"} {
				results[i] = resultOf(p.invoke(&invocation{p.stamp, numberOf(name), client, 0, unsafe.Pointer(&request[0]), size}, &reply{}))
			}
		})
		if allocations != 0 || results != [4]abi.Result{3: abi.NotReady} {
			t.Errorf("%v allocations, with the results %v", allocations, results)
		}
	}
}
