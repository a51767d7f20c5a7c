package ops

import (
	"errors"
	"image"
	"image/color"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// RotateSettings say how pictures are turned.
type RotateSettings struct {
	// Fill is for what the picture does not cover, and Matrix is that of PadSettings.
	Fill     color.NRGBA
	Matrix   frame.Matrix
	Bilinear bool
	// WeighsAlpha has each pixel count only as much as it shows, if the pictures have alpha.
	WeighsAlpha bool
}

// Rotate turns pictures about their centres by any angle.
type Rotate struct {
	reshaping
	settings RotateSettings
	fills    [4]uint32
	// blockAlpha has room for the mean alpha of each chroma sample, if weighing needs that. wideChroma has room for a
	// plane of 4:2:2 at full width, since its samples span other pixels once they are turned.
	blockAlpha, wideChroma kernel.Raster
}

// CanRotate reports whether Rotate takes or gives a format.
func CanRotate(format frame.Format) bool {
	return CanReshape(format.Pixel) && max(format.Width, format.Height) <= kernel.MaxRotatedSide
}

// NewRotate opens a rotation into the size of out.
func NewRotate(device *hwctx.Device, in, out frame.Format, settings RotateSettings) (*Rotate, error) {
	base, err := newReshaping(device, in, out, in.Pixel == out.Pixel && CanRotate(in) && CanRotate(out), "rotate")
	if err != nil {
		return nil, err
	}
	settings.WeighsAlpha = settings.WeighsAlpha && settings.Bilinear && in.Pixel.HasAlpha()
	r := &Rotate{reshaping: base, settings: settings, fills: fillsOf(out, settings.Fill, settings.Matrix)}
	var alphaErr, chromaErr error
	if chroma := r.shapes[len(r.shapes)/2]; settings.WeighsAlpha && chroma.shift.X > 0 {
		r.blockAlpha, alphaErr = r.newScratch(chroma.part(kernel.Plane{}, boundsOf(in)), chroma)
	}
	if x, y := in.Pixel.ChromaShift(); x > y {
		r.wideChroma, chromaErr = r.newScratch(kernel.Raster{Width: out.Width, Height: out.Height}, r.shapes[1])
	}
	return opened(r, errors.Join(alphaErr, chromaErr, r.backend.Compile(kernel.RotatePTX)))
}

// newScratch gives memory to a raster that has only a size.
func (r *Rotate) newScratch(raster kernel.Raster, shape planeShape) (kernel.Raster, error) {
	const alignment = 64
	raster.Stride = (raster.Width*shape.pixelBytes()/alignment + 1) * alignment
	buffer, err := r.own(r.backend.NewBuffer(raster.Stride * raster.Height))
	if err == nil {
		raster.Address = buffer.Address()
	}
	return raster, err
}

// Apply turns one picture clockwise, by radians.
func (r *Rotate) Apply(source *frame.Frame, angle float64) (*frame.Frame, error) {
	return r.produce(source, func(result *frame.Frame) (err error) {
		if r.blockAlpha.Address != 0 {
			err = r.run(subsampling(r.shapes[alphaPlane].whole(source, alphaPlane), r.blockAlpha, r.shapes[1]))
		}
		for index := len(r.shapes) - 1; index >= 0 && err == nil; index-- { // chroma may need the result's alpha
			err = r.turn(result, source, index, angle)
		}
		return err
	})
}

func sizeOf(raster kernel.Raster) image.Point { return image.Pt(raster.Width, raster.Height) }

func subsampling(src, dst kernel.Raster, shape planeShape) kernel.Rotate {
	return kernel.Rotate{
		Src: src, Dst: dst, Mapping: kernel.Subsampling(sizeOf(src), shape.shift), PixelBytes: shape.pixelBytes(), Layout: shape.samples, Bilinear: true,
	}
}

func (r *Rotate) turn(result, source *frame.Frame, index int, angle float64) error {
	shape := r.shapes[index]
	src, dst := shape.whole(source, index), shape.whole(result, index)
	job := kernel.Rotate{
		Src: src, Dst: dst, Mapping: kernel.Turning(angle, sizeOf(src), sizeOf(dst)),
		PixelBytes: shape.pixelBytes(), Layout: shape.samples, Bilinear: r.settings.Bilinear, Fill: r.fills[index],
	}
	switch {
	case !r.settings.WeighsAlpha || index == alphaPlane:
	case r.in.Pixel.IsRGB():
		job.Alpha, job.AlphaByte = src.Plane, descriptorOf(r.in.Pixel).Components[alphaPlane].Offset
	case shape.shift.X > 0:
		job.Alpha = r.blockAlpha.Plane
	default:
		job.Alpha = planeOf(source, alphaPlane)
	}
	if _, keepsRows := job.Simplest().(kernel.Place); keepsRows || shape.shift.X == shape.shift.Y {
		return r.run(job.Simplest())
	}
	job.Dst, job.Mapping = r.wideChroma, kernel.Turning(angle, boundsOf(r.in).Size(), boundsOf(r.out).Size()).FromHalfWidth(job.Bilinear)
	halving := subsampling(r.wideChroma, dst, shape)
	if r.settings.WeighsAlpha {
		halving.Alpha = planeOf(result, alphaPlane)
	}
	return errors.Join(r.run(job), r.run(halving))
}
