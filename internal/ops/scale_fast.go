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

// fastAxes place samples where libswscale's fast_bilinear does on x86, which is up to a pixel or two from where they
// belong. With only two taps, that decides which details survive.
func fastAxes(across, down kernel.Axis, in, out frame.Format) (kernel.Axis, kernel.Axis) {
	const (
		unit  = 1 << 16 // its steps are in fixed point
		nudge = 20
	)
	if in.Pixel.Depth() == 8 && out.Width >= in.Width && in.Width%16 == 0 && out.Width%32 == 0 {
		across.Start, across.Step = 0, float64(across.Inputs)/float64(across.Outputs)
	} else {
		across.Step = float64(float64(max((across.Inputs-2)*unit/(across.Outputs-2)-nudge, 1)) / unit)
		across.Start = (across.Step - 1) / 2
	}
	down.Step = float64(down.Inputs) / float64(down.Outputs)
	down.Start = (down.Step - 1) / 2
	return across, down
}
