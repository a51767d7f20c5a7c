package kernel

// #include "jobs.h"
import "C"

import "image"

// Colors is the planes of one size in a picture with alpha: luma, U and V, or four-byte RGB.
type Colors struct {
	Planes        []Plane
	Width, Height int
	// Layout gives the depth, and the chroma shifts from the picture's alpha to these planes.
	Layout Layout
	// Packed pixels have their alpha in the last byte, or with AlphaFirst in the first.
	Packed, AlphaFirst bool
}

func (c Colors) count() int {
	if c.Packed {
		return C.PACKED_COLORS
	}
	return len(c.Planes)
}

func (c Colors) weightedStride() int {
	const alignmentBits = 7
	return shiftRoundingUp(2*c.Width, alignmentBits) << alignmentBits
}

func (c Colors) weightedBytes() int { return c.weightedStride() * c.Height * (c.count() + 1) }

// Reweigh corrects the colours that a Scale has made of a picture with alpha, so that each pixel counts only as much
// as it shows. Where all that a sample is made of is opaque, or all is transparent, the sample stays.
type Reweigh struct {
	// Dst has been scaled from Src, with filters that reach no further than those of Scale.
	Src, Dst Colors
	// Alpha is that of a planar Src.
	Alpha Raster
	// Scale has one component, and needs no planes.
	Scale Scale
	// InPlace says that Src and Dst have one size, and that the jobs of Around may write over what they read.
	InPlace bool
	// Scratch is ScratchBytes of the job's memory, aligned to 16 bytes.
	Scratch uintptr
}

// ScratchBytes is the memory for the weighted colours, before and after they are scaled.
func (j Reweigh) ScratchBytes() int { return j.resultOffset() + j.Dst.weightedBytes() }

func (j Reweigh) resultOffset() int {
	if j.InPlace {
		return 0
	}
	return j.Src.weightedBytes()
}

// Jobs returns those to run, one after another.
func (j Reweigh) Jobs() []DeviceJob {
	return j.Around(func(dst, src Raster, layout Layout) []DeviceJob {
		scale := j.Scale
		scale.Src, scale.Dst, scale.Components, scale.Layout = src, dst, 1, layout
		return []DeviceJob{scale}
	})
}

// Around is Jobs for any other means than those of Scale. It calls average for each plane of weights or weighted colours.
func (j Reweigh) Around(average func(dst, src Raster, layout Layout) []DeviceJob) []DeviceJob {
	before := weighing{C.JOB_weigh, "weigh", j.Src, j.Alpha, j.Scratch}
	after := weighing{C.JOB_unweigh, "unweigh", j.Dst, Raster{}, j.Scratch + uintptr(j.resultOffset())}
	jobs := []DeviceJob{before}
	for index := range j.Src.count() + 1 {
		jobs = append(jobs, average(after.weighted(index), before.weighted(index), Layout{Depth: C.WEIGHTED_DEPTH})...)
	}
	return append(jobs, after)
}

// weighing is the pass from colours to weighted ones, or the one back.
type weighing struct {
	job    C.int
	kernel string
	Colors
	alpha   Raster
	scratch uintptr
}

// weighted returns the plane of the weights, or from 1 on that of a colour.
func (j weighing) weighted(index int) Raster {
	stride := j.weightedStride()
	return Raster{Plane{j.scratch + uintptr(index*stride*j.Height), stride}, j.Width, j.Height}
}

// Units counts rows of colours.
func (j weighing) Units() int { return j.Height }

// Run implements Job.
func (j weighing) Run(tier Tier, from, to int) { run(tier, j.job, j.args(), from, to) }

func (j weighing) args() C.WeighArgs {
	args := C.WeighArgs{
		alpha: j.alpha.args(), weighted: j.weighted(0).Plane.args(), layout: j.Layout.args(),
		width: C.int32_t(j.Width), height: C.int32_t(j.Height), count: C.int32_t(j.count()),
		alpha_shift: 24, alpha_gain: C.OPAQUE_WEIGHT / C.float(4*maxSample(j.Layout.Depth)),
	}
	if j.AlphaFirst {
		args.alpha_shift, args.color_shift = 0, 8
	}
	for i, plane := range j.Planes {
		args.colors[i] = plane.args()
	}
	return args
}

// Launches implements DeviceJob.
func (j weighing) Launches() []Launch {
	list := newLaunchList(WeighPTX, j.args())
	all := image.Rect(0, 0, j.Width, j.Height)
	tiled, suffix := all, j.Layout.sampleSuffix()
	if j.Packed {
		suffix = "_packed"
	} else if j.alpha.Width > 0 {
		tiled.Max.X = j.alpha.Width >> j.Layout.ChromaShiftX
	}
	tiled = wholeTiles(tiled, rowTile)
	if !j.alpha.alignedTo(vectorBytes) || !j.Planes[0].alignedTo(vectorBytes) || !j.Planes[len(j.Planes)-1].alignedTo(vectorBytes) {
		tiled = image.Rectangle{}
	}
	list.add(j.kernel+suffix, tiled, rowTile)
	list.addMargins(j.kernel+"_scalar", all, tiled)
	return list.launches
}
