//go:build hindsight_c

package bind

/*
#include <stdlib.h>
#include "main_c.h"
*/
import "C"

import (
	"errors"
	"sync"
	"unicode/utf8"
	"unsafe"
)

// Go does not run the main function of a shared library, so the first call does.
//
//go:linkname clientMain main.main
func clientMain()

var (
	loadOnce  sync.Once
	loaded    *library
	errLoaded = errors.New("the client's main function did not call bind.Program's Main")
)

// Main is the whole of a client's main function. In a shared library it makes the game ready for calls, and returns.
func (p Program[S, I]) Main() {
	var b *binding[S, I]
	if b, errLoaded = p.bind(); errLoaded == nil {
		loaded = b.library(heap{})
	}
}

func load() {
	defer func() {
		if fault := panicOf(recover()); fault != nil {
			errLoaded = fault
		}
	}()
	clientMain()
}

//export hindsight_go_enter
func hindsight_go_enter() {}

//export hindsight_go_call
func hindsight_go_call(stamp C.uint64_t, call C.int32_t, handle C.uint64_t, number C.int64_t, request unsafe.Pointer, size C.int64_t,
	out *C.struct_reply, text *C.char,
) C.int32_t {
	if loadOnce.Do(load); errLoaded != nil {
		return report(errLoaded, text)
	}
	in := invocation{uint64(stamp), int32(call), uint64(handle), int64(number), request, int64(size)}
	return report(loaded.invoke(&in, (*reply)(unsafe.Pointer(out))), text)
}

//export hindsight_go_poll
func hindsight_go_poll(out *C.struct_reply, text *C.char) C.int32_t {
	return report(loaded.jobs.poll((*reply)(unsafe.Pointer(out))), text)
}

// report copies as many whole characters of an error as fit.
func report(err error, text *C.char) C.int32_t {
	result := resultOf(err)
	if result > 0 {
		said, room := err.Error(), unsafe.Slice((*byte)(unsafe.Pointer(text)), C.ERROR_ROOM)
		end := copy(room[:len(room)-1], said)
		for end > 0 && end < len(said) && !utf8.RuneStart(said[end]) {
			end--
		}
		room[end] = 0
	}
	return C.int32_t(result)
}

// heap is C's, so that a sanitizer sees a frame that is read after its client has closed.
type heap struct{}

func (heap) allocate(size int) []byte { return unsafe.Slice((*byte)(C.malloc(C.size_t(size))), size) }
func (heap) free(memory []byte)       { C.free(unsafe.Pointer(unsafe.SliceData(memory))) }
