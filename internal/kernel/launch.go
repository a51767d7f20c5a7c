package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"slices"

	"github.com/gofilter/gofilter/internal/ptx"
)

// Launch is one call of a kernel on an accelerator.
type Launch = ptx.Launch

// DeviceJob is a Job that can also run on device memory. There, strides are positive.
type DeviceJob interface {
	Job
	// Launches returns the kernel calls that do the whole job, to be queued in order.
	Launches() []Launch
}

// threadBlock is one warp wide, which the kernels that sum over a warp rely on. `gofilter bench --sweep`
// times other shapes for the rest.
var threadBlock = image.Pt(32, 4)

// PortableLaunches returns the job's launches for a device that may run no more than 256 threads in a block, as most of AMD's and
// Intel's do. Only the blur of a line of over 8,192 samples still takes more.
func PortableLaunches(job DeviceJob) []Launch {
	if blur, isBlur := job.(Smooth); isBlur {
		return blur.launches(portableThreads)
	}
	return job.Launches()
}

const portableThreads = 256

var oneBlock = image.Pt(1, 1)

// launchList collects the calls of one job, which share a module and a first argument.
type launchList struct {
	module   string
	args     ptx.Argument
	launches []Launch
}

func newLaunchList[Args any](module string, args Args) launchList {
	return launchList{module: module, args: ptx.Arg(args)}
}

// add covers a region with one thread for each tile.
func (l *launchList) add(entry string, region image.Rectangle, tile image.Point, more ...ptx.Argument) {
	if region.Empty() {
		return
	}
	l.launches = append(l.launches, Launch{
		PTX: l.module, Entry: entry, Block: threadBlock,
		Grid:      countOf(countOf(region.Size(), tile), threadBlock),
		Arguments: slices.Concat([]ptx.Argument{l.args, regionArg(region)}, more),
	})
}

// addMargins runs a scalar kernel on what lies in outer but not in inner.
func (l *launchList) addMargins(entry string, outer, inner image.Rectangle) {
	if inner.Empty() {
		l.add(entry, outer, oneBlock)
		return
	}
	l.add(entry, image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y), oneBlock)
	l.add(entry, image.Rect(outer.Min.X, inner.Min.Y, inner.Min.X, inner.Max.Y), oneBlock)
	l.add(entry, image.Rect(inner.Max.X, inner.Min.Y, outer.Max.X, inner.Max.Y), oneBlock)
	l.add(entry, image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y), oneBlock)
}

func regionOf(r image.Rectangle) C.Region {
	return C.Region{left: C.int32_t(r.Min.X), top: C.int32_t(r.Min.Y), right: C.int32_t(r.Max.X), bottom: C.int32_t(r.Max.Y)}
}

func regionArg(r image.Rectangle) ptx.Argument { return ptx.Arg(regionOf(r)) }

// countOf returns how many parts it takes to cover a size.
func countOf(size, part image.Point) image.Point {
	return image.Pt((size.X+part.X-1)/part.X, (size.Y+part.Y-1)/part.Y)
}

// wholeTiles shrinks a region that has no negative coordinate to the tiles that lie wholly in it.
func wholeTiles(region image.Rectangle, tile image.Point) image.Rectangle {
	first := countOf(region.Min, tile)
	return image.Rectangle{
		Min: image.Pt(first.X*tile.X, first.Y*tile.Y),
		Max: region.Max.Sub(image.Pt(region.Max.X%tile.X, region.Max.Y%tile.Y)),
	}.Intersect(region)
}

func (m Image) blocks() image.Rectangle { return image.Rect(0, 0, m.ChromaWidth(), m.ChromaHeight()) }

// wholeBlocks leaves out the blocks that an odd size cuts short.
func (m Image) wholeBlocks() image.Rectangle {
	return image.Rect(0, 0, m.Width>>m.ChromaShiftX, m.Height>>m.ChromaShiftY)
}

// vectorBytes is the widest access of a thread, which must be aligned to its size.
const vectorBytes = 16

func (p Plane) alignedTo(size int) bool { return (int(p.Address)|p.Stride)%size == 0 }

func (m Image) alignedTo(size int) bool {
	return m.Y.alignedTo(size) && m.U.alignedTo(size) &&
		(m.Interleaved || m.V.alignedTo(size)) && (!m.Alpha || m.A.alignedTo(size))
}

// sampleSuffix ends the name of a vectorised kernel for the layout's samples.
func (l Layout) sampleSuffix() string {
	if l.SampleBytes() == 1 {
		return "_8"
	}
	return "_16"
}

var rowTile = image.Pt(C.TILE_BLOCKS, 1)
