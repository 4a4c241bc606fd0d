package bind

import (
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"
	"unsafe"

	"github.com/hindsight/hindsight/pkg/internal/abi"
	"github.com/hindsight/hindsight/pkg/internal/flat"
)

const (
	// native is the size of a request from C. It is then in its native form, and so is the reply; see [flat.Native].
	native = -1
	// underWay is the result of a call that takes long. Its caller is to ask about the reply's number until that has
	// another result. It waits outside Go, so that its thread can take its own program's signals.
	underWay abi.Result = -1
)

var (
	errWrongBuild = errors.New("the header or the C# file is from another build of the game than the library; " +
		"take them all from one `hindsight build c`, and restart an editor that has loaded the old library")
	errNoReply = mistake{errors.New("the pointer for the result is null")}
	errNoFile  = mistake{errors.New("the recording is a null pointer, or its size is negative")}
)

// served is what a handle stands for: a client or a replay.
type served interface {
	call(name string, request []byte, number int) (answer, error)
	close()
}

// library is a game's client as a shared library has it, but for cgo. Any thread may call it.
type library struct {
	stamp    uint64
	forms    [len(abi.Calls)]struct{ request, reply *flat.Native }
	memory   allocator
	handles  handles
	jobs     jobs
	connect  func(options []byte) (served, error)
	openFile func(file []byte) (served, error)
}

// invocation is a call's arguments.
type invocation struct {
	stamp   uint64
	call    int32
	handle  uint64
	number  int64
	request unsafe.Pointer
	size    int64 // of the request, or native
}

// reply is a call's outcome, laid out as main_c.h has it.
type reply struct {
	data   uintptr
	size   int64
	number uint64 // a handle or a shot
}

func (b *binding[S, I]) library(memory allocator) *library {
	l := &library{stamp: abi.Stamp(&b.description), memory: memory, connect: b.connect}
	l.openFile = func(file []byte) (served, error) { return b.open(file) }
	form := func(name string) *flat.Native {
		if name == "" {
			return nil
		}
		return flat.NativeOf(b.description.Type(name))
	}
	for i, call := range abi.Calls {
		l.forms[i].request, l.forms[i].reply = form(call.Request), form(call.Reply)
	}
	return l
}

// invoke makes a call, and never panics.
func (l *library) invoke(in *invocation, out *reply) (err error) {
	defer func() {
		if fault := panicOf(recover()); fault != nil {
			err = fault
		}
	}()
	switch {
	case in.stamp != l.stamp:
		return errWrongBuild
	case in.call < 0 || int(in.call) >= len(abi.Calls):
		return unknown(fmt.Sprint(in.call))
	case out == nil:
		return errNoReply
	}
	*out = reply{}
	call := &abi.Calls[in.call]
	if call.On == abi.Nothing {
		return l.open(in, out)
	}
	h, err := l.handles.hold(in.handle, call.On)
	if err != nil {
		return err
	}
	defer h.release()
	if call.Name == "close" {
		l.handles.remove(in.handle)
		return l.jobs.start(out, func() (uint64, error) {
			h.close(l.memory)
			return 0, nil
		})
	}
	return l.serve(h, in, out)
}

func (l *library) open(in *invocation, out *reply) error {
	name := abi.Calls[in.call].Name
	if name == "check" {
		return nil
	}
	request, err := l.request(new(flat.Writer), in)
	if err != nil {
		return err
	}
	if name == "connect" {
		out.number, err = l.handles.add(abi.Client, func() (served, error) { return l.connect(request) })
		return err
	}
	file := bytes.Clone(request)
	return l.jobs.start(out, func() (uint64, error) {
		return l.handles.add(abi.Replay, func() (served, error) { return l.openFile(file) })
	})
}

func (l *library) serve(h *handle, in *invocation, out *reply) error {
	request, err := l.request(&h.requests, in)
	if err != nil {
		return err
	}
	a, err := h.call(abi.Calls[in.call].Name, request, int(in.number))
	if out.number = uint64(a.shot); err != nil || a.reply == nil {
		return err
	}
	// Each call has memory of its own, so that a trace does not overwrite the frame.
	var memory []byte
	if in.size == native {
		memory = h.replies[in.call].fit(l.memory, h.expander.Expand(l.forms[in.call].reply, a.reply))
		h.expander.Place(memory)
	} else {
		memory = h.replies[in.call].fit(l.memory, len(a.reply))
		copy(memory, a.reply)
	}
	out.data, out.size = uintptr(unsafe.Pointer(unsafe.SliceData(memory))), int64(len(memory))
	return nil
}

// request returns a call's request in its flat form, which may be the caller's own memory.
func (l *library) request(w *flat.Writer, in *invocation) ([]byte, error) {
	form := l.forms[in.call].request
	switch {
	case in.size >= 0 && (in.request != nil || in.size == 0):
		return unsafe.Slice((*byte)(in.request), in.size), nil
	case in.size != native || form == nil && abi.Calls[in.call].On == abi.Nothing:
		return nil, errNoFile
	case form == nil:
		return nil, nil
	case form.Flat.Kind == flat.Variant:
		if in.number < 0 || in.number >= int64(len(form.Parts)) {
			return nil, nil // the client says that there is no such message
		}
		form = form.Parts[in.number]
	}
	request, err := flat.Gather(w, form, in.request)
	if err != nil {
		return nil, mistake{fmt.Errorf("%s: %w", abi.Calls[in.call].Request, err)}
	}
	return request, nil
}

// panicked is a panic that has been stopped.
type panicked struct{ text string }

func (p *panicked) Error() string { return p.text }

// panicOf takes what recover returned.
func panicOf(recovered any) *panicked {
	if recovered == nil {
		return nil
	}
	return &panicked{fmt.Sprintf("panic: %v\n\n%s", recovered, debug.Stack())}
}

func resultOf(err error) abi.Result {
	_, hasPanicked := errors.AsType[*panicked](err)
	switch {
	case err == nil:
		return abi.OK
	case hasPanicked:
		return abi.Panicked
	case errors.Is(err, errUnderWay):
		return underWay
	case errors.Is(err, errWrongBuild):
		return abi.WrongBuild
	case errors.Is(err, errBadHandle):
		return abi.BadHandle
	case errors.Is(err, errBusy):
		return abi.Busy
	}
	switch failureOf(err).Cause {
	case "not_ready":
		return abi.NotReady
	case "not_alive":
		return abi.NotAlive
	case "backlog":
		return abi.Backlog
	case "closed":
		return abi.NotConnected
	case "invalid":
		return abi.Invalid
	case "unreadable":
		return abi.Unreadable
	}
	return abi.Failed
}
