package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Repack copies samples into another layout and changes none: planar to interleaved chroma and back,
// low-aligned to top-aligned and back, without alpha, or into a larger size by repeating the right
// and bottom edges. Its results are in one block of memory, as NVENC needs.
type Repack struct {
	step
	from, to kernel.Layout
}

// NVDEC and NVENC hold samples of fewer bits at the top of these formats.
func holdsFewerBits(pixel frame.PixelFormat) bool {
	return pixel == frame.YUV444P16 || pixel == "p016le"
}

func repackLayouts(fromPixel, toPixel frame.PixelFormat) (from, to kernel.Layout, possible bool) {
	from, knownFrom := layoutOf(fromPixel)
	to, knownTo := layoutOf(toPixel)
	if depth := min(from.Depth, to.Depth); depth > 8 && depth < 16 {
		if holdsFewerBits(fromPixel) {
			from.Depth, from.TopAligned = depth, true
		}
		if holdsFewerBits(toPixel) {
			to.Depth, to.TopAligned = depth, true
		}
	}
	return from, to, knownFrom && knownTo && sameGrid(from, to) && (from.Alpha || !to.Alpha)
}

// CanRepack reports whether Repack leads from one format to the other, which may be the same.
func CanRepack(from, to frame.PixelFormat) bool {
	_, _, possible := repackLayouts(from, to)
	return possible
}

// NewRepack opens a repack.
func NewRepack(device *hwctx.Device, in, out frame.Format) (*Repack, error) {
	from, to, possible := repackLayouts(in.Pixel, out.Pixel)
	if !possible || in.Memory != out.Memory || out.Width < in.Width || out.Height < in.Height {
		return nil, fmt.Errorf("cannot repack %v as %v", in, out)
	}
	base, err := newStep(device, in, out, kernel.RepackPTX)
	return &Repack{base, from, to}, err
}

// Apply repacks one picture.
func (r *Repack) Apply(source *frame.Frame) (*frame.Frame, error) {
	return r.produce(source, func(result *frame.Frame) error {
		KeepTags(result, source)
		if result.Format().Height == r.in.Height {
			result.SetBands(source.Bands())
		}
		return r.run(kernel.Repack{Src: imageOf(source, r.from), Dst: imageOf(result, r.to)})
	})
}
