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
	started.Invoke(map[string]any{"description": string(b.description.JSON()), "dial": js.FuncOf(b.dialForScript), "open": js.FuncOf(b.openForScript)})
	select {}
}

// dialForScript takes options and a function, which it later calls with a port's function or a failure.
func (b *binding[S, I]) dialForScript(_ js.Value, args []js.Value) any {
	p, done := &port{layout: b.failure}, args[1]
	request := p.take(args[0])
	go func() {
		c, err := b.dial(context.Background(), request)
		if err != nil {
			done.Invoke(p.fail(err))
			return
		}
		done.Invoke(js.FuncOf(func(_ js.Value, args []js.Value) any { return c.call(p, args) }))
	}()
	return nil
}

// openForScript is dialForScript for the bytes of a recording.
func (b *binding[S, I]) openForScript(_ js.Value, args []js.Value) any {
	p, done := &port{layout: b.failure}, args[1]
	playing, err := b.open(new(port).take(args[0])) // in a buffer of its own, since it is kept
	if err != nil {
		done.Invoke(p.fail(err))
		return nil
	}
	var call js.Func
	call = js.FuncOf(func(_ js.Value, args []js.Value) any {
		if args[0].String() == "close" {
			call.Release() // and the recording with it
			return 0
		}
		return playing.call(p, args)
	})
	done.Invoke(call)
	return nil
}

// port carries a script's calls. Each has the name of what to do, its request, and a last argument if it has one. It
// returns a number: a shot's, or the address of a reply in the module's memory. A negative one is that of a failure.
type port struct {
	layout   *flat.Type
	request  []byte
	failures flat.Writer
}

func (c *client[S, I]) call(p *port, args []js.Value) any {
	var reply []byte
	var err error
	switch request := p.take(args[1]); args[0].String() {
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
		err = unknown(args[0].String())
	}
	return p.answer(reply, err)
}

func (p *playback[S, I]) call(port *port, args []js.Value) any {
	var reply []byte
	var err error
	switch request := port.take(args[1]); args[0].String() {
	case "update":
		reply, err = p.update(request)
	case "control":
		err = p.control(request)
	case "seek":
		err = p.seek(request)
	case "step":
		p.reel.Step(args[2].Int())
	case "place":
		reply = p.place()
	case "recording":
		reply = p.recording()
	case "level":
		reply = p.levelData()
	case "mesh":
		reply, err = p.mesh(args[2].Int())
	default:
		err = unknown(args[0].String())
	}
	return port.answer(reply, err)
}

func unknown(call string) error {
	return mistake{fmt.Errorf("this client cannot %q; build it again", call)}
}

func (p *port) answer(reply []byte, err error) float64 {
	if err != nil {
		return p.fail(err)
	}
	return addressOf(reply)
}

func (p *port) take(array js.Value) []byte {
	if array.IsNull() {
		return nil
	}
	length := array.Length()
	p.request = slices.Grow(p.request[:0], length)[:length]
	js.CopyBytesToGo(p.request, array)
	return p.request
}

func (p *port) fail(err error) float64 {
	return -addressOf(flat.Write(&p.failures, p.layout, new(failureOf(err))))
}

func addressOf(buffer []byte) float64 {
	return float64(uintptr(unsafe.Pointer(unsafe.SliceData(buffer))))
}
