package kernel

// #include "jobs.h"
import "C"

import (
	"image"

	"github.com/gofilter/gofilter/internal/ptx"
)

// MaskLayer is a flat colour with a mask, which has a byte for each sample of its area: 0 for none of the colour, and
// 255 for nothing else. The left and right edges, Offset and Stride are multiples of 16, unless the plane ends sooner.
type MaskLayer struct {
	Area           image.Rectangle
	Offset, Stride int
	// Colors has the value for even samples and that for odd ones.
	Colors [2]int
}

// AppendTo adds the layer to a table for BlendMasks.
func (l MaskLayer) AppendTo(table []byte) []byte {
	return append(table, ptx.Arg(C.MaskLayer{
		area: regionOf(l.Area), offset: C.uint32_t(l.Offset), stride: C.uint32_t(l.Stride), colors: C.uint32_t(l.Colors[0] | l.Colors[1]<<16),
	}).Bytes...)
}

// BlendMasks lays some layers on a plane, one after another. The width of Dst counts samples. On the host Dst may be Src.
type BlendMasks struct {
	Src Plane
	Dst Raster
	// Layout gives the depth and the alignment of samples.
	Layout Layout
	// Masks is where the layers' offsets count from, and Layers is their table. Both are multiples of 16.
	Masks, Layers uintptr
	Count         int
	// Bounds holds the areas of all layers.
	Bounds image.Rectangle
}

// Units counts rows.
func (j BlendMasks) Units() int { return j.Dst.Height }

// Run implements Job.
func (j BlendMasks) Run(tier Tier, from, to int) { run(tier, C.JOB_blend_masks, j.args(), from, to) }

func (j BlendMasks) args() C.BlendMasksArgs {
	return C.BlendMasksArgs{
		src: j.Src.args(), dst: j.Dst.args(), layout: j.Layout.args(),
		masks: C.uint64_t(j.Masks), layers: C.uint64_t(j.Layers), bounds: regionOf(j.Bounds), count: C.int32_t(j.Count),
	}
}

// Launches implements DeviceJob.
func (j BlendMasks) Launches() []Launch {
	list := newLaunchList(MaskPTX, j.args())
	list.add("blend_masks"+j.Layout.sampleSuffix(), j.Dst.pixels(), image.Pt(vectorBytes/j.Layout.SampleBytes(), 1))
	return list.launches
}

// ScaleMask multiplies the bytes of a mask by a gain of less than 8, up to 255.
type ScaleMask struct {
	Src  Plane
	Dst  Raster
	Gain float64
}

// Units counts rows.
func (j ScaleMask) Units() int { return j.Dst.Height }

// Run implements Job.
func (j ScaleMask) Run(tier Tier, from, to int) {
	gain := C.int32_t(float64(j.Gain*(1<<C.MASK_GAIN_BITS)) + 0.5)
	run(tier, C.JOB_reduce_mask, C.ReduceMaskArgs{src: j.Src.args(), dst: j.Dst.args(), gain: gain}, from, to)
}

// ChromaMask makes the mask of a layout's chroma from that of its luma, which has whole blocks. The width of Dst
// counts blocks, so its rows are twice as long if chroma is interleaved.
type ChromaMask struct {
	Src    Plane
	Dst    Raster
	Layout Layout
}

// Units counts rows of Dst.
func (j ChromaMask) Units() int { return j.Dst.Height }

// Run implements Job.
func (j ChromaMask) Run(tier Tier, from, to int) {
	run(tier, C.JOB_reduce_mask, C.ReduceMaskArgs{
		src: j.Src.args(), dst: j.Dst.args(), gain: 1 << C.MASK_GAIN_BITS,
		shift_x: C.int32_t(j.Layout.ChromaShiftX), shift_y: C.int32_t(j.Layout.ChromaShiftY), doubled: flag(j.Layout.Interleaved),
	}, from, to)
}
