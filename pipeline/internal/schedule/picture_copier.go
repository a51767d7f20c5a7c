package schedule

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// pictureCopier moves pictures out of memory that may be an application's, and never between the host and the GPU.
type pictureCopier struct {
	device *hwctx.Device
	// onGPU is open for format.
	onGPU  *ops.Repack
	format frame.Format
}

// copy borrows a picture. It returns only a reference to one in a pool of the GPU, or behind a texture.
func (c *pictureCopier) copy(source *frame.Frame) (f *frame.Frame, err error) {
	switch format := source.Format(); {
	case format.Memory == frame.Host && format.Pixel != "pal8":
		f, err = copyOnHost(source)
	case format.Memory == frame.CUDA && stage.AVFrame(source).IsOutsideCUDAPool() && ops.CanRepack(format.Pixel, format.Pixel):
		f, err = c.copyOnGPU(source)
	default:
		return source.Ref(), nil
	}
	if err == nil {
		f.SetOrientation(source.Orientation())
	}
	return f, err
}

func copyOnHost(source *frame.Frame) (*frame.Frame, error) {
	f, err := frame.New(source.Format())
	if err != nil {
		return nil, err
	}
	if err := f.CopyProperties(source); err != nil {
		f.Release()
		return nil, err
	}
	for index := range f.Planes() {
		from, to := source.Plane(index), f.Plane(index)
		for y := range from.Rows {
			copy(to.Row(y), from.Row(y))
		}
	}
	return f, nil
}

func (c *pictureCopier) copyOnGPU(source *frame.Frame) (*frame.Frame, error) {
	if format := source.Format(); format != c.format {
		repack, err := ops.NewRepack(c.device, format, format)
		if err != nil {
			return nil, err
		}
		c.close()
		c.format, c.onGPU = format, repack
	}
	return c.onGPU.Apply(source)
}

// close does nothing to nil.
func (c *pictureCopier) close() {
	if c != nil && c.onGPU != nil {
		c.onGPU.Close()
	}
}
