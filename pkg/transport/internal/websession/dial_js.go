package websession

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"net"
	"syscall/js"
	"time"

	"github.com/hindsight/hindsight/pkg/transport/internal/mux"
	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

//go:embed worker.js
var workerSource string

// Dial connects by the transport that is named, or with none by WebTransport if it can. The server's URL
// may be relative to the page's.
func Dial(ctx context.Context, server, transport string, protocol int) (session.Session, error) {
	ctx, cancel := context.WithTimeout(ctx, session.IdleTimeout)
	defer cancel()
	w, err := startWorker()
	if err != nil {
		return nil, &session.HandshakeError{Err: err, Final: true}
	}
	order := js.Global().Get("Object").New()
	order.Set("server", server)
	order.Set("page", js.Global().Get("location").Get("href"))
	order.Set("transport", transport)
	order.Set("protocol", protocol)
	w.worker.Call("postMessage", order)
	select {
	case transport = <-w.connected:
		return mux.Open(ctx, w, mux.Config{Transport: transport, Lossy: transport == WebTransport, Remote: func() net.Addr { return nil }})
	case <-w.ctx.Done():
		return nil, context.Cause(w.ctx)
	case <-ctx.Done():
		w.Close()
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return nil, errors.New("no answer; check that the server runs there")
		}
		return nil, ctx.Err()
	}
}

// workerCarrier leaves the connection to a worker, which can stamp a frame as it arrives however busy the page is.
type workerCarrier struct {
	worker    js.Value
	ctx       context.Context
	end       context.CancelCauseFunc
	connected chan string

	receive func([]byte, time.Time) // nil until Run
	early   []func()

	epoch time.Time
	// lead is the least that this clock has been seen to be ahead of the worker's, and so their difference.
	lead time.Duration
}

var (
	bytesType = js.Global().Get("Uint8Array")
	errWorker = errors.New("the page could not start a worker; if it has a Content-Security-Policy, that must allow worker-src blob:")
)

func startWorker() (w *workerCarrier, err error) {
	global := js.Global()
	defer func() {
		if thrown := recover(); thrown != nil {
			w, err = nil, errWorker
		}
	}()
	options := global.Get("Object").New()
	options.Set("type", "text/javascript")
	source := global.Get("URL").Call("createObjectURL", global.Get("Blob").New(global.Get("Array").Call("of", workerSource), options))
	w = &workerCarrier{worker: global.Get("Worker").New(source), connected: make(chan string, 1), epoch: time.Now(), lead: math.MaxInt64}
	w.ctx, w.end = context.WithCancelCause(context.Background())
	onMessage := listener(func(event js.Value) { w.take(event.Get("data")) })
	onError := listener(func(js.Value) { w.end(&session.HandshakeError{Err: errWorker, Final: true}) })
	w.worker.Set("onmessage", onMessage)
	w.worker.Set("onerror", onError)
	context.AfterFunc(w.ctx, func() {
		w.worker.Set("onmessage", nil)
		w.worker.Set("onerror", nil)
		w.worker.Call("postMessage", nil)
		global.Get("URL").Call("revokeObjectURL", source)
		onMessage.Release()
		onError.Release()
	})
	return w, nil
}

func listener(handle func(event js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
}

// take is given the News of worker.js.
func (w *workerCarrier) take(report js.Value) {
	detail := report.Index(1)
	if report.Index(0).Type() == js.TypeNumber {
		now := time.Since(w.epoch)
		stamp := time.Duration(report.Index(0).Float() * float64(time.Millisecond))
		w.lead = min(w.lead, now-stamp)
		frame := make([]byte, detail.Length())
		js.CopyBytesToGo(frame, detail)
		deliver := func() { w.receive(frame, w.epoch.Add(stamp+w.lead)) }
		if w.receive == nil {
			w.early = append(w.early, deliver)
		} else {
			deliver()
		}
		return
	}
	switch report.Index(0).String() {
	case "connected":
		w.connected <- detail.String()
	case "refused":
		w.end(OriginError(detail.String()))
	case "impossible":
		w.end(&session.HandshakeError{Err: errors.New(detail.String()), Final: true})
	default:
		w.end(errors.New(detail.String()))
	}
}

func (w *workerCarrier) Send(lane mux.Lane, frame []byte) error {
	laned := bytesType.New(1 + len(frame))
	js.CopyBytesToJS(laned, append([]byte{byte(lane)}, frame...))
	w.worker.Call("postMessage", laned)
	return context.Cause(w.ctx)
}

// Run needs no lock, since a page has one thread and nothing here waits before the end.
func (w *workerCarrier) Run(receive func([]byte, time.Time)) error {
	w.receive = receive
	for _, deliver := range w.early {
		deliver()
	}
	w.early = nil
	<-w.ctx.Done()
	return context.Cause(w.ctx)
}

func (w *workerCarrier) Close() { w.end(net.ErrClosed) }
