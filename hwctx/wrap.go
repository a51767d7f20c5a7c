package hwctx

import (
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Buffer is one plane of a picture in an application's GPU memory.
type Buffer struct {
	// Address is the CUdeviceptr of the first row.
	Address uintptr
	// Stride is the number of bytes from one row to the next.
	Stride int
}

// WrapPointer returns a frame that stands for memory of the device's context, and copies nothing.
// Handles says how to order the work that fills it. The planes may lie anywhere. Their addresses and
// strides must be multiples of the size of a sample, or of a packed pixel; multiples of 16 are fastest.
//
// Filters read the memory where it is, and never write to it. NVENC needs a layout of its own and holds
// many frames, so a frame that would reach it as it is gets one copy within the GPU.
//
// release, unless it is nil, is called exactly once, on any goroutine: when the frame's last reference
// has gone and no kernel reads the memory any more, or before an error is returned. Dropping that reference does
// not wait for the GPU; AwaitReleases does.
func (d *Device) WrapPointer(format frame.Format, release func(), planes ...Buffer) (*frame.Frame, error) {
	format.Memory = frame.CUDA
	return d.wrap(format, planes, release, func(pixel *av.PixelDescriptor) error {
		if len(planes) != pixel.Planes {
			return fmt.Errorf("the format has %d planes, not %d", pixel.Planes, len(planes))
		}
		for index, plane := range planes {
			rowBytes, rows := pixel.PlaneSize(index, format.Width, format.Height)
			if err := d.cuda.CheckPlane(kernel.Plane(plane), rowBytes, rows, accessBytes(pixel)); err != nil {
				return fmt.Errorf("plane %d: %w", index, err)
			}
		}
		return nil
	})
}

// WrapTexture is WrapPointer for a CUtexObject, which colorconv can read. The texture is point-sampled,
// has unnormalised coordinates and is read as integers. Its texels are four 8-bit channels for the
// 32-bit orders, or one channel for x2rgb10 and rgb565.
func (d *Device) WrapTexture(format frame.Format, texture uintptr, release func()) (*frame.Frame, error) {
	format.Memory = frame.CUDATexture
	return d.wrap(format, []Buffer{{Address: texture}}, release, func(pixel *av.PixelDescriptor) error {
		switch {
		case texture == 0:
			return errors.New("the texture object is 0")
		case !pixel.RGB || pixel.Planes != 1:
			return errors.New("a texture holds packed RGB")
		default:
			return nil
		}
	})
}

func (d *Device) wrap(format frame.Format, planes []Buffer, release func(), check func(*av.PixelDescriptor) error) (*frame.Frame, error) {
	if release == nil {
		release = func() {}
	}
	frames, err := d.describeOnGPU(format, check)
	if err != nil {
		release()
		return nil, err
	}
	defer frames.Unref()
	gpu, open := d.cuda, d.cuda.AV().Ref()
	return build(format, func(empty av.Frame) error {
		for index, plane := range planes {
			empty.SetPlane(index, plane.Address, plane.Stride)
		}
		err := empty.HoldMemory(planes[0].Address, 0, func() {
			gpu.AfterQueuedWork(func() {
				release()
				open.Unref()
			})
		})
		if err != nil {
			return err
		}
		return empty.SetHardwareFrames(frames)
	})
}

func (d *Device) describeOnGPU(format frame.Format, check func(*av.PixelDescriptor) error) (av.Buffer, error) {
	if _, err := d.onlyCUDA(); err != nil {
		return av.Buffer{}, err
	}
	layout, err := device.LayoutOf(format, 1)
	if err != nil {
		return av.Buffer{}, err
	}
	if err := check(layout.Pixel.Descriptor()); err != nil {
		return av.Buffer{}, fmt.Errorf("cannot wrap %v: %w", format, err)
	}
	return av.DescribeCUDAFrames(d.cuda.AV(), format.Width, format.Height, layout.Pixel)
}

// AwaitReleases returns once the memory of every wrapped frame that has no reference left has been
// released, also where an OpenCL device has read it in place. Close does that too, so a release function must call neither.
func (d *Device) AwaitReleases() {
	if d.gpu() != nil {
		d.gpu().AwaitReleases()
	}
}

// accessBytes is the size of the narrowest load with which a kernel reads a format.
func accessBytes(pixel *av.PixelDescriptor) int {
	first := pixel.Components[0]
	if pixel.RGB && (first.Step == 2 || first.Step == 4) {
		return first.Step
	}
	return (first.Depth + 7) / 8
}
