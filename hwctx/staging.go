package hwctx

import (
	"unsafe"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/cuda"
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
	copied cuda.Event
}

func (r *stagingRing) upload(to, from *frame.Frame) error {
	slot, err := r.idleSlot(from)
	if err != nil {
		return err
	}
	free := slot.memory
	for index := range from.Planes() {
		plane := from.Plane(index)
		r.pack(free, plane)
		packed := cuda.Rows{Address: uintptr(unsafe.Pointer(&free[0])), Stride: plane.RowBytes}
		if err := r.device.gpu.context.CopyRows(deviceRows(to.Plane(index)), packed, plane.RowBytes, plane.Rows); err != nil {
			return err
		}
		free = free[plane.RowBytes*plane.Rows:]
	}
	return slot.copied.Record()
}

func (r *stagingRing) pack(into []byte, plane frame.Plane) {
	r.device.ForEachStrip(plane.Rows, plane.RowBytes, func(from, to int) {
		for y := from; y < to; y++ {
			copy(into[y*plane.RowBytes:], plane.Row(y))
		}
	})
}

func (r *stagingRing) idleSlot(picture *frame.Frame) (*stagingSlot, error) {
	slot := &r.slots[r.next]
	r.next = (r.next + 1) % len(r.slots)
	if slot.memory != nil {
		return slot, slot.copied.Wait()
	}
	size := 0
	for index := range picture.Planes() {
		size += picture.Plane(index).RowBytes * picture.Plane(index).Rows
	}
	context := r.device.gpu.context
	var err error
	if slot.copied, err = context.NewEvent(); err != nil {
		return nil, err
	}
	if slot.memory, err = context.AllocatePinned(size); err != nil {
		_ = slot.copied.Destroy()
	}
	return slot, err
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
