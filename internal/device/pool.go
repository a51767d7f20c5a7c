package device

import (
	"sync"
	"unsafe"

	"github.com/gofilter/gofilter/internal/av"
)

// Block is one allocation.
type Block struct {
	Address uintptr
	// Free drops a failure, which leaves nothing to do. The accelerator's next call reports it.
	Free func()
}

// Bytes returns the start of a Block in host memory.
func (b Block) Bytes(size int) []byte { return unsafe.Slice((*byte)(unsafe.Add(nil, b.Address)), size) }

// Allocator makes a Block. One that frees through an accelerator keeps that open until then.
type Allocator func(size int) (Block, error)

// PinningFirst takes only its first blocks from pin. Pinned memory cannot be paged out, and a filter such
// as reverse keeps every frame that it is given.
func PinningFirst(pin Allocator) Allocator {
	const maxPinned = 32
	pinned := 0
	return func(size int) (Block, error) {
		if pinned == maxPinned {
			return AllocateOnHost(size)
		}
		pinned++
		return pin(size)
	}
}

// LibavPool is one of libav's pools of pictures on a GPU, whose reference it takes over.
type LibavPool struct{ Frames av.Buffer }

// Fill implements Pool.
func (p LibavPool) Fill(empty av.Frame) error { return empty.AllocateFromPool(p.Frames) }

// Close implements Pool.
func (p LibavPool) Close() { p.Frames.Unref() }

// blockPool hands out a block for each picture and takes it back, from any thread, even after Close.
type blockPool struct {
	layout   Layout
	allocate Allocator
	frames   av.Buffer

	mutex  sync.Mutex
	idle   []Block
	closed bool
}

// NewBlockPool takes over frames, which describes the pictures to libav. On the host it is zero.
func NewBlockPool(layout Layout, allocate Allocator, frames av.Buffer) Pool {
	return &blockPool{layout: layout, allocate: allocate, frames: frames}
}

func (p *blockPool) Fill(empty av.Frame) error {
	if p.frames == (av.Buffer{}) {
		empty.SetPicture(p.layout.Width, p.layout.Height, p.layout.Pixel)
	} else if err := empty.SetHardwareFrames(p.frames); err != nil {
		return err
	}
	block, err := p.take()
	if err != nil {
		return err
	}
	for index, plane := range p.layout.Planes {
		empty.SetPlane(index, block.Address+uintptr(plane.Offset), plane.Stride)
	}
	return empty.HoldMemory(block.Address, p.layout.Size, func() { p.giveBack(block) })
}

// take prefers the block that came back last, which is the likeliest to be in a cache.
func (p *blockPool) take() (Block, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return p.allocate(p.layout.Size)
	}
	last := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return last, nil
}

func (p *blockPool) giveBack(block Block) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		block.Free()
	} else {
		p.idle = append(p.idle, block)
	}
}

func (p *blockPool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, block := range p.idle {
		block.Free()
	}
	p.idle, p.closed = nil, true
	p.frames.Unref()
}
