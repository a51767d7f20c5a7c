package hwctx

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// WrapTexture returns a frame that stands for a CUtexObject of the device's context, which colorconv
// can read. The texture is point-sampled, has unnormalised coordinates and is read as integers. Its
// texels are four 8-bit channels for the 32-bit orders, or one channel for x2rgb10 and rgb565.
//
// release is called exactly once, on any goroutine: when the frame's last reference has gone and no
// kernel reads the texture any more, or before an error is returned.
func (d *Device) WrapTexture(format frame.Format, texture uintptr, release func()) (*frame.Frame, error) {
	format.Memory = frame.CUDATexture
	frames, err := d.describeOnGPU(format)
	if err != nil {
		release()
		return nil, err
	}
	defer frames.Unref()
	context, device := d.gpu.context, d.gpu.av.Ref()
	return build(format, func(empty av.Frame) error {
		empty.SetPlane(0, texture, 0)
		err := empty.HoldMemory(texture, 0, func() {
			_ = context.Wait() // a context that has failed reads nothing more
			release()
			device.Unref()
		})
		if err != nil {
			return err
		}
		return empty.SetHardwareFrames(frames)
	})
}

func (d *Device) describeOnGPU(format frame.Format) (av.Buffer, error) {
	if d.gpu == nil {
		return av.Buffer{}, errNoGPU
	}
	placed, err := layoutOf(format, gpuAlignment)
	if err != nil {
		return av.Buffer{}, err
	}
	return av.DescribeCUDAFrames(d.gpu.av, format.Width, format.Height, placed.pixel)
}
