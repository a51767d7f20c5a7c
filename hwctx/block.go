package hwctx

import (
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// block is one allocation on the host or the GPU.
type block struct {
	address uintptr
	free    func()
}

// allocator makes a block. One that frees through a CUDA context keeps that context open until then.
// A failure to free is dropped: it leaves nothing to do, and the context's next call reports it.
type allocator func(size int) (block, error)

func allocateOnHost(size int) (block, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return block{}, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	return block{uintptr(unsafe.Pointer(&memory[0])), func() { _ = unix.Munmap(memory) }}, nil
}

func (g *gpu) allocate(size int) (block, error) {
	address, err := g.context.Allocate(size)
	if err != nil {
		return block{}, err
	}
	device := g.av.Ref()
	return block{address, func() {
		_ = g.context.Free(address)
		device.Unref()
	}}, nil
}

// pinnedAllocator pins the first blocks only. Pinned memory cannot be paged out, and a filter such
// as reverse keeps every frame that it is given.
func (g *gpu) pinnedAllocator() allocator {
	const mostPinned = 32
	pinned := 0
	return func(size int) (block, error) {
		if pinned == mostPinned {
			return allocateOnHost(size)
		}
		memory, err := g.context.AllocatePinned(size)
		if err != nil {
			return block{}, err
		}
		pinned++
		device := g.av.Ref()
		return block{uintptr(unsafe.Pointer(&memory[0])), func() {
			_ = g.context.FreePinned(memory)
			device.Unref()
		}}, nil
	}
}

// recycler hands out blocks of one size and takes them back, from any thread, even after close.
type recycler struct {
	size     int
	allocate allocator

	mutex  sync.Mutex
	idle   []block
	closed bool
}

// take prefers the block that came back last, which is the likeliest to be in a cache.
func (r *recycler) take() (block, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.idle) == 0 {
		return r.allocate(r.size)
	}
	last := r.idle[len(r.idle)-1]
	r.idle = r.idle[:len(r.idle)-1]
	return last, nil
}

func (r *recycler) giveBack(b block) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		b.free()
	} else {
		r.idle = append(r.idle, b)
	}
}

func (r *recycler) close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, b := range r.idle {
		b.free()
	}
	r.idle, r.closed = nil, true
}
