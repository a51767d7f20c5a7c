package cl

// #include "library.h"
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Buffer is a memory object. The zero Buffer is NULL to a kernel.
type Buffer struct{ handle C.ClHandle }

// Placement says where a buffer's memory should be.
type Placement C.uint64_t

// The placements.
const (
	OnDevice Placement = C.GF_MEM_READ_WRITE
	// Mappable is host memory that the device reaches directly.
	Mappable Placement = C.GF_MEM_READ_WRITE | C.GF_MEM_ALLOC_HOST_PTR
)

func (q Queue) newBuffer(flags C.uint64_t, host uintptr, size int) (Buffer, error) {
	var result C.int32_t
	handle := C.gf_clCreateBuffer(q.context, flags, C.size_t(size), C.uintptr_t(host), &result)
	if result != 0 {
		return Buffer{}, check(fmt.Sprintf("allocate %d bytes on the device", size), result)
	}
	return Buffer{handle}, nil
}

// NewBuffer returns uninitialised memory.
func (q Queue) NewBuffer(placement Placement, size int) (Buffer, error) {
	return q.newBuffer(C.uint64_t(placement), 0, size)
}

// Borrow lets kernels read host memory, which must stay as it is until the last of them has ended.
func (q Queue) Borrow(host uintptr, size int) (Buffer, error) {
	return q.newBuffer(C.GF_MEM_READ_ONLY|C.GF_MEM_USE_HOST_PTR, host, size)
}

// NewConstants returns a read-only copy of data.
func (q Queue) NewConstants(data []byte) (Buffer, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&data[0])
	return q.newBuffer(C.GF_MEM_READ_ONLY|C.GF_MEM_COPY_HOST_PTR, uintptr(unsafe.Pointer(&data[0])), len(data))
}

// Release frees the buffer once the work that is queued for it is done.
func (b Buffer) Release() { C.gf_clReleaseMemObject(b.handle) }

// Access is what the host may do with mapped memory.
type Access C.uint64_t

// The kinds of access. Kernels may go on reading what is mapped as ReadOnly.
const (
	ReadOnly  Access = C.GF_MAP_READ
	ReadWrite Access = C.GF_MAP_READ | C.GF_MAP_WRITE
)

// Map waits for the queue, and returns the host's address for the start of a buffer.
func (q Queue) Map(b Buffer, size int, access Access) (uintptr, error) {
	var result C.int32_t
	host := C.gf_clEnqueueMapBuffer(q.handle, b.handle, 1, C.uint64_t(access), 0, C.size_t(size), 0, nil, nil, &result)
	return uintptr(host), check("map the device's memory", result)
}

// Unmap queues the end of a mapping.
func (q Queue) Unmap(b Buffer, host uintptr) error {
	return check("unmap the device's memory", C.gf_clEnqueueUnmapMemObject(q.handle, b.handle, C.uintptr_t(host), 0, nil, nil))
}

// Rows are one side of a copy. With no Buffer they are on the host, and Offset is their address.
type Rows struct {
	Buffer Buffer
	Offset uintptr
	Stride int
}

func (r Rows) origin() *C.size_t {
	if r.Buffer.handle == 0 {
		return &new([3]C.size_t)[0]
	}
	stride := uintptr(r.Stride)
	return &(&[3]C.size_t{C.size_t(r.Offset % stride), C.size_t(r.Offset / stride)})[0]
}

// CopyRows queues a copy, of which at most one side is on the host. That side must stay in place until it is done.
func (q Queue) CopyRows(to, from Rows, rowBytes, rows int) error {
	if rows == 1 { // whose strides may be anything
		to.Stride, from.Stride = max(to.Stride, rowBytes), max(from.Stride, rowBytes)
	}
	region := &(&[3]C.size_t{C.size_t(rowBytes), C.size_t(rows), 1})[0]
	switch {
	case from.Buffer.handle == 0:
		return check("copy to the device", C.gf_clEnqueueWriteBufferRect(q.handle, to.Buffer.handle, 0, to.origin(), from.origin(), region,
			C.size_t(to.Stride), 0, C.size_t(from.Stride), 0, C.uintptr_t(from.Offset), 0, nil, nil))
	case to.Buffer.handle == 0:
		return check("copy from the device", C.gf_clEnqueueReadBufferRect(q.handle, from.Buffer.handle, 0, from.origin(), to.origin(), region,
			C.size_t(from.Stride), 0, C.size_t(to.Stride), 0, C.uintptr_t(to.Offset), 0, nil, nil))
	default:
		return check("copy within the device", C.gf_clEnqueueCopyBufferRect(q.handle, from.Buffer.handle, to.Buffer.handle, from.origin(), to.origin(), region,
			C.size_t(from.Stride), 0, C.size_t(to.Stride), 0, 0, nil, nil))
	}
}
