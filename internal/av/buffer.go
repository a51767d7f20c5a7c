package av

/*
#include "av.h"

AVBufferRef *gf_buffer_wrap(uintptr_t address, size_t size, uintptr_t release, int flags);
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

func wrapBuffer(address uintptr, size int, flags C.int, release func()) *C.AVBufferRef {
	handle := C.uintptr_t(cgo.NewHandle(release))
	buffer := C.gf_buffer_wrap(C.uintptr_t(address), C.size_t(size), handle, flags)
	if buffer == nil {
		gfReleaseBuffer(handle)
	}
	return buffer
}

//export gfReleaseBuffer
func gfReleaseBuffer(release C.uintptr_t) {
	handle := cgo.Handle(release)
	defer handle.Delete()
	handle.Value().(func())()
}

// Pointer returns the address of the AVBufferRef, or nil.
func (b Buffer) Pointer() unsafe.Pointer { return unsafe.Pointer(b.c) }

// Is reports whether two references are to the same data. The zero Buffer is none of them.
func (b Buffer) Is(other Buffer) bool {
	return b.c != nil && other.c != nil && b.c.data == other.c.data
}

// Ref returns another reference to the same buffer.
func (b Buffer) Ref() Buffer { return Buffer{C.av_buffer_ref(b.c)} }

// Unref gives up the reference.
func (b Buffer) Unref() { C.av_buffer_unref(&b.c) }
