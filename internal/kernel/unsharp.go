package kernel

// #include "jobs.h"
import "C"

import (
	"image"

	"github.com/gofilter/gofilter/internal/ptx"
)

// Sharpening moves each sample away from a binomial mean of those around it.
type Sharpening struct {
	// Radius is from 1 to 11 each way, and at most 12 together.
	Radius image.Point
	// Amount multiplies the distance from the mean, and is from -2 to 5.
	Amount float64
}

// Unsharp sharpens one plane of up to 10 bits.
type Unsharp struct {
	Src Raster
	Dst Plane
	// Components is the number of samples in a pixel: 1 or 2.
	Components int
	// Layout gives the depth and alignment of the samples.
	Layout Layout
	Sharpening
}

// Units counts rows.
func (j Unsharp) Units() int { return j.Src.Height }

// Run implements Job.
func (j Unsharp) Run(tier Tier, from, to int) { run(tier, C.JOB_unsharp, j.args(), from, to) }

func binomial(radius int) C.Binomial {
	row := C.Binomial{radius: C.int32_t(radius)}
	for tap, weight := 0, 1; tap <= 2*radius; tap++ {
		row.weights[tap], weight = C.uint32_t(weight), weight*(2*radius-tap)/(tap+1)
	}
	return row
}

func (j Unsharp) args() C.UnsharpArgs {
	return C.UnsharpArgs{
		src: Raster{j.Src.Plane, j.Src.Width * j.Components, j.Src.Height}.args(), dst: j.Dst.args(),
		layout: j.Layout.args(), components: C.int32_t(j.Components),
		amount: C.int32_t(float32(j.Amount) * (1 << C.AMOUNT_BITS)), across: binomial(j.Radius.X), down: binomial(j.Radius.Y),
	}
}

// Launches implements DeviceJob.
func (j Unsharp) Launches() []Launch {
	args := j.args()
	tile := image.Pt(C.UNSHARP_WARP_SAMPLES-2*int(C.unsharp_margin(args.across.radius, args.components)), C.UNSHARP_WARPS)
	return []Launch{{
		PTX: UnsharpPTX, Entry: "unsharp" + j.Layout.sampleSuffix(), Block: image.Pt(threadBlock.X, C.UNSHARP_WARPS),
		Grid: countOf(image.Pt(int(args.src.width), j.Src.Height), tile), Arguments: []ptx.Argument{ptx.Arg(args)},
	}}
}
