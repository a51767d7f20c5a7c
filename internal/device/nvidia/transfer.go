package nvidia

import (
	"cmp"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/device/cuda"
)

// transfer does without libav's own, which hide errors, and lose a row of chroma at odd heights.
type transfer struct {
	*gpu
	results  bands.Pool
	surfaces bands.Ring
	// Uploads go through two slots, so that the host fills one while the GPU reads the other. They are made on
	// first use: a still picture needs only one.
	slots [2]*stagingSlot
	next  int
}

func (g *gpu) NewTransfer(results bands.Pool) device.Transfer {
	return &transfer{gpu: g, results: results}
}

func (t *transfer) Apply(source *frame.Frame) (*frame.Frame, error) {
	return t.surfaces.Make(t.results, source, source.Bands(), func(target, latest *bands.Surface) error {
		if source.Format().Memory == frame.Host {
			return t.upload(target, latest, source)
		}
		// After a failure, the planes before it are still being written.
		return cmp.Or(t.copyRows(target.Picture, source, []bands.Span{{To: source.Format().Height}}), t.Wait())
	})
}

// upload takes what it can from the latest result, which is much cheaper than from the host.
func (t *transfer) upload(target, latest *bands.Surface, source *frame.Frame) error {
	if latest == nil {
		return t.stage(target.Picture, source, target.Differing(source.Bands()))
	}
	if err := t.copyRows(target.Picture, latest.Picture, target.Differing(latest.Bands)); err != nil {
		return err
	}
	return t.stage(target.Picture, source, latest.Differing(source.Bands()))
}

func (t *transfer) copyRows(to, from *frame.Frame, spans []bands.Span) error {
	for _, part := range partsOf(from, spans) {
		if err := t.context.CopyRows(part.in(to), part.in(from), part.rowBytes, part.rows); err != nil {
			return err
		}
	}
	return nil
}

func (t *transfer) Close() {
	for index, slot := range t.slots {
		if slot != nil {
			_, _ = t.Wait(), slot.bus.Wait() // after a failure, the shared stream may not have followed the slot's
			slot.close()
			t.slots[index] = nil
		}
	}
	t.surfaces.Close()
}

// part is some rows of one plane, which one call copies.
type part struct{ plane, firstRow, rows, rowBytes int }

// partsOf returns the rows of each plane that the spans of luma rows touch.
func partsOf(picture *frame.Frame, spans []bands.Span) []part {
	var parts []part
	for index := range picture.Planes() {
		plane, shift := picture.Plane(index), 0
		if plane.Rows < picture.Format().Height {
			_, shift = picture.Format().Pixel.ChromaShift()
		}
		for _, span := range spans {
			first, end := span.From>>shift, -(-span.To >> shift)
			parts = append(parts, part{index, first, end - first, plane.RowBytes})
		}
	}
	return parts
}

func (p part) in(picture *frame.Frame) cuda.Rows {
	plane := picture.Plane(p.plane)
	return cuda.Rows{
		Address: plane.Address + uintptr(p.firstRow*plane.Stride), Stride: plane.Stride,
		OnDevice: picture.Format().Memory == frame.CUDA,
	}
}
