package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"unsafe"
)

// MaxStages is the most that one Point takes.
const MaxStages = C.MAX_STAGES

// Stage is the work of one point filter on each pixel. The functions in stages.go make one.
type Stage struct {
	Table []int32
	c     C.Stage
}

func newStage[Params any](kind C.int32_t, params Params, table []int32) Stage {
	stage := Stage{Table: table, c: C.Stage{kind: kind}}
	*(*Params)(unsafe.Pointer(&stage.c.params)) = params
	return stage
}

func (s Stage) through(trip RgbTrip) Stage {
	*(*RgbTrip)(unsafe.Pointer(&s.c.trip)) = trip
	return s
}

// WithTableAt gives the stage the address of a copy of its table in the job's memory.
func (s Stage) WithTableAt(address uintptr) Stage {
	s.c.table = C.uint64_t(address)
	return s
}

// Point puts each pixel of Src through a list of stages, and writes it in Dst's layout. Both have the same size
// and subsampling, and no more bits than the stages take. Dst has the depth that the last stage gives.
// On the CPU, they may be the same image.
type Point struct {
	Src, Dst Image
	// FromRGB, unless it is zero, says that Src.Y holds packed RGB. The first stage then gets what a Convert to
	// Src's layout would give. If that is 4:4:4 of 8 bits, it may have alpha, which is the pixels' fourth byte.
	FromRGB Weights
	Stages  []Stage
	// Top is the number of rows of chroma that lie above the images, if they are part of a picture.
	Top int
}

// Units counts rows of chroma.
func (j Point) Units() int { return j.Dst.ChromaHeight() }

// Run implements Job.
func (j Point) Run(tier Tier, from, to int) { run(tier, C.JOB_point, j.args(), from, to) }

// Launches implements DeviceJob.
func (j Point) Launches() []Launch {
	list := newLaunchList(PointPTX, j.args())
	var tiled image.Rectangle
	if j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) && j.FromRGB.c.pixel_bytes != 2 {
		tiled = wholeTiles(j.Src.wholeBlocks(), rowTile)
		list.add([...]string{"point_444", "point_subsampled"}[j.Src.ChromaShiftX], tiled, rowTile)
	}
	list.addMargins("point_scalar", j.Dst.blocks(), tiled)
	return list.launches
}

func (j Point) args() C.PointArgs {
	args := C.PointArgs{src: j.Src.args(), dst: j.Dst.args(), rgb: j.FromRGB.c, top: C.int32_t(j.Top), count: C.int32_t(len(j.Stages))}
	for i, stage := range j.Stages {
		args.stages[i] = stage.c
	}
	return args
}
