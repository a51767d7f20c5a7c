package hwctx

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

const (
	hostAlignment = 64 // a cache line
	// The driver promises 2D copies within the GPU only for strides like its own, which are multiples of this.
	gpuAlignment = 512
)

// layout places the planes of a picture one after another in a block of memory.
type layout struct {
	pixel  av.PixelFormat
	planes []planeLayout
	size   int
}

type planeLayout struct{ offset, stride int }

func layoutOf(format frame.Format, alignment int) (layout, error) {
	descriptor := av.FindPixelFormat(string(format.Pixel)).Descriptor()
	if format.Media != frame.Video || descriptor == nil || descriptor.Paletted || descriptor.Hardware {
		return layout{}, fmt.Errorf("cannot allocate %v: a pool holds pictures without a palette", format)
	}
	if err := av.CheckPictureSize(format.Width, format.Height); err != nil {
		return layout{}, fmt.Errorf("cannot allocate %v: %w", format, err)
	}
	placed := layout{pixel: descriptor.Format}
	for plane := range descriptor.Planes {
		rowBytes, rows := descriptor.PlaneSize(plane, format.Width, format.Height)
		stride := (rowBytes + alignment - 1) / alignment * alignment
		placed.planes = append(placed.planes, planeLayout{placed.size, stride})
		placed.size += stride * rows
	}
	// libav's SIMD may read a little past the last row.
	placed.size += alignment
	return placed, nil
}
