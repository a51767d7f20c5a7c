package ops

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// CanBlur reports whether Blur and Unsharp take a format: YUV of up to 10 bits that is planar or has interleaved chroma.
func CanBlur(pixel frame.PixelFormat) bool {
	layout, known := layoutOf(pixel)
	return known && layout.Depth <= 10
}

// FitsBlur reports whether the lines of a format that CanBlur are short enough for Blur.
func FitsBlur(format frame.Format) bool {
	for _, shape := range shapesOf(format.Pixel) {
		if plane := shape.part(kernel.Plane{}, boundsOf(format)); max(plane.Width*shape.components, plane.Height) > kernel.MaxBlurSide {
			return false
		}
	}
	return true
}

// PlaneBlur is the filters along the rows and the columns of a plane. The zero one leaves the plane as it is.
type PlaneBlur struct{ Across, Down kernel.Smoothing }

// BlurSettings say what a Blur does.
type BlurSettings struct {
	// Planes are Y, U, V and alpha. U and V are alike unless one is Recursive and the other is left as it is.
	Planes [4]PlaneBlur
	// ByAlpha makes each pixel count only as much as it shows. Opaque and wholly transparent parts get the same bytes either way.
	ByAlpha bool
}

// Blur blurs each plane of pictures.
type Blur struct {
	reshaping
	// scratch is for weighted colours, and is allocated when they are first needed.
	scratch uintptr
}

// NewBlur opens a blur.
func NewBlur(device *hwctx.Device, in frame.Format) (*Blur, error) {
	base, err := newReshaping(device, in, in, CanBlur(in.Pixel) && FitsBlur(in), "blur")
	if err != nil {
		return nil, err
	}
	modules := []string{kernel.BlurPTX}
	if in.Pixel.HasAlpha() {
		modules = append(modules, kernel.WeighPTX)
	}
	return opened(&Blur{reshaping: base}, base.backend.Compile(modules...))
}

// Apply blurs one picture, and may do so in place if it is writable.
func (b *Blur) Apply(source *frame.Frame, settings BlurSettings, writable bool) (*frame.Frame, error) {
	weighs := settings.ByAlpha && b.in.Pixel.HasAlpha()
	if settings.Planes == [4]PlaneBlur{} {
		return source.Ref(), nil
	}
	if writable && !weighs {
		err := b.accept(source, b.in)
		if err == nil {
			err = b.blurPlanes(source, source, settings)
		}
		if err != nil {
			return nil, err
		}
		return source.Ref(), nil
	}
	return b.produce(source, func(result *frame.Frame) error {
		KeepTags(result, source)
		if err := b.blurPlanes(result, source, settings); err != nil || !weighs {
			return err
		}
		return b.reweigh(result, source, settings)
	})
}

func (b *Blur) blurPlanes(result, source *frame.Frame, settings BlurSettings) error {
	for index, shape := range b.shapes {
		src, dst, blur := shape.whole(source, index), shape.whole(result, index), settings.Planes[index]
		job := kernel.Smooth{Src: src, Dst: dst.Plane, Components: shape.components, Layout: shape.samples}
		if u, v := settings.Planes[1], settings.Planes[2]; shape.components == 2 && u != v {
			if job.Kept = 1 << 1; u == (PlaneBlur{}) {
				job.Kept, blur = 1<<0, v
			}
		}
		jobs := job.Both(blur.Across, blur.Down)
		if jobs == nil && result != source {
			jobs = []kernel.DeviceJob{kernel.Place{Src: src, Dst: dst, PixelBytes: shape.pixelBytes()}}
		}
		if err := b.runAll(jobs, src.Height); err != nil {
			return err
		}
	}
	return nil
}

func (b *Blur) runAll(jobs []kernel.DeviceJob, rows int) error {
	for _, job := range jobs {
		if err := b.runRows(job, rows); err != nil {
			return err
		}
	}
	return nil
}

// reweigh corrects the colours that blurPlanes has written.
func (b *Blur) reweigh(result, source *frame.Frame, settings BlurSettings) error {
	var groups [2]kernel.Reweigh
	for first, count := range []int{1, 2} {
		shape := b.shapes[first]
		job := kernel.Reweigh{
			Src: colorsOf(b.in, shape, count), Dst: colorsOf(b.in, shape, count),
			Alpha: b.shapes[alphaPlane].whole(source, alphaPlane), InPlace: true,
		}
		for i := range count {
			job.Src.Planes[i], job.Dst.Planes[i] = planeOf(source, first+i), planeOf(result, first+i)
		}
		groups[first] = job
	}
	if b.scratch == 0 {
		buffer, err := b.own(b.backend.NewBuffer(max(groups[0].ScratchBytes(), groups[1].ScratchBytes())))
		if err != nil {
			return err
		}
		b.scratch = buffer.Address()
	}
	for first, job := range groups {
		blur := settings.Planes[first]
		if job.Scratch = b.scratch; blur == (PlaneBlur{}) {
			continue
		}
		jobs := job.Around(func(dst, src kernel.Raster, layout kernel.Layout) []kernel.DeviceJob {
			return kernel.Smooth{Src: src, Dst: dst.Plane, Components: 1, Layout: layout}.Both(blur.Across, blur.Down)
		})
		if err := b.runAll(jobs, job.Src.Height); err != nil {
			return err
		}
	}
	return nil
}
