package ops

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/kernel"
)

// methodFor takes Bilinear in the place of FastBilinear for very narrow pictures, as libswscale does.
func methodFor(method kernel.Method, in, out frame.Format) kernel.Method {
	const narrowest = 8
	if method == kernel.FastBilinear && min(in.Width, out.Width) < narrowest {
		return kernel.Bilinear
	}
	return method
}

// fastAcross places the samples of a row where libswscale's fast_bilinear does on x86, which is up to a pixel or two
// from where they belong. With only two taps, that decides which details survive.
func fastAcross(axis kernel.Axis, in, out frame.Format) kernel.Axis {
	const (
		unit  = 1 << 16 // its steps are in fixed point
		nudge = 20
	)
	if in.Pixel.Depth() == 8 && !in.Pixel.IsRGB() && out.Width >= in.Width && in.Width%16 == 0 && out.Width%32 == 0 {
		axis.Start, axis.Step = 0, float64((axis.Inputs*unit+axis.Outputs/2)/axis.Outputs+nudge)/unit
	} else {
		axis.Step = float64(max((axis.Inputs-2)*unit/(axis.Outputs-2)-nudge, 1)) / unit
		axis.Start = (axis.Step - 1) / 2
	}
	return axis
}
