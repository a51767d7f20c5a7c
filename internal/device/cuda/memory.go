package cuda

// #include "driver.h"
import "C"

import "unsafe"

// Allocate returns the address of uninitialised device memory, aligned to at least 256 bytes.
func (c Context) Allocate(size int) (uintptr, error) {
	var address C.uint64_t
	err := check("allocate GPU memory", C.gf_cuda_allocate(c.c, C.size_t(size), &address))
	return uintptr(address), err
}

// Free frees memory from Allocate.
func (c Context) Free(address uintptr) error {
	return check("free GPU memory", C.gf_cuda_free(c.c, C.uint64_t(address)))
}

// MemoryLeft returns the number of bytes that are free on the context's GPU.
func (c Context) MemoryLeft() (int, error) {
	var bytes C.size_t
	err := check("measure GPU memory", C.gf_cuda_memory_left(c.c, &bytes))
	return int(bytes), err
}

// AllocationEnd returns the address after the allocation that an address lies in, or ErrNotFound.
func (c Context) AllocationEnd(address uintptr) (uintptr, error) {
	var start C.uint64_t
	var size C.size_t
	err := check("look up GPU memory", C.gf_cuda_allocation_at(c.c, C.uint64_t(address), &start, &size))
	return uintptr(start) + uintptr(size), err
}

// AllocatePinned returns host memory that the GPU reads and writes directly, while the host goes on.
func (c Context) AllocatePinned(size int) ([]byte, error) {
	var memory unsafe.Pointer
	if err := check("pin host memory", C.gf_cuda_allocate_pinned(c.c, C.size_t(size), &memory)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(memory), size), nil
}

// FreePinned frees memory from AllocatePinned.
func (c Context) FreePinned(memory []byte) error {
	return check("free pinned memory", C.gf_cuda_free_pinned(c.c, unsafe.Pointer(&memory[0])))
}

// Rows is one side of a copy. Its host memory must not be Go's.
type Rows struct {
	Address  uintptr
	Stride   int
	OnDevice bool
}

func (r Rows) c() C.GfRows {
	return C.GfRows{address: C.uint64_t(r.Address), stride: C.size_t(r.Stride), on_device: cBool(r.OnDevice)}
}

func cBool(b bool) C.int {
	if b {
		return 1
	}
	return 0
}

// CopyRows queues the copy of a rectangle. Host memory is in use until the copy is done.
func (c Context) CopyRows(to, from Rows, rowBytes, rows int) error {
	return check("copy a picture", C.gf_cuda_copy_rows(c.c, to.c(), from.c(), C.size_t(rowBytes), C.size_t(rows)))
}

// Copy queues a copy within device memory.
func (c Context) Copy(to, from uintptr, size int) error {
	return check("copy GPU memory", C.gf_cuda_copy(c.c, C.uint64_t(to), C.uint64_t(from), C.size_t(size)))
}

// Write queues a copy to device memory. It is done with from when it returns.
func (c Context) Write(to uintptr, from []byte) error {
	return check("write GPU memory", C.gf_cuda_write(c.c, C.uint64_t(to), unsafe.Pointer(&from[0]), C.size_t(len(from))))
}

// Read copies from device memory, after all queued work.
func (c Context) Read(to []byte, from uintptr) error {
	return check("read GPU memory", C.gf_cuda_read(c.c, unsafe.Pointer(&to[0]), C.uint64_t(from), C.size_t(len(to))))
}

// Texture describes a point-sampled view of rows in device memory.
type Texture struct {
	Address               uintptr
	Stride, Width, Height int
	Channels, ChannelBits int
	// Normalized makes channels read as floats from 0 to 1, not as integers.
	Normalized bool
}

// CreateTexture returns a texture object, for DestroyTexture to end.
func (c Context) CreateTexture(t Texture) (uintptr, error) {
	var object C.uint64_t
	err := check("create a texture", C.gf_cuda_texture_create(c.c, C.GfTexture{
		address: C.uint64_t(t.Address), stride: C.size_t(t.Stride), width: C.size_t(t.Width), height: C.size_t(t.Height),
		channels: C.unsigned(t.Channels), channel_bits: C.unsigned(t.ChannelBits), normalized: cBool(t.Normalized),
	}, &object))
	return uintptr(object), err
}

// DestroyTexture ends a texture object, which no queued work may still use.
func (c Context) DestroyTexture(object uintptr) error {
	return check("destroy a texture", C.gf_cuda_texture_destroy(c.c, C.uint64_t(object)))
}
