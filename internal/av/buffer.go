package av

/*
#include "av.h"

AVBufferRef *gf_buffer_wrap(uintptr_t address, size_t size, uintptr_t release);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

// Buffer is a handle to one reference, an AVBufferRef. The zero Buffer refers to nothing.
type Buffer struct{ c *C.AVBufferRef }

// BufferAt returns a handle to someone else's AVBufferRef.
func BufferAt(pointer unsafe.Pointer) Buffer { return Buffer{(*C.AVBufferRef)(pointer)} }

// WrapBuffer counts references to memory on the host or the device. It calls release, on any
// thread, when the last one goes, or at once if it fails.
func WrapBuffer(address uintptr, size int, release func()) (Buffer, error) {
	handle := cgo.NewHandle(release)
	c := C.gf_buffer_wrap(C.uintptr_t(address), C.size_t(size), C.uintptr_t(handle))
	if c == nil {
		gfReleaseBuffer(C.uintptr_t(handle))
		return Buffer{}, ErrNoMemory
	}
	return Buffer{c}, nil
}

//export gfReleaseBuffer
func gfReleaseBuffer(release C.uintptr_t) {
	handle := cgo.Handle(release)
	defer handle.Delete()
	handle.Value().(func())()
}

// Pointer returns the address of the AVBufferRef, or nil.
func (b Buffer) Pointer() unsafe.Pointer { return unsafe.Pointer(b.c) }

// Ref returns another reference to the same buffer.
func (b Buffer) Ref() Buffer { return Buffer{C.av_buffer_ref(b.c)} }

// Unref gives up the reference.
func (b Buffer) Unref() { C.av_buffer_unref(&b.c) }
