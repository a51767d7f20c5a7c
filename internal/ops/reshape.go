package ops

import (
	"fmt"
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
)

// reshaping is a step that makes each plane of its result from the same plane of its source.
type reshaping struct {
	step
	out    frame.Format
	shapes []planeShape // those of the result
}

// newReshaping takes the caller's verdict on the formats, and a verb for the error.
func newReshaping(device *hwctx.Device, in, out frame.Format, possible bool, verb string) (reshaping, error) {
	if !possible || !CanReshape(in.Pixel) || in.Memory != out.Memory || in.Memory == frame.CUDATexture {
		return reshaping{}, fmt.Errorf("cannot %s %v to %v", verb, in, out)
	}
	base, err := newStep(device, in, out, kernel.PlacePTX)
	return reshaping{base, out, shapesOf(out.Pixel)}, err
}

// eachPlane returns the picture that one job for each plane writes.
func (r reshaping) eachPlane(source *frame.Frame, job func(index int, dst kernel.Raster) kernel.DeviceJob) (*frame.Frame, error) {
	return r.produce(source, func(result *frame.Frame) error {
		for index, shape := range r.shapes {
			if err := r.run(job(index, shape.whole(result, index))); err != nil {
				return err
			}
		}
		return nil
	})
}

// take returns a part of a picture, perhaps mirrored. On the host it shares the source's memory unless
// rows must be reversed. On the GPU it is a copy, since NVENC takes only whole pictures of a pool.
func (r reshaping) take(source *frame.Frame, part image.Rectangle, mirror Mirror) (*frame.Frame, error) {
	if r.in.Memory == frame.Host && !mirror.X {
		return r.view(source, part, mirror.Y)
	}
	return r.eachPlane(source, func(index int, dst kernel.Raster) kernel.DeviceJob {
		shape := r.shapes[index]
		return kernel.Place{Src: shape.part(planeOf(source, index), part), Dst: dst, PixelBytes: shape.pixelBytes(), Mirror: mirror}
	})
}

func (r reshaping) view(source *frame.Frame, part image.Rectangle, upsideDown bool) (*frame.Frame, error) {
	if err := r.accept(source, r.in); err != nil {
		return nil, err
	}
	reference := source.Ref()
	defer reference.Release()
	contents := av.FrameAt(reference.AVFrame())
	contents.SetPicture(part.Dx(), part.Dy(), contents.PixelFormat())
	for index, shape := range r.shapes {
		rows := shape.part(planeOf(source, index), part)
		if upsideDown {
			rows.Address, rows.Stride = rows.Address+uintptr((rows.Height-1)*rows.Stride), -rows.Stride
		}
		contents.SetPlane(index, rows.Address, rows.Stride)
	}
	result, err := frame.FromAVFrame(reference.AVFrame(), r.out.TimeBase)
	if err == nil {
		result.Retag(r.out)
	}
	return result, err
}

// Crop cuts a rectangle out of pictures.
type Crop struct{ reshaping }

// NewCrop opens a crop to the size of out.
func NewCrop(device *hwctx.Device, in, out frame.Format) (*Crop, error) {
	base, err := newReshaping(device, in, out, in.Pixel == out.Pixel, "crop")
	return &Crop{base}, err
}

// Apply crops one picture. Chroma starts with the sample that spans the corner.
func (c *Crop) Apply(source *frame.Frame, corner image.Point) (*frame.Frame, error) {
	part := boundsOf(c.out).Add(corner)
	if !part.In(boundsOf(c.in)) {
		return nil, fmt.Errorf("cannot crop %v from %v", part, c.in)
	}
	return c.take(source, part, Mirror{})
}

// Mirror says which ways a picture is turned over: X swaps left and right, and Y top and bottom.
type Mirror = kernel.Mirror

// Flip mirrors pictures.
type Flip struct {
	reshaping
	mirror Mirror
}

// NewFlip opens a flip.
func NewFlip(device *hwctx.Device, in frame.Format, mirror Mirror) (*Flip, error) {
	base, err := newReshaping(device, in, in, true, "flip")
	return &Flip{base, mirror}, err
}

// Apply flips one picture.
func (f *Flip) Apply(source *frame.Frame) (*frame.Frame, error) {
	return f.take(source, boundsOf(f.in), f.mirror)
}

// Transpose makes the columns of pictures their rows, and then mirrors them.
type Transpose struct {
	reshaping
	mirror Mirror
}

// CanTranspose reports whether Transpose takes a format, whose chroma must be as dense down as across.
func CanTranspose(pixel frame.PixelFormat) bool {
	x, y := pixel.ChromaShift()
	return CanReshape(pixel) && x == y
}

// NewTranspose opens a transposition.
func NewTranspose(device *hwctx.Device, in, out frame.Format, mirror Mirror) (*Transpose, error) {
	possible := in.Pixel == out.Pixel && CanTranspose(in.Pixel) && in.Width == out.Height && in.Height == out.Width
	base, err := newReshaping(device, in, out, possible, "transpose")
	return &Transpose{base, mirror}, err
}

// Apply transposes one picture.
func (t *Transpose) Apply(source *frame.Frame) (*frame.Frame, error) {
	return t.eachPlane(source, func(index int, dst kernel.Raster) kernel.DeviceJob {
		shape := t.shapes[index]
		return kernel.Transpose{Src: shape.whole(source, index), Dst: dst, PixelBytes: shape.pixelBytes(), Mirror: t.mirror}
	})
}
