package bind

import (
	"errors"
	"fmt"
	"sync"

	"github.com/hindsight/hindsight/pkg/internal/abi"
	"github.com/hindsight/hindsight/pkg/internal/flat"
)

// maxHandles bounds the clients and replays that are open at once.
const maxHandles = 1024

var (
	errBadHandle = errors.New("the handle has been closed, or was never opened")
	errBusy      = errors.New("another thread is in a call with this handle")
	errTooMany   = mistake{fmt.Errorf("%d clients and replays are open already; close those that are done with", maxHandles)}
)

// handles numbers what a program has open. No number is used twice, so a stale one never finds another's.
type handles struct {
	mutex   sync.Mutex
	open    map[uint64]*handle
	opening int
	last    uint64
}

// handle is a client or a replay, with the memory of its replies. It belongs to whoever holds it.
type handle struct {
	held    sync.Mutex
	subject abi.Subject
	served  served
	fault   *panicked

	requests flat.Writer
	expander flat.Expander
	replies  [len(abi.Calls)]block
}

func (hs *handles) add(subject abi.Subject, open func() (served, error)) (number uint64, err error) {
	if !hs.reserve() {
		return 0, errTooMany
	}
	var h *handle
	defer func() { number = hs.settle(h) }()
	s, err := open()
	if err == nil {
		h = &handle{subject: subject, served: s}
	}
	return 0, err
}

func (hs *handles) reserve() bool {
	hs.mutex.Lock()
	defer hs.mutex.Unlock()
	if len(hs.open)+hs.opening >= maxHandles {
		return false
	}
	hs.opening++
	return true
}

// settle gives a reserved place to a handle and returns its number, or for nil gives the place up.
func (hs *handles) settle(h *handle) uint64 {
	hs.mutex.Lock()
	defer hs.mutex.Unlock()
	if hs.opening--; h == nil {
		return 0
	}
	if hs.open == nil {
		hs.open = map[uint64]*handle{}
	}
	hs.last++
	hs.open[hs.last] = h
	return hs.last
}

// hold does not wait for another thread, whose reply it would then overwrite while that is being read.
func (hs *handles) hold(number uint64, subject abi.Subject) (*handle, error) {
	hs.mutex.Lock()
	defer hs.mutex.Unlock()
	switch h := hs.open[number]; {
	case h == nil || h.subject != subject:
		return nil, errBadHandle
	case h.held.TryLock():
		return h, nil
	}
	return nil, errBusy
}

func (hs *handles) remove(number uint64) {
	hs.mutex.Lock()
	defer hs.mutex.Unlock()
	delete(hs.open, number)
}

func (h *handle) release() { h.held.Unlock() }

// call gives a panic as the error of this call and of every later one, since it may have left anything half done.
func (h *handle) call(name string, request []byte, number int) (a answer, err error) {
	if h.fault != nil {
		return a, h.fault
	}
	defer func() {
		if h.fault = panicOf(recover()); h.fault != nil {
			err = h.fault
		}
	}()
	return h.served.call(name, request, number)
}

func (h *handle) close(memory allocator) {
	for _, b := range h.replies {
		if b != nil {
			memory.free(b)
		}
	}
	h.served.close()
}

// allocator has memory that another language may keep, which Go's own is not.
type allocator interface {
	allocate(size int) []byte
	free([]byte)
}

// block is an allocator's memory.
type block []byte

// fit returns so much of the block, which grows with room to spare. What it held is lost.
func (b *block) fit(memory allocator, size int) []byte {
	if size > len(*b) {
		grown := memory.allocate(size + size/2)
		if *b != nil {
			memory.free(*b)
		}
		*b = grown
	}
	return (*b)[:size]
}
