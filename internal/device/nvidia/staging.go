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

func (t *transfer) Upload(to, from *frame.Frame, parts []bands.Part) error {
	slot, err := t.idleSlot(from)
	if err != nil {
		return err
	}
	for _, part := range parts {
		slot.layout.Pack(t.threads, slot.pinned, from, part)
		if err := slot.bus.CopyRows(slot.landedRows(part), slot.pinnedRows(part), part.RowBytes, part.Rows); err != nil {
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
		if err := t.context.CopyRows(rowsIn(to, part), slot.landedRows(part), part.RowBytes, part.Rows); err != nil {
			return err
		}
	}
	return slot.emptied.Record()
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

func (s *stagingSlot) rowsFrom(base uintptr, p bands.Part) cuda.Rows {
	plane := s.layout.Planes[p.Plane]
	return cuda.Rows{Address: base + uintptr(plane.Offset+p.FirstRow*plane.Stride), Stride: plane.Stride}
}

func (s *stagingSlot) pinnedRows(p bands.Part) cuda.Rows {
	return s.rowsFrom(device.AddressOf(s.pinned), p)
}

func (s *stagingSlot) landedRows(p bands.Part) cuda.Rows {
	rows := s.rowsFrom(s.landing, p)
	rows.OnDevice = true
	return rows
}

func (s *stagingSlot) close() {
	for _, undo := range s.undo {
		_ = undo() // a failure leaves nothing to do
	}
}
