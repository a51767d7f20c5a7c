package ops

import (
	"image"
	"image/color"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// BoxSettings say where a box lies and how it is drawn.
type BoxSettings struct {
	// The box is what lies in Outer but not in Inner. Both may reach outside the picture.
	Outer, Inner image.Rectangle
	// Color is mixed in by its alpha, and Matrix is that of PadSettings.
	Color  color.NRGBA
	Matrix frame.Matrix
	// Replace writes Color with its alpha instead, if the pictures have alpha. Invert turns their luma over instead.
	Replace, Invert bool
}

// Box draws a rectangle on YUV pictures.
type Box struct {
	reshaping
	// jobs lack their planes.
	jobs []kernel.Box
}

// NewBox opens a box, which draws nothing until it is Set.
func NewBox(device *hwctx.Device, format frame.Format) (*Box, error) {
	base, err := newReshaping(device, format, format, !format.Pixel.IsRGB(), "draw on")
	if err != nil {
		return nil, err
	}
	b := &Box{base, make([]kernel.Box, len(base.shapes))}
	b.Set(BoxSettings{})
	return opened(b, b.backend.Compile(kernel.BoxPTX))
}

// Set takes effect with the next picture.
func (b *Box) Set(settings BoxSettings) {
	codes, outer := codesOf(b.in, settings.Color, settings.Matrix), settings.Outer.Intersect(boundsOf(b.in))
	replaces, opacity := settings.Replace && b.in.Pixel.HasAlpha(), float64(settings.Color.A)/math.MaxUint8
	if replaces {
		opacity = 1
	}
	for index, shape := range b.shapes {
		job := kernel.Box{Layout: shape.samples, Color: [2]int{codes[index], codes[2]}, Opacity: opacity, Invert: settings.Invert}
		job.Layout.ChromaShiftX, job.Layout.ChromaShiftY, job.Layout.Interleaved = shape.shift.X, shape.shift.Y, shape.components == 2
		if index == 0 || !settings.Invert && (index != alphaPlane || replaces) {
			job.Outer, job.Inner = outer, settings.Inner.Intersect(outer)
		}
		b.jobs[index] = job
	}
}

// Apply returns a copy of a picture with the box on it.
func (b *Box) Apply(source *frame.Frame) (*frame.Frame, error) {
	result, err := b.eachPlane(source, func(index int, dst kernel.Raster) kernel.DeviceJob {
		job := b.jobs[index]
		job.Src, job.Dst = planeOf(source, index), dst
		return job
	})
	if err == nil {
		KeepTags(result, source)
	}
	return result, err
}

// DrawOn changes a picture on the host, and touches only the rows of the box.
func (b *Box) DrawOn(picture *frame.Frame) error {
	if err := b.accept(picture, b.in); err != nil {
		return err
	}
	for index, job := range b.jobs {
		if job.Outer.Empty() {
			continue
		}
		shape := b.shapes[index]
		above := image.Pt(0, job.Outer.Min.Y>>shape.shift.Y<<shape.shift.Y)
		job.Dst = shape.part(planeOf(picture, index), image.Rect(0, above.Y, b.in.Width, job.Outer.Max.Y))
		job.Src, job.Outer, job.Inner = job.Dst.Plane, job.Outer.Sub(above), job.Inner.Sub(above)
		if err := b.backend.Run(job, job.Outer.Dx()); err != nil {
			return err
		}
	}
	return nil
}
