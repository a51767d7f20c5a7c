package hwctx

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/device/stale"
)

// part is some rows of one plane, which one call copies.
type part struct{ plane, firstRow, rows, rowBytes int }

// partsOf returns the rows of each plane that the spans of luma rows touch.
func partsOf(picture *frame.Frame, spans []stale.Span) []part {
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
