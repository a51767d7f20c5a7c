package ops

import (
	"cmp"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Recolor turns YUV into YUV of another matrix, range, depth or layout, and adds or drops alpha. It
// rounds, and does not dither.
type Recolor struct {
	step
	point  *Point
	stages []kernel.Stage
}

// CanRecolor reports whether Recolor leads from one format and matrix to the other.
func CanRecolor(from, to frame.PixelFormat, fromMatrix, toMatrix frame.Matrix) bool {
	in, knownIn := layoutOf(from)
	out, knownOut := layoutOf(to)
	return knownIn && knownOut && max(in.Depth, out.Depth) <= kernel.MaxWeighedDepth &&
		in.ChromaShiftX == out.ChromaShiftX && in.ChromaShiftY == out.ChromaShiftY &&
		(fromMatrix == toMatrix || CanConvertTo(fromMatrix) && CanConvertTo(toMatrix))
}

// NewRecolor opens a conversion between the ranges of two formats and between two matrices, which stand
// in for their tags.
func NewRecolor(device *hwctx.Device, in, out frame.Format, fromMatrix, toMatrix frame.Matrix) (*Recolor, error) {
	if !CanRecolor(in.Pixel, out.Pixel, fromMatrix, toMatrix) || in.Memory != out.Memory {
		return nil, fmt.Errorf("cannot convert %v to %v", in, out)
	}
	point, err := NewPoint(device, in, out)
	if err != nil {
		return nil, err
	}
	base, err := newStep(device, in, out)
	return opened(&Recolor{base, point, []kernel.Stage{RecolorStage(in, out, fromMatrix, toMatrix)}}, err)
}

// Apply converts one picture.
func (r *Recolor) Apply(source *frame.Frame) (*frame.Frame, error) {
	return r.produce(source, func(result *frame.Frame) error {
		return r.point.Draw(result, source, r.stages, bands.Span{To: r.in.Height})
	})
}

// RecolorStage is the work of a Recolor on each pixel.
func RecolorStage(in, out frame.Format, fromMatrix, toMatrix frame.Matrix) kernel.Stage {
	from, _ := layoutOf(in.Pixel)
	to, _ := layoutOf(out.Pixel)
	return kernel.Recolor(EncodingOf(in, fromMatrix), EncodingOf(out, toMatrix), from, to)
}

// EncodingOf says what the codes of a format mean. It takes a matrix that Convert lacks for BT.601.
func EncodingOf(format frame.Format, matrix frame.Matrix) kernel.Encoding {
	return kernel.Encoding{Matrix: cmp.Or(matrices[matrix], kernel.BT601), FullRange: format.Range == frame.RangeFull}
}
