package hwctx

import (
	"unsafe"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/cuda"
	"github.com/gofilter/gofilter/internal/stale"
)

// stagingRing uploads through pinned buffers, so that the host fills one while the GPU reads another.
// They are made on first use: a still picture needs only one.
type stagingRing struct {
	device *Device
	slots  [2]stagingSlot
	next   int
}

type stagingSlot struct {
	memory []byte
	planes [][]byte // within memory
	copied cuda.Event
}

func (r *stagingRing) upload(to, from *frame.Frame, spans []stale.Span) error {
	slot, err := r.idleSlot(from)
	if err != nil {
		return err
	}
	for _, part := range partsOf(from, spans) {
		packed := r.pack(slot.planes[part.plane], from.Plane(part.plane), part)
		if err := r.device.gpu.context.CopyRows(part.in(to), packed, part.rowBytes, part.rows); err != nil {
			return err
		}
	}
	return slot.copied.Record()
}

// pack copies a part to its place in a plane with no padding.
func (r *stagingRing) pack(into []byte, plane frame.Plane, part part) cuda.Rows {
	r.device.ForEachStrip(part.rows, part.rowBytes, func(from, to int) {
		for y := part.firstRow + from; y < part.firstRow+to; y++ {
			copy(into[y*part.rowBytes:], plane.Row(y))
		}
	})
	return cuda.Rows{Address: uintptr(unsafe.Pointer(&into[part.firstRow*part.rowBytes])), Stride: part.rowBytes}
}

func (r *stagingRing) idleSlot(picture *frame.Frame) (*stagingSlot, error) {
	slot := &r.slots[r.next]
	r.next = (r.next + 1) % len(r.slots)
	if slot.memory != nil {
		return slot, slot.copied.Wait()
	}
	offsets := []int{0}
	for index := range picture.Planes() {
		offsets = append(offsets, offsets[index]+picture.Plane(index).RowBytes*picture.Plane(index).Rows)
	}
	context := r.device.gpu.context
	var err error
	if slot.copied, err = context.NewEvent(); err != nil {
		return nil, err
	}
	if slot.memory, err = context.AllocatePinned(offsets[picture.Planes()]); err != nil {
		_ = slot.copied.Destroy()
		return nil, err
	}
	for _, offset := range offsets[:picture.Planes()] {
		slot.planes = append(slot.planes, slot.memory[offset:])
	}
	return slot, nil
}

func (r *stagingRing) close() {
	context := r.device.gpu.context
	_ = context.Wait()
	for _, slot := range r.slots {
		if slot.memory != nil {
			_ = slot.copied.Destroy()
			_ = context.FreePinned(slot.memory)
		}
	}
	r.slots = [len(r.slots)]stagingSlot{}
}
