package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/gofilter/gofilter/internal/ptx"
)

// MaxBlurSide is the most samples, of all components, that a row or a column may have for Smooth.
const MaxBlurSide = C.MOST_BLUR_THREADS * C.BLUR_RUN

// Smoothing is a filter along lines. The zero one does nothing.
type Smoothing struct {
	passes, radius int
	// share is how far the recursive filter moves towards each sample.
	share float64
}

// BoxMean takes the mean of the samples up to radius away, so many times. The radius is at most half a line.
func BoxMean(radius, passes int) Smoothing {
	if radius == 0 || passes == 0 {
		return Smoothing{}
	}
	return Smoothing{passes: passes, radius: radius}
}

// Recursive is the filter of Alvarez and Mazorra. Each step's response falls off exponentially on both sides, and more
// steps come closer to a Gaussian.
func Recursive(sigma float64, steps int) Smoothing {
	share := 2 / (1 + math.Sqrt(1+2*sigma*sigma/float64(steps)))
	if fixedShare(share) > math.MaxInt16 {
		return Smoothing{}
	}
	return Smoothing{passes: steps, share: share}
}

func fixedShare(share float64) int { return int(math.Round(math.Ldexp(share, C.SHARE_BITS))) }

// box divides as FFmpeg does wherever a sum fits 16 bits. Beyond that, FFmpeg's reciprocal would change a flat picture.
func (s Smoothing) box(depth int) C.Box {
	length := 2*s.radius + 1
	box := C.Box{radius: C.int32_t(s.radius), gain: 1 / C.float(length)}
	if length*maxSample(depth) <= math.MaxUint16 {
		box.reciprocal = C.int32_t((1<<C.RECIPROCAL_BITS + s.radius) / length)
	}
	return box
}

func (s Smoothing) recursion() C.Recursion {
	recursion, left := C.Recursion{share: C.int16_t(fixedShare(s.share))}, 1.0
	for i := 0; s.share > 0 && i < len(recursion.left); i++ {
		left *= 1 - s.share
		recursion.left[i] = C.int16_t(fixedShare(left))
	}
	return recursion
}

// Smooth filters each row of a plane, or each column. Dst may be Src.
type Smooth struct {
	Src Raster
	Dst Plane
	// Components is the number of samples in a pixel: 1 or 2.
	Components int
	// Kept has a bit for each of two components, which is set if a Recursive filter is only to copy that one.
	Kept int
	// Layout gives the alignment of the samples and their depth, which is at most 14.
	Layout   Layout
	Vertical bool
	// Smoothing is not the zero one.
	Smoothing Smoothing
}

// Both returns the jobs that filter the rows and then the columns. There are none if both filters are zero.
func (j Smooth) Both(across, down Smoothing) (jobs []DeviceJob) {
	for i, smoothing := range []Smoothing{across, down} {
		if j.Vertical, j.Smoothing = i == 1, smoothing; smoothing.passes > 0 {
			jobs = append(jobs, j)
			j.Src.Plane = j.Dst
		}
	}
	return jobs
}

// Units counts strips of rows, or of columns.
func (j Smooth) Units() int {
	args := j.args()
	return (int(args.lines/args.components) + C.BLUR_STRIP - 1) / C.BLUR_STRIP
}

var blurScratch = sync.Pool{New: func() any { return new([]byte) }}

// Run implements Job.
func (j Smooth) Run(tier Tier, from, to int) {
	const widestVector = 64
	scratch, _ := blurScratch.Get().(*[]byte)
	defer blurScratch.Put(scratch)
	args := j.args()
	size := widestVector * (2*int(C.scratch_places(args.length, args.box.radius)) + 1)
	*scratch = slices.Grow((*scratch)[:0], size)[:size]
	args.scratch = C.uint64_t(uintptr(unsafe.Pointer(&(*scratch)[widestVector-1])) &^ (widestVector - 1))
	run(tier, C.JOB_blur, args, from, to)
}

func (j Smooth) args() C.BlurArgs {
	lines, length, components := j.Src.Height*j.Components, j.Src.Width, j.Components
	if j.Vertical {
		lines, length, components = j.Src.Width*j.Components, j.Src.Height, 1
	}
	return C.BlurArgs{
		src: j.Src.Plane.args(), dst: j.Dst.args(), layout: j.Layout.args(),
		lines: C.int32_t(lines), length: C.int32_t(length), vertical: flag(j.Vertical), components: C.int32_t(components),
		kept: C.int32_t(j.Kept), passes: C.int32_t(j.Smoothing.passes), box: j.Smoothing.box(j.Layout.Depth), recursion: j.Smoothing.recursion(),
	}
}

// Launches implements DeviceJob. Rows go in small blocks, so that there are many. Columns go in wide ones, so that
// more of each sector is used.
func (j Smooth) Launches() []Launch { return j.launches(C.MOST_BLUR_THREADS) }

func (j Smooth) launches(columnThreads int) []Launch {
	const rowThreads, mostColumns = 256, 32
	args := j.args()
	runs := (int(args.length) + C.BLUR_RUN - 1) / C.BLUR_RUN
	lines := max(rowThreads/runs/j.Components, 1) * j.Components
	if j.Vertical {
		lines = min(1<<(bits.Len(uint(max(columnThreads/runs, 1)))-1), mostColumns)
	}
	lines = min(lines, int(args.lines))
	return []Launch{{
		PTX: BlurPTX, Entry: "blur_lines", Block: image.Pt(runs, lines), Grid: image.Pt((int(args.lines)+lines-1)/lines, 1),
		Arguments: []ptx.Argument{ptx.Arg(args)},
	}}
}
