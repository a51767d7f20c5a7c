package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"slices"
	"sync"
	"unsafe"

	"github.com/gofilter/gofilter/internal/ptx"
)

// Raster is one plane with its size in pixels.
type Raster struct {
	Plane
	Width, Height int
}

func (r Raster) args() C.Raster {
	return C.Raster{plane: r.Plane.args(), width: C.int32_t(r.Width), height: C.int32_t(r.Height)}
}

// MaxWeighedDepth is the most bits that pictures may have for Scale and Point.
const MaxWeighedDepth = 12

// Scale resamples one plane, down its columns and then across its rows.
type Scale struct {
	Src, Dst Raster
	// Components is the number of samples in a pixel: 1, 2 or 4.
	Components int
	// Layout gives the depth and alignment of the samples.
	Layout       Layout
	Across, Down Filter
	// Corner is the output of each filter that Dst begins with. Dst may end before they do.
	Corner image.Point
}

// Units counts rows of Dst.
func (j Scale) Units() int { return j.Dst.Height }

// A row may be too long for the stack.
var scaleScratch = sync.Pool{New: func() any { return new([]byte) }}

// Run implements Job.
func (j Scale) Run(tier Tier, from, to int) {
	const cacheLineBits = 6
	scratch, _ := scaleScratch.Get().(*[]byte)
	defer scaleScratch.Put(scratch)
	// A row has the intermediate, and two halvings of that with their results.
	values := 3*j.Components*(j.Src.Width+j.Dst.Width) + C.SCALE_OVERREAD
	stride := shiftRoundingUp(2*values, cacheLineBits) << cacheLineBits
	*scratch = slices.Grow((*scratch)[:0], C.SCALE_BATCH_ROWS*stride)
	args := j.args()
	args.scratch = Plane{uintptr(unsafe.Pointer(unsafe.SliceData(*scratch))), stride}.args()
	run(tier, C.JOB_scale, args, from, to)
}

func (j Scale) args() C.ScaleArgs {
	return C.ScaleArgs{
		src: j.Src.args(), dst: j.Dst.args(), across: j.Across.argsFrom(j.Corner.X), down: j.Down.argsFrom(j.Corner.Y),
		layout: j.Layout.args(), components: C.int32_t(j.Components),
	}
}

// Launches implements DeviceJob.
func (j Scale) Launches() []Launch {
	args := j.args()
	width, taps := j.tile()
	args.tile_width, args.tile_taps = C.int32_t(width), C.int32_t(taps)
	return []Launch{{
		PTX: ScalePTX, Entry: "scale" + j.Layout.sampleSuffix(), Block: scaleBlock, Arguments: []ptx.Argument{ptx.Arg(args)},
		Grid: countOf(image.Pt(j.Dst.Width, j.Dst.Height), image.Pt(width, C.SCALE_TILE_ROWS)),
	}}
}

var scaleBlock = image.Pt(32, C.SCALE_TILE_ROWS)

// tile returns the outputs and the taps whose inputs fit a CUDA block's rows, wherever in a run they begin.
func (j Scale) tile() (width, taps int) {
	room := (scaleBlock.X - 1) * C.SCALE_TILE_SAMPLES / j.Components
	taps = min(j.Across.taps, room/2/C.TAP_GROUP*C.TAP_GROUP)
	width = min(j.Across.outputsWithin(room-taps), scaleBlock.X*C.SCALE_TILE_SAMPLES/j.Components)
	if taps < j.Across.taps { // each thread keeps its sums from round to round
		width = min(width, scaleBlock.X*scaleBlock.Y/j.Components)
	}
	if perWarp := scaleBlock.X / j.Components; width > perWarp {
		width -= width % perWarp
	}
	return width, taps
}
