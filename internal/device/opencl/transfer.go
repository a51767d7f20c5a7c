package opencl

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/device/cl"
	"github.com/gofilter/gofilter/internal/kernel"
)

// transfer copies pictures, unless the device shares the host's memory and they can be mapped.
type transfer struct {
	*gpu
	results  bands.Pool
	surfaces bands.Ring
	// Uploads go through two slots, so that the host fills one while the device reads the other.
	slots [2]stagingSlot
	next  int
}

type stagingSlot struct {
	// pinned is made on first use: a still picture needs only one slot.
	pinned  device.Block
	emptied cl.Mark
}

func (g *gpu) NewTransfer(results bands.Pool) device.Transfer {
	return &transfer{gpu: g, results: results}
}

func (t *transfer) Apply(source *frame.Frame) (*frame.Frame, error) {
	switch {
	case t.info.SharesMemory && source.Format().Memory != frame.Host:
		return t.mapToHost(source)
	case t.info.SharesMemory && canLend(source):
		return t.borrow(source)
	default:
		return t.surfaces.Transfer(t, t.results, source)
	}
}

func (t *transfer) rowsIn(picture *frame.Frame, part bands.Part) (cl.Rows, error) {
	address, stride := part.In(picture)
	if picture.Format().Memory == frame.Host {
		return cl.Rows{Offset: address, Stride: stride}, nil
	}
	return t.memory.rows(kernel.Plane{Address: address, Stride: stride})
}

func (t *transfer) Copy(to, from *frame.Frame, parts []bands.Part) error {
	for _, part := range parts {
		target, err := t.rowsIn(to, part)
		if err != nil {
			return err
		}
		address, stride := part.In(from)
		if err := t.copyFrom(target, kernel.Plane{Address: address, Stride: stride}, part.RowBytes, part.Rows); err != nil {
			return err
		}
	}
	return nil
}

func (t *transfer) Upload(to, from *frame.Frame, parts []bands.Part) error {
	layout, err := device.LayoutOf(from.Format(), alignment)
	if err != nil {
		return err
	}
	slot := &t.slots[t.next]
	t.next = (t.next + 1) % len(t.slots)
	if err := t.prepare(slot, layout.Size); err != nil {
		return err
	}
	for _, part := range parts {
		layout.Pack(t.threads, slot.pinned.Bytes(layout.Size), from, part)
		target, err := t.rowsIn(to, part)
		if err != nil {
			return err
		}
		plane := layout.Planes[part.Plane]
		staged := cl.Rows{Offset: slot.pinned.Address + uintptr(plane.Offset+part.FirstRow*plane.Stride), Stride: plane.Stride}
		if err := t.queue.CopyRows(target, staged, part.RowBytes, part.Rows); err != nil {
			return err
		}
	}
	if slot.emptied, err = t.queue.Mark(); err != nil {
		return err
	}
	return t.queue.Flush()
}

func (t *transfer) prepare(slot *stagingSlot, size int) (err error) {
	if slot.pinned.Free == nil {
		slot.pinned, err = t.allocatePinned(size)
		return err
	}
	emptied := slot.emptied
	slot.emptied = cl.Mark{}
	return emptied.Finish()
}

func (t *transfer) Close() {
	for _, slot := range t.slots {
		if _ = slot.emptied.Finish(); slot.pinned.Free != nil {
			slot.pinned.Free()
		}
	}
	t.slots = [2]stagingSlot{}
	t.surfaces.Close()
}
