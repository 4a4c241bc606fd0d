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

// Main is the whole of a client's main function. In a browser it serves the JavaScript package, and in a shared
// library C and C#. Anywhere else it prints the client's description as JSON, which `hindsight build` makes types from.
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
		done.Invoke(js.FuncOf(func(_ js.Value, args []js.Value) any {
			if args[0].String() != "close" {
				return p.serve(c.call, args)
			}
			// It waits for the network, which a call from a script must not.
			go func(closed js.Value) {
				c.link.Close()
				closed.Invoke()
			}(args[2])
			return 0
		}))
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
		return p.serve(playing.call, args)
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

func (p *port) serve(call func(string, []byte, int) (answer, error), args []js.Value) float64 {
	var number int
	if len(args) > 2 && args[2].Type() == js.TypeNumber {
		number = args[2].Int()
	}
	a, err := call(args[0].String(), p.take(args[1]), number)
	switch {
	case err != nil:
		return p.fail(err)
	case a.shot != 0:
		return float64(a.shot)
	}
	return addressOf(a.reply)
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
