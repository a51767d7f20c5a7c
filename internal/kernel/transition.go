package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
)

// Splice is a picture that shows one plane inside a window and another elsewhere. Each plane is read at a distance
// from the sample that it gives, and must have a sample there.
type Splice struct {
	Window        image.Rectangle
	First, Second image.Point
}

// Mix makes a sample of two others, a and b: Weights[0]*a + Weights[1]*b + Offset + (a-b)*curve(|a-b|).
type Mix struct {
	Weights [2]float32
	Offset  float32
	// Curve has the coefficients of a polynomial, from the first power on.
	Curve [3]float32
}

// Transition makes one plane of a fade, a wipe or a slide, as a mix of two splices of the same planes. If those are
// alike it copies the samples. All planes have the size of Dst, whose width counts samples.
//
// On the host Dst may be First, if that is read at no distance.
type Transition struct {
	First, Second Plane
	Dst           Raster
	// Layout gives the depth and the alignment of samples.
	Layout  Layout
	Splices [2]Splice
	Mix     Mix
}

// Units counts rows.
func (j Transition) Units() int { return j.Dst.Height }

// Run implements Job.
func (j Transition) Run(tier Tier, from, to int) { run(tier, C.JOB_transition, j.args(), from, to) }

func (j Transition) kind() C.int32_t {
	const rounding = 1e-6
	switch mix := j.Mix; {
	case j.Splices[0] == j.Splices[1]:
		return C.MIX_NONE
	case mix.Curve != [3]float32{}:
		return C.MIX_CURVED
	case j.Layout.Depth == 8 && mix.Offset == 0 && math.Abs(float64(mix.Weights[0]+mix.Weights[1]-1)) < rounding:
		return C.MIX_BYTES
	default:
		return C.MIX_LINEAR
	}
}

func (j Transition) args() C.TransitionArgs {
	mix := j.Mix
	return C.TransitionArgs{
		first: j.First.args(), second: j.Second.args(), dst: j.Dst.args(), layout: j.Layout.args(),
		splices: [2]C.Splice{j.Splices[0].args(), j.Splices[1].args()},
		kind:    j.kind(), share: C.int32_t(math.Round(float64(mix.Weights[1]) * math.MaxUint8)),
		weights: [2]C.float{C.float(mix.Weights[0]), C.float(mix.Weights[1])}, offset: C.float(mix.Offset),
		curve: [3]C.float{C.float(mix.Curve[0]), C.float(mix.Curve[1]), C.float(mix.Curve[2])},
	}
}

func (s Splice) args() C.Splice {
	return C.Splice{
		window:  regionOf(s.Window),
		first_x: C.int32_t(s.First.X), first_y: C.int32_t(s.First.Y), second_x: C.int32_t(s.Second.X), second_y: C.int32_t(s.Second.Y),
	}
}

// Launches implements DeviceJob.
func (j Transition) Launches() []Launch {
	list := newLaunchList(TransitionPTX, j.args())
	list.add("transition"+j.Layout.sampleSuffix(), j.Dst.pixels(), image.Pt(vectorBytes/j.Layout.SampleBytes(), 1))
	return list.launches
}
