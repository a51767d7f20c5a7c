package ops

import (
	"fmt"
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Transition makes the pictures of a fade, a wipe or a slide.
type Transition struct{ reshaping }

// IsYUV reports whether the kernels know a format as YUV.
func IsYUV(pixel frame.PixelFormat) bool {
	_, known := layoutOf(pixel)
	return known
}

// CanTransition reports whether Transition takes a format: YUV that CanReshape.
func CanTransition(pixel frame.PixelFormat) bool { return IsYUV(pixel) && CanReshape(pixel) }

// NewTransition opens a transition between pictures of one format.
func NewTransition(device *hwctx.Device, format frame.Format) (*Transition, error) {
	if !CanTransition(format.Pixel) {
		return nil, fmt.Errorf("cannot make a transition of %v", format)
	}
	base, err := newStep(device, format, format, kernel.TransitionPTX)
	return &Transition{reshaping{base, format, shapesOf(format.Pixel)}}, err
}

// Fade mixes each sample of luma, chroma and alpha in its own way. With inPlace it writes on first.
func (t *Transition) Fade(first, second *frame.Frame, mixes [3]kernel.Mix, inPlace bool) (*frame.Frame, error) {
	return t.apply(first, second, inPlace, func(index int, job *kernel.Transition) {
		job.Splices[0].Window = image.Rect(0, 0, job.Dst.Width, job.Dst.Height)
		job.Mix = mixes[[...]int{0, 1, 1, 2}[index]]
	})
}

// Splice shows parts of both pictures. The splice counts pixels, and chroma that it splits is the mean of both sides.
// With inPlace it writes on first, unless that moves.
func (t *Transition) Splice(first, second *frame.Frame, splice kernel.Splice, inPlace bool) (*frame.Frame, error) {
	return t.apply(first, second, inPlace && splice.First == image.Point{}, func(index int, job *kernel.Transition) {
		shape := t.shapes[index]
		last := image.Pt(1<<shape.shift.X-1, 1<<shape.shift.Y-1)
		job.Splices = [2]kernel.Splice{t.spliceIn(shape, splice, image.Point{}), t.spliceIn(shape, splice, last)}
		job.Mix.Weights = [2]float32{0.5, 0.5}
	})
}

// spliceIn returns the splice of a plane whose samples each follow one of the pixels that they span.
func (t *Transition) spliceIn(shape planeShape, splice kernel.Splice, pixel image.Point) kernel.Splice {
	inSamples := func(at image.Point) image.Point {
		at = shape.corner(at)
		return image.Pt(at.X*shape.components, at.Y)
	}
	edge := func(at image.Point) image.Point {
		up := image.Pt(1<<shape.shift.X-1, 1<<shape.shift.Y-1)
		if at.X < t.in.Width { // or else a last sample that lacks the pixel would change sides
			up.X -= pixel.X
		}
		if at.Y < t.in.Height {
			up.Y -= pixel.Y
		}
		return inSamples(at.Add(up))
	}
	return kernel.Splice{
		Window: image.Rectangle{Min: edge(splice.Window.Min), Max: edge(splice.Window.Max)},
		First:  inSamples(splice.First.Add(pixel)), Second: inSamples(splice.Second.Add(pixel)),
	}
}

func (t *Transition) apply(first, second *frame.Frame, inPlace bool, describe func(index int, job *kernel.Transition)) (*frame.Frame, error) {
	if err := t.accept(second, t.in); err != nil {
		return nil, err
	}
	return t.redraw(first, inPlace, func(result *frame.Frame) error {
		offerHDR(result, second)
		for index, shape := range t.shapes {
			job := kernel.Transition{First: planeOf(first, index), Second: planeOf(second, index), Dst: shape.whole(result, index), Layout: shape.samples}
			job.Dst.Width *= shape.components
			describe(index, &job)
			if err := t.run(job); err != nil {
				return err
			}
		}
		return nil
	})
}
