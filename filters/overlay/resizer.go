package overlay

import (
	"cmp"
	"image"
	"math"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/ops"
)

func sizeOf(format frame.Format) image.Point { return image.Pt(format.Width, format.Height) }

// view is a part of a picture that has been scaled to a size.
type view struct {
	size image.Point
	part image.Rectangle
}

// shapeIn returns a picture's width over its height, in the samples of the output.
func shapeIn(picture, output frame.Format) float64 {
	return float64(picture.Width) / float64(picture.Height) * cmp.Or(picture.Aspect.Float(), 1) / cmp.Or(output.Aspect.Float(), 1)
}

// covering returns the middle of the smallest picture that covers the output and has the main one's shape on screen.
func covering(main *frame.Frame, output frame.Format) view {
	format, room := main.Format(), sizeOf(output)
	shape := shapeIn(format, output)
	size := image.Pt(max(room.X, side(math.Round(float64(room.Y)*shape))), max(room.Y, side(math.Round(float64(room.X)/shape))))
	corner := geometry.OnGrid(size.Sub(room).Div(2), format.Pixel)
	if main.FieldOrder() != frame.Progressive {
		corner = geometry.OnFieldGrid(corner, format.Pixel)
	}
	return view{size, image.Rectangle{Min: corner, Max: corner.Add(room)}}
}

// needed returns all of a top, which then need not be scaled again as it moves. Of one that has been enlarged far
// beyond the output, it returns what shows.
func needed(top frame.Format, at placement, output frame.Format) view {
	const mostOutputs = 4
	all := view{at.size, image.Rectangle{Max: at.size}}
	if at.size.X*at.size.Y > max(mostOutputs*output.Width*output.Height, top.Width*top.Height) {
		all.part = all.part.Intersect(image.Rectangle{Max: sizeOf(output)}.Sub(geometry.OnGrid(at.corner, output.Pixel)))
	}
	return all
}

// resizer scales pictures, and keeps its result for as long as the same picture comes.
type resizer struct {
	device *hwctx.Device
	step   *ops.ScaleCrop
	openAs resizing
	// source is held, so that no other picture can have its addresses.
	source, result *frame.Frame
	corner         image.Point
}

// resizing is what a step is open for.
type resizing struct {
	in, out frame.Format
	scaling ops.Scaling
}

// apply returns a frame that is borrowed until the next call, and has the picture's time.
func (r *resizer) apply(picture *frame.Frame, wanted view) (_ *frame.Frame, err error) {
	format := picture.Format()
	if wanted.size == sizeOf(format) && wanted.part.Size() == wanted.size {
		r.forget()
		return picture, nil
	}
	now := resizing{format, format, ops.Scaling{Size: wanted.size, Fields: picture.FieldOrder() != frame.Progressive, ByAlpha: true}}
	now.out.Width, now.out.Height = wanted.part.Dx(), wanted.part.Dy()
	if r.step == nil || now != r.openAs {
		r.close()
		if r.step, err = ops.NewScaleCrop(r.device, now.in, now.out, now.scaling); err != nil {
			return nil, err
		}
		r.openAs = now
	}
	if r.result == nil || wanted.part.Min != r.corner || !sharesPlanes(picture, r.source) {
		r.forget()
		if r.result, err = r.step.Apply(picture, wanted.part.Min); err != nil {
			return nil, err
		}
		r.source, r.corner = picture.Ref(), wanted.part.Min
	}
	r.result.SetPTS(picture.PTS())
	r.result.SetDuration(picture.Duration())
	return r.result, nil
}

func sharesPlanes(a, b *frame.Frame) bool {
	for index := range a.Planes() {
		if one, other := a.Plane(index), b.Plane(index); one.Address != other.Address || one.Stride != other.Stride {
			return false
		}
	}
	return true
}

func (r *resizer) forget() {
	r.source.Release()
	r.result.Release()
	r.source, r.result = nil, nil
}

func (r *resizer) close() {
	if r.forget(); r.step != nil {
		r.step.Close()
		r.step = nil
	}
}
