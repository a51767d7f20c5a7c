package cuda

// #include "driver.h"
import "C"

import "unsafe"

// Allocate returns the address of uninitialised device memory, aligned to at least 256 bytes.
func (c Context) Allocate(size int) (uintptr, error) {
	var address C.uint64_t
	err := check("allocate GPU memory", C.gf_cuMemAlloc_v2(c.handle, &address, C.size_t(size)))
	return uintptr(address), err
}

// Free frees memory from Allocate.
func (c Context) Free(address uintptr) error {
	return check("free GPU memory", C.gf_cuMemFree_v2(c.handle, C.uint64_t(address)))
}

// MemoryLeft returns the number of bytes that are free on the context's GPU.
func (c Context) MemoryLeft() (int, error) {
	var bytes, total C.size_t
	err := check("measure GPU memory", C.gf_cuMemGetInfo_v2(c.handle, &bytes, &total))
	return int(bytes), err
}

// AllocationEnd returns the address after the allocation that an address lies in, or ErrNotFound.
func (c Context) AllocationEnd(address uintptr) (uintptr, error) {
	var start C.uint64_t
	var size C.size_t
	err := check("look up GPU memory", C.gf_cuMemGetAddressRange_v2(c.handle, &start, &size, C.uint64_t(address)))
	return uintptr(start) + uintptr(size), err
}

// AllocatePinned returns host memory that the GPU reads and writes directly, while the host goes on.
func (c Context) AllocatePinned(size int) ([]byte, error) {
	var memory unsafe.Pointer
	if err := check("pin host memory", C.gf_cuMemAllocHost_v2(c.handle, &memory, C.size_t(size))); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(memory), size), nil
}

// FreePinned frees memory from AllocatePinned.
func (c Context) FreePinned(memory []byte) error {
	return check("free pinned memory", C.gf_cuMemFreeHost(c.handle, unsafe.Pointer(&memory[0])))
}

// Rows is one side of a copy. Its host memory must not be Go's.
type Rows struct {
	Address  uintptr
	Stride   int
	OnDevice bool
}

func (r Rows) c() C.CopySide {
	if r.OnDevice {
		return C.CopySide{memory: C.MEMORY_ON_DEVICE, device: C.uint64_t(r.Address), stride: C.size_t(r.Stride)}
	}
	return C.CopySide{memory: C.MEMORY_ON_HOST, host: C.uintptr_t(r.Address), stride: C.size_t(r.Stride)}
}

// CopyRows queues the copy of a rectangle. Host memory is in use until the copy is done.
func (c Context) CopyRows(to, from Rows, rowBytes, rows int) error {
	request := C.Copy2D{from: from.c(), to: to.c(), row_bytes: C.size_t(rowBytes), rows: C.size_t(rows)}
	return check("copy a picture", C.gf_cuMemcpy2DAsync_v2(c.handle, &request, c.stream))
}

// Copy queues a copy within device memory.
func (c Context) Copy(to, from uintptr, size int) error {
	return check("copy GPU memory", C.gf_cuMemcpyDtoDAsync_v2(c.handle, C.uint64_t(to), C.uint64_t(from), C.size_t(size), c.stream))
}

// Write queues a copy to device memory. It is done with from when it returns.
func (c Context) Write(to uintptr, from []byte) error {
	return check("write GPU memory", C.gf_cuda_write(c.handle, c.stream, C.uint64_t(to), unsafe.Pointer(&from[0]), C.size_t(len(from))))
}

// Read copies from device memory, after all queued work.
func (c Context) Read(to []byte, from uintptr) error {
	return check("read GPU memory", C.gf_cuda_read(c.handle, c.stream, unsafe.Pointer(&to[0]), C.uint64_t(from), C.size_t(len(to))))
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
	resource := C.Resource{
		kind: C.RESOURCE_PITCH_2D, address: C.uint64_t(t.Address), stride: C.size_t(t.Stride), width: C.size_t(t.Width), height: C.size_t(t.Height),
		channels: C.unsigned(t.Channels), channel_format: map[int]C.int{8: C.CHANNEL_UINT8, 16: C.CHANNEL_UINT16, 32: C.CHANNEL_UINT32}[t.ChannelBits],
	}
	sampler := C.Sampler{address_mode: [3]C.int{C.ADDRESS_CLAMP, C.ADDRESS_CLAMP, C.ADDRESS_CLAMP}}
	if !t.Normalized {
		sampler.flags = C.TEXTURE_READ_AS_INTEGER
	}
	var object C.uint64_t
	err := check("create a texture", C.gf_cuTexObjectCreate(c.handle, &object, &resource, &sampler, nil))
	return uintptr(object), err
}

// DestroyTexture ends a texture object, which no queued work may still use.
func (c Context) DestroyTexture(object uintptr) error {
	return check("destroy a texture", C.gf_cuTexObjectDestroy(c.handle, C.uint64_t(object)))
}
