package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
)

// Box copies one plane and draws a box on it. On the CPU, Src may also be Dst.
type Box struct {
	Src Plane
	Dst Raster
	// Layout describes the plane: its shifts are 0 for luma, and only chroma may be Interleaved.
	Layout Layout
	// The box is what lies in Outer but not in Inner, in pixels of the picture. Inner lies in Outer, or is zero.
	Outer, Inner image.Rectangle
	// Color has a sample for each component. As in FFmpeg, a pixel of the plane is mixed with it by Opacity once for
	// each pixel of the box that it spans.
	Color   [2]int
	Opacity float64
	// Invert turns the samples over instead.
	Invert bool
}

// Units counts rows.
func (j Box) Units() int { return j.Dst.Height }

// Run implements Job.
func (j Box) Run(tier Tier, from, to int) { run(tier, C.JOB_box, j.args(), from, to) }

func (j Box) args() C.BoxArgs {
	const unit = 1 << C.BOX_TINT_BITS
	args := C.BoxArgs{src: j.Src.args(), dst: j.Dst.args(), layout: j.Layout.args(), outer: regionOf(j.Outer), inner: regionOf(j.Inner)}
	even, odd, copies := j.Color[0], j.Color[flag(j.Layout.Interleaved)], 1
	if j.Layout.Depth == 8 {
		copies = 0x10001
	}
	kept := 1.0
	for i := range args.tints {
		kept *= 1 - j.Opacity
		gain := int(math.Round(kept * unit))
		share := unit - gain
		if j.Invert {
			gain, share, even, odd = -unit, unit, maxSample(j.Layout.Depth), maxSample(j.Layout.Depth)
		}
		offset := func(sample int) C.uint32_t { return C.uint32_t((sample*share + unit/2) * copies) }
		args.tints[i] = C.BoxTint{gain: C.int32_t(gain), even: offset(even), odd: offset(odd)}
	}
	return args
}

// Launches implements DeviceJob.
func (j Box) Launches() []Launch {
	list := newLaunchList(BoxPTX, j.args())
	list.add("box"+j.Layout.sampleSuffix(), j.Dst.pixels(), image.Pt(vectorBytes/j.Layout.SampleBytes()>>flag(j.Layout.Interleaved), 1))
	return list.launches
}
