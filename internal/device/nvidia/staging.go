package nvidia

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/device/cuda"
)

// A stagingSlot has a stream of its own, so that its trip over the bus overlaps the kernels of earlier
// frames. That stream cannot write to a frame, which those kernels may still be reading, so it writes
// to a landing buffer. The copy from there, on the shared stream, is many times faster than the bus.
type stagingSlot struct {
	bus             cuda.Context
	pinned          []byte
	landing         uintptr
	layout          device.Layout // of both buffers
	landed, emptied cuda.Event
	undo            []func() error
}

func (t *transfer) stage(to, from *frame.Frame, spans []bands.Span) error {
	slot, err := t.idleSlot(from)
	if err != nil {
		return err
	}
	parts := partsOf(from, spans)
	for _, part := range parts {
		t.pack(slot, from.Plane(part.plane), part)
		if err := slot.bus.CopyRows(slot.landedRows(part), slot.pinnedRows(part), part.rowBytes, part.rows); err != nil {
			return err
		}
	}
	if err := slot.landed.Record(); err != nil {
		return err
	}
	if err := t.context.Follow(slot.landed); err != nil {
		return err
	}
	for _, part := range parts {
		if err := t.context.CopyRows(part.in(to), slot.landedRows(part), part.rowBytes, part.rows); err != nil {
			return err
		}
	}
	return slot.emptied.Record()
}

func (t *transfer) pack(slot *stagingSlot, plane frame.Plane, part part) {
	into := slot.layout.Planes[part.plane]
	t.threads.ForEachStrip(part.rows, part.rowBytes, func(from, to int) {
		for y := part.firstRow + from; y < part.firstRow+to; y++ {
			copy(slot.pinned[into.Offset+y*into.Stride:], plane.Row(y))
		}
	})
}

func (t *transfer) idleSlot(picture *frame.Frame) (*stagingSlot, error) {
	index := t.next
	t.next = (t.next + 1) % len(t.slots)
	if slot := t.slots[index]; slot != nil {
		return slot, slot.emptied.Wait()
	}
	slot := &stagingSlot{}
	if err := slot.open(t.context, picture); err != nil {
		slot.close()
		return nil, err
	}
	t.slots[index] = slot
	return slot, nil
}

func (s *stagingSlot) open(shared cuda.Context, picture *frame.Frame) (err error) {
	if s.layout, err = device.LayoutOf(picture.Format(), alignment); err != nil {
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
	if s.pinned, err = shared.AllocatePinned(s.layout.Size); err != nil {
		return err
	}
	s.undo = append(s.undo, func() error { return shared.FreePinned(s.pinned) })
	if s.landing, err = shared.Allocate(s.layout.Size); err != nil {
		return err
	}
	s.undo = append(s.undo, func() error { return shared.Free(s.landing) })
	return nil
}

func (s *stagingSlot) rowsFrom(base uintptr, p part) cuda.Rows {
	plane := s.layout.Planes[p.plane]
	return cuda.Rows{Address: base + uintptr(plane.Offset+p.firstRow*plane.Stride), Stride: plane.Stride}
}

func (s *stagingSlot) pinnedRows(p part) cuda.Rows {
	return s.rowsFrom(device.AddressOf(s.pinned), p)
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
