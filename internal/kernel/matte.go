package kernel

// #include "jobs.h"
import "C"
import "image"

// MaxMatteRadius is how far Erode and Blur can reach.
const MaxMatteRadius = C.MAX_PASS_RADIUS

// Direction is that of a pass over a plane.
type Direction bool

// The directions.
const (
	Across Direction = false
	Down   Direction = true
)

// MattePass is what a Matte does to each sample. Beyond its edges a plane repeats its outermost samples.
type MattePass struct {
	operation           C.int32_t
	radius              int
	direction           Direction
	scale, offset, step float32
}

// Erode takes the least sample within a radius.
func Erode(radius int, direction Direction) MattePass {
	return MattePass{operation: C.MATTE_ERODE, radius: radius, direction: direction, scale: 1}
}

// Blur takes the mean within a radius, with weights that fall evenly from the centre.
func Blur(radius int, direction Direction) MattePass {
	return MattePass{operation: C.MATTE_BLUR, radius: radius, direction: direction, scale: 1 / float32((radius+1)*(radius+1))}
}

// Paint gives offset + scale * sample, plus one step if the sample is above 0 and another if it is the largest.
func Paint(offset, scale, step float32) MattePass {
	return MattePass{operation: C.MATTE_BLUR, direction: Down, scale: scale, offset: offset, step: step}
}

// Matte reworks a plane of low-aligned samples into another.
type Matte struct {
	Src, Dst             Plane
	Width, Height, Depth int
	Pass                 MattePass
}

// Units counts rows.
func (j Matte) Units() int { return j.Height }

// Run implements Job.
func (j Matte) Run(tier Tier, from, to int) { run(tier, C.JOB_matte, j.args(), from, to) }

func (j Matte) args() C.MatteArgs {
	pass := j.Pass
	return C.MatteArgs{
		pass: C.LinePass{
			src: j.Src.args(), dst: j.Dst.args(), width: C.int32_t(j.Width), height: C.int32_t(j.Height), depth: C.int32_t(j.Depth),
			radius: C.int32_t(pass.radius), vertical: flag(pass.direction == Down),
		},
		operation: pass.operation, scale: C.float(pass.scale), offset: C.float(pass.offset), step: C.float(pass.step),
	}
}

// Launches implements DeviceJob.
func (j Matte) Launches() []Launch {
	list := newLaunchList(ScreenPTX, j.args())
	list.add("matte", image.Rect(0, 0, j.Width, j.Height), oneBlock)
	return list.launches
}
