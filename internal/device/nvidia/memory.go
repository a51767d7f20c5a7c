package nvidia

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
)

// The driver promises 2D copies within the GPU only for strides like its own, which are multiples of this.
const alignment = 512

// NewPool takes pictures that NVENC could read from one of libav's own pools.
func (g *gpu) NewPool(format frame.Format) (device.Pool, error) {
	if format.Memory == frame.Host {
		return device.NewHostPool(format, device.PinningFirst(g.allocatePinned))
	}
	layout, err := device.LayoutOf(format, alignment)
	if err != nil {
		return nil, err
	}
	describe := av.DescribeCUDAFrames
	if suitsNVENC(format) {
		describe = av.NewCUDAFrames
	}
	frames, err := describe(g.av, format.Width, format.Height, layout.Pixel)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot allocate %v: %w", format, err)
	case suitsNVENC(format):
		return device.LibavPool{Frames: frames}, nil
	default:
		return device.NewBlockPool(layout, g.allocate, frames), nil
	}
}

// At odd sizes the chroma planes of libav's pools overlap, and NVENC refuses those sizes anyway.
func suitsNVENC(format frame.Format) bool {
	switch format.Pixel {
	case frame.NV12, frame.YUV420P, frame.P010:
		return format.Width%2 == 0 && format.Height%2 == 0
	case frame.YUV444P, frame.YUV444P16, frame.BGRX, frame.RGBX:
		return true
	default:
		return false
	}
}

func (g *gpu) allocate(size int) (device.Block, error) {
	address, err := g.context.Allocate(size)
	if err != nil {
		return device.Block{}, err
	}
	open := g.av.Ref()
	return device.Block{Address: address, Free: func() {
		_ = g.context.Free(address)
		open.Unref()
	}}, nil
}

func (g *gpu) allocatePinned(size int) (device.Block, error) {
	memory, err := g.context.AllocatePinned(size)
	if err != nil {
		return device.Block{}, err
	}
	open := g.av.Ref()
	return device.Block{Address: device.AddressOf(memory), Free: func() {
		_ = g.context.FreePinned(memory)
		open.Unref()
	}}, nil
}

type buffer struct {
	context cuda.Context
	device.Block
}

func (g *gpu) NewBuffer(size int) (device.Buffer, error) {
	block, err := g.allocate(size)
	return buffer{g.context, block}, err
}

func (b buffer) Address() uintptr        { return b.Block.Address }
func (b buffer) Write(from []byte) error { return b.context.Write(b.Address(), from) }
func (b buffer) Read(to []byte) error    { return b.context.Read(to, b.Address()) }

func (b buffer) Close() {
	_ = b.context.Wait() // a failure leaves nothing to do
	b.Free()
}

// mirror copies through pinned memory. A copy to or from Go's would keep the thread inside the driver,
// spinning, until it is done.
type mirror struct {
	buffer
	pinned []byte
}

func (g *gpu) NewMirror(data []byte) (device.Buffer, error) {
	pinned, err := g.context.AllocatePinned(len(data))
	if err != nil {
		return nil, err
	}
	block, err := g.allocate(len(data))
	if err != nil {
		return nil, errors.Join(err, g.context.FreePinned(pinned))
	}
	return mirror{buffer{g.context, block}, pinned}, nil
}

func (m mirror) sides() (host, gpu cuda.Rows) {
	return cuda.Rows{Address: device.AddressOf(m.pinned), Stride: len(m.pinned)},
		cuda.Rows{Address: m.Address(), Stride: len(m.pinned), OnDevice: true}
}

func (m mirror) Write(from []byte) error {
	host, gpu := m.sides()
	return m.context.CopyRows(gpu, host, copy(m.pinned, from), 1)
}

func (m mirror) Read(to []byte) error {
	host, gpu := m.sides()
	if err := cmp.Or(m.context.CopyRows(host, gpu, len(to), 1), m.context.Wait()); err != nil {
		return err
	}
	copy(to, m.pinned)
	return nil
}

func (m mirror) Close() {
	_, _ = m.context.Wait(), m.context.FreePinned(m.pinned) // a failure leaves nothing to do
	m.Free()
}

func (g *gpu) CheckPlane(plane kernel.Plane, rowBytes, rows, unit int) error {
	switch {
	case plane.Stride < rowBytes || plane.Stride > math.MaxInt32:
		return fmt.Errorf("a stride of %d does not suit rows of %d bytes", plane.Stride, rowBytes)
	case plane.Address%uintptr(unit) != 0 || plane.Stride%unit != 0:
		return fmt.Errorf("the address %#x and the stride %d must be multiples of %d", plane.Address, plane.Stride, unit)
	}
	size := uintptr((rows-1)*plane.Stride + rowBytes)
	// Memory that was mapped piece by piece is several allocations in a row.
	for found := uintptr(0); found < size; {
		end, err := g.context.AllocationEnd(plane.Address + found)
		switch {
		case err == nil:
			found = end - plane.Address
		case !errors.Is(err, cuda.ErrNotFound):
			return fmt.Errorf("at %#x: %w", plane.Address+found, err)
		case found == 0:
			return fmt.Errorf("%#x is not GPU memory of the device's context", plane.Address)
		default:
			return fmt.Errorf("it needs %d bytes, but its memory ends after %d", size, found)
		}
	}
	return nil
}
