package bind

import (
	"context"
	"fmt"
	"os"
	"slices"
	"syscall/js"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/flat"
)

// Main is the whole of a client's main function. In a browser it serves the JavaScript package. Anywhere
// else it prints the client's description as JSON, which `hindsight build` makes types from.
func (p Program[S, I]) Main() {
	// The package names a function of its own here, so that several games can share a page.
	started := js.Global().Get(os.Getenv("HINDSIGHT_STARTED"))
	if started.Type() != js.TypeFunction {
		fmt.Fprintln(os.Stderr, "this program is started by connect() of Hindsight's JavaScript package")
		os.Exit(1)
	}
	b, err := p.bind()
	if err != nil {
		started.Invoke(map[string]any{"fault": err.Error()})
		return
	}
	started.Invoke(map[string]any{"description": string(b.description.JSON()), "dial": js.FuncOf(b.dialForScript)})
	select {}
}

// dialForScript takes options and a function, which it later calls with a port's function or a failure.
func (b *binding[S, I]) dialForScript(_ js.Value, args []js.Value) any {
	p, done := &port[S, I]{layout: b.failure}, args[1]
	request := p.take(args[0])
	go func() {
		var err error
		if p.client, err = b.dial(context.Background(), request); err != nil {
			done.Invoke(p.fail(err))
			return
		}
		done.Invoke(js.FuncOf(p.call))
	}()
	return nil
}

// port is a client as a script calls it. A call returns a number: a shot's, or the address of a reply in the
// module's memory. A negative one is the address of a failure.
type port[S, I any] struct {
	client   *client[S, I]
	layout   *flat.Type
	request  []byte
	failures flat.Writer
}

// call takes the name of what to do, its request, and a last argument if it has one.
func (p *port[S, I]) call(_ js.Value, args []js.Value) any {
	var reply []byte
	var err error
	switch c, request := p.client, p.take(args[1]); args[0].String() {
	case "update":
		reply, err = c.update(request)
	case "shoot":
		var shot uint32
		if shot, err = c.shoot(request); err == nil {
			return shot
		}
	case "redrawn":
		reply = c.redrawn()
	case "trace":
		reply, err = c.trace(request)
	case "newest":
		reply = c.newest()
	case "traceNewest":
		reply, err = c.traceNewest(request)
	case "send":
		err = c.send(args[2].Int(), request)
	case "switches":
		err = c.setSwitches(request)
	case "skipKillCam":
		c.link.SkipKillCam()
	case "stats":
		reply = c.statistics()
	case "welcome":
		reply = c.welcome()
	case "level":
		reply = c.levelData()
	case "mesh":
		reply, err = c.mesh(args[2].Int())
	case "close":
		// It waits for the network, which a call from a script must not.
		go func(done js.Value) {
			c.link.Close()
			done.Invoke()
		}(args[2])
	default:
		err = mistake{fmt.Errorf("this client cannot %q; build it again", args[0].String())}
	}
	if err != nil {
		return p.fail(err)
	}
	return addressOf(reply)
}

func (p *port[S, I]) take(array js.Value) []byte {
	if array.IsNull() {
		return nil
	}
	length := array.Length()
	p.request = slices.Grow(p.request[:0], length)[:length]
	js.CopyBytesToGo(p.request, array)
	return p.request
}

func (p *port[S, I]) fail(err error) float64 {
	return -addressOf(flat.Write(&p.failures, p.layout, new(failureOf(err))))
}

func addressOf(buffer []byte) float64 {
	return float64(uintptr(unsafe.Pointer(unsafe.SliceData(buffer))))
}
