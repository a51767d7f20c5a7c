package hwctx

import (
	"unsafe"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/device/stale"
)

// stagingRing uploads through two slots, so that the host fills one while the GPU reads the other.
// They are made on first use: a still picture needs only one.
type stagingRing struct {
	device *Device
	slots  [2]*stagingSlot
	next   int
}

// A stagingSlot has a stream of its own, so that its trip over the bus overlaps the kernels of earlier
// frames. That stream cannot write to a frame, which those kernels may still be reading, so it writes
// to a landing buffer. The copy from there, on the shared stream, is many times faster than the bus.
type stagingSlot struct {
	bus             cuda.Context
	pinned          []byte
	landing         uintptr
	layout          layout // of both buffers
	landed, emptied cuda.Event
	undo            []func() error
}

func (r *stagingRing) upload(to, from *frame.Frame, spans []stale.Span) error {
	slot, err := r.idleSlot(from)
	if err != nil {
		return err
	}
	parts := partsOf(from, spans)
	for _, part := range parts {
		r.pack(slot, from.Plane(part.plane), part)
		if err := slot.bus.CopyRows(slot.landedRows(part), slot.pinnedRows(part), part.rowBytes, part.rows); err != nil {
			return err
		}
	}
	if err := slot.landed.Record(); err != nil {
		return err
	}
	shared := r.device.gpu.context
	if err := shared.Follow(slot.landed); err != nil {
		return err
	}
	for _, part := range parts {
		if err := shared.CopyRows(part.in(to), slot.landedRows(part), part.rowBytes, part.rows); err != nil {
			return err
		}
	}
	return slot.emptied.Record()
}

func (r *stagingRing) pack(slot *stagingSlot, plane frame.Plane, part part) {
	into := slot.layout.planes[part.plane]
	r.device.ForEachStrip(part.rows, part.rowBytes, func(from, to int) {
		for y := part.firstRow + from; y < part.firstRow+to; y++ {
			copy(slot.pinned[into.offset+y*into.stride:], plane.Row(y))
		}
	})
}

func (r *stagingRing) idleSlot(picture *frame.Frame) (*stagingSlot, error) {
	index := r.next
	r.next = (r.next + 1) % len(r.slots)
	if slot := r.slots[index]; slot != nil {
		return slot, slot.emptied.Wait()
	}
	slot := &stagingSlot{}
	if err := slot.open(r.device.gpu.context, picture); err != nil {
		slot.close()
		return nil, err
	}
	r.slots[index] = slot
	return slot, nil
}

func (r *stagingRing) close() {
	_ = r.device.Wait()
	for index, slot := range r.slots {
		if slot != nil {
			_ = slot.bus.Wait() // after a failure, the shared stream may not have followed it
			slot.close()
			r.slots[index] = nil
		}
	}
}

func (s *stagingSlot) open(shared cuda.Context, picture *frame.Frame) (err error) {
	if s.layout, err = layoutOf(picture.Format(), gpuAlignment); err != nil {
		return err
	}
	if s.bus, err = shared.NewStream(); err != nil {
		return err
	}
	s.undo = append(s.undo, s.bus.DestroyStream)
	if s.landed, err = s.bus.NewEvent(); err != nil {
		return err
	}
	s.undo = append(s.undo, s.landed.Destroy)
	if s.emptied, err = shared.NewEvent(); err != nil {
		return err
	}
	s.undo = append(s.undo, s.emptied.Destroy)
	if s.pinned, err = shared.AllocatePinned(s.layout.size); err != nil {
		return err
	}
	s.undo = append(s.undo, func() error { return shared.FreePinned(s.pinned) })
	if s.landing, err = shared.Allocate(s.layout.size); err != nil {
		return err
	}
	s.undo = append(s.undo, func() error { return shared.Free(s.landing) })
	return nil
}

func (s *stagingSlot) rowsFrom(base uintptr, p part) cuda.Rows {
	plane := s.layout.planes[p.plane]
	return cuda.Rows{Address: base + uintptr(plane.offset+p.firstRow*plane.stride), Stride: plane.stride}
}

func (s *stagingSlot) pinnedRows(p part) cuda.Rows {
	return s.rowsFrom(uintptr(unsafe.Pointer(&s.pinned[0])), p)
}

func (s *stagingSlot) landedRows(p part) cuda.Rows {
	rows := s.rowsFrom(s.landing, p)
	rows.OnDevice = true
	return rows
}

func (s *stagingSlot) close() {
	for _, undo := range s.undo {
		_ = undo() // a failure leaves nothing to do
	}
}
