package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Point puts each pixel through a list of stages, between one read and one write. It holds nothing to close.
type Point struct {
	runner
	from, to kernel.Layout
	rgb      kernel.Weights
}

// pointLayouts gives the samples that go into one link of a chain of formats, and those that come out. Packed RGB counts
// as what it is converted to.
func pointLayouts(in, out frame.Format) (from, to kernel.Layout, possible bool) {
	if !SameColorSpace(in, out) {
		from, to, possible = colorLayouts(in.Pixel, out.Pixel)
		return from, to, possible && boundsOf(in) == boundsOf(out)
	}
	if from, to, possible = repackLayouts(in.Pixel, out.Pixel); in.Pixel.IsRGB() {
		// The GPU would read textures and 16-bit pixels more slowly than a Convert does.
		to, possible = convertedLayout(out.Pixel), packings[in.Pixel].PixelBytes() == 4 && in.Memory != frame.CUDATexture
		from = to
	} else if !possible {
		possible = CanRecolor(in.Pixel, out.Pixel, "", "")
	}
	return from, to, possible && max(from.Depth, to.Depth) <= kernel.MaxWeighedDepth && boundsOf(in) == boundsOf(out)
}

// CanPoint reports whether one Point can lead through a chain of formats. Only the first may be packed RGB.
func CanPoint(formats ...frame.Format) bool {
	depth := 0
	for i, out := range formats[1:] {
		from, to, possible := pointLayouts(formats[i], out)
		if !possible || i > 0 && from.Depth != depth {
			return false
		}
		depth = to.Depth
	}
	return len(formats)-1 <= kernel.MaxStages
}

// NewPoint opens a chain of formats, of which the first says where the pictures are.
func NewPoint(device *hwctx.Device, formats ...frame.Format) (*Point, error) {
	in, last := formats[0], len(formats)-1
	if !CanPoint(formats...) {
		return nil, fmt.Errorf("cannot convert %v to %v", in, formats[last])
	}
	base, err := newRunner(device, in, kernel.PointPTX)
	p := &Point{runner: base}
	p.from, _, _ = pointLayouts(in, formats[1])
	_, p.to, _ = pointLayouts(formats[last-1], formats[last])
	if packing, isPacked := packings[in.Pixel]; isPacked && SameColorSpace(in, formats[1]) {
		p.rgb = weightsOf(in, formats[1])
	} else if isPacked {
		p.rgb = kernel.NewWeights(packing, kernel.GBR, true, p.from.Depth)
	}
	return p, err
}

// Draw writes some rows of a result. The tables of the stages must be in the pictures' memory.
func (p *Point) Draw(result, source *frame.Frame, stages []kernel.Stage, rows bands.Span) error {
	if err := p.accept(source, p.in); err != nil {
		return err
	}
	job := kernel.Point{Src: rowsOf(imageOf(source, p.from), rows), Dst: rowsOf(imageOf(result, p.to), rows), FromRGB: p.rgb, Stages: stages}
	job.Top = rows.From >> p.to.ChromaShiftY
	return p.runRows(job, job.Dst.Height)
}
