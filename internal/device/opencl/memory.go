package opencl

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/cl"
	"github.com/gofilter/gofilter/internal/kernel"
)

// alignment is the least that OpenCL gives a buffer, and a whole number of any GPU's cache lines.
const alignment = 128

func (g *gpu) NewPool(format frame.Format) (device.Pool, error) {
	if format.Memory == frame.Host {
		return device.NewHostPool(format, device.PinningFirst(g.allocatePinned))
	}
	layout, err := device.LayoutOf(format, alignment)
	if err != nil {
		return nil, err
	}
	frames, err := av.DescribeOpenCLFrames(g.id, format.Width, format.Height, layout.Pixel)
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %v: %w", format, err)
	}
	return device.NewBlockPool(layout, g.allocate, frames), nil
}

func (g *gpu) allocate(size int) (device.Block, error) {
	placement := cl.OnDevice
	if g.info.SharesMemory {
		placement = cl.Mappable
	}
	buffer, err := g.queue.NewBuffer(placement, size)
	if err != nil {
		return device.Block{}, err
	}
	made := g.memory.add(buffer, size)
	return device.Block{Address: made.address, Free: func() { g.memory.free(made) }}, nil
}

// allocatePinned maps a buffer for good, which is how drivers give memory that they can copy to and from directly.
func (g *gpu) allocatePinned(size int) (device.Block, error) {
	buffer, err := g.queue.NewBuffer(cl.Mappable, size)
	if err != nil {
		return device.Block{}, err
	}
	host, err := g.queue.Map(buffer, size, cl.ReadWrite)
	if err != nil {
		buffer.Release()
		return device.Block{}, err
	}
	g.queue.retain()
	return device.Block{Address: host, Free: func() {
		// The driver keeps the buffer until it has been unmapped, which is behind every copy that uses it.
		if g.queue.Unmap(buffer, host) != nil {
			_ = g.Wait()
		}
		buffer.Release()
		g.queue.release()
	}}, nil
}

type buffer struct {
	gpu *gpu
	device.Block
}

func (g *gpu) NewBuffer(size int) (device.Buffer, error) {
	block, err := g.allocate(max(size, 1))
	return buffer{g, block}, err
}

func (b buffer) Address() uintptr { return b.Block.Address }
func (b buffer) Close()           { b.Free() }

func (b buffer) Write(from []byte) error { return b.exchange(from, b.queueWrite) }
func (b buffer) Read(to []byte) error    { return b.exchange(to, b.queueRead) }

func (b buffer) exchange(data []byte, queue func(host []byte) error) error {
	if len(data) == 0 {
		return nil
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&data[0])
	return cmp.Or(queue(data), b.gpu.Wait())
}

func (b buffer) queueWrite(from []byte) error {
	to, err := b.gpu.memory.rows(kernel.Plane{Address: b.Address(), Stride: len(from)})
	if err != nil {
		return err
	}
	return b.gpu.queue.CopyRows(to, cl.Rows{Offset: device.AddressOf(from), Stride: len(from)}, len(from), 1)
}

func (b buffer) queueRead(to []byte) error {
	return b.gpu.copyFrom(cl.Rows{Offset: device.AddressOf(to), Stride: len(to)}, kernel.Plane{Address: b.Address(), Stride: len(to)}, len(to), 1)
}

// mirror writes from a copy of its own, so that it need not wait.
type mirror struct {
	buffer
	pinned device.Block
}

func (g *gpu) NewMirror(data []byte) (device.Buffer, error) {
	pinned, err := g.allocatePinned(len(data))
	if err != nil {
		return nil, err
	}
	block, err := g.allocate(len(data))
	if err != nil {
		pinned.Free()
		return nil, err
	}
	return mirror{buffer{g, block}, pinned}, nil
}

func (m mirror) Write(from []byte) error {
	staged := m.pinned.Bytes(len(from))
	copy(staged, from)
	return m.queueWrite(staged)
}

func (m mirror) Close() {
	m.pinned.Free()
	m.Free()
}
