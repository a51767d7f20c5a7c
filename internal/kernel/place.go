package kernel

// #include "jobs.h"
import "C"
import (
	"image"
	"strconv"
)

// Mirror says which ways the result of a job is turned over.
type Mirror struct{ X, Y bool }

// Place copies one plane into another, with its corner at (X, Y), and fills the rest. Src must fit.
// To crop, pass a part of a plane as Src.
type Place struct {
	Src, Dst Raster
	// PixelBytes is 1, 2 or 4.
	PixelBytes int
	Mirror     Mirror
	X, Y       int
	// Fill is the bytes of a pixel, read little-endian.
	Fill uint32
	// Streams has the CPU copy past its caches, which is faster for a result that would not stay in them.
	Streams bool
}

// Units counts rows of Dst.
func (j Place) Units() int { return j.Dst.Height }

// Run implements Job.
func (j Place) Run(tier Tier, from, to int) { run(tier, C.JOB_place, j.args(), from, to) }

func (j Place) args() C.PlaceArgs {
	return C.PlaceArgs{
		src: j.Src.args(), dst: j.Dst.args(), pixel_bytes: C.int32_t(j.PixelBytes),
		mirror_x: flag(j.Mirror.X), mirror_y: flag(j.Mirror.Y),
		x: C.int32_t(j.X), y: C.int32_t(j.Y), fill: C.uint32_t(j.Fill), streams: flag(j.Streams),
	}
}

// Transpose makes the columns of one plane the rows of another, and then mirrors those.
type Transpose struct {
	Src, Dst Raster
	// PixelBytes is 1, 2 or 4.
	PixelBytes int
	Mirror     Mirror
}

// Units counts strips of Src's columns.
func (j Transpose) Units() int {
	return (j.Src.Width*j.PixelBytes + C.TRANSPOSE_STRIP_BYTES - 1) / C.TRANSPOSE_STRIP_BYTES
}

// Run implements Job.
func (j Transpose) Run(tier Tier, from, to int) { run(tier, C.JOB_transpose, j.args(), from, to) }

func (j Transpose) args() C.PlaceArgs {
	return Place{Src: j.Src, Dst: j.Dst, PixelBytes: j.PixelBytes, Mirror: j.Mirror}.args()
}

func (r Raster) pixels() image.Rectangle { return image.Rect(0, 0, r.Width, r.Height) }

// Launches implements DeviceJob. Its regions count pixels of Dst.
func (j Place) Launches() []Launch {
	list := newLaunchList(PlacePTX, j.args())
	var tiled image.Rectangle
	if j.Src.alignedTo(j.PixelBytes) && j.Dst.alignedTo(j.PixelBytes) && j.Dst.Stride%vectorBytes == 0 {
		// Dst may be a part of a plane, which begins within a tile.
		tile, within := image.Pt(vectorBytes/j.PixelBytes, 1), image.Pt(int(j.Dst.Address%vectorBytes)/j.PixelBytes, 0)
		tiled = wholeTiles(j.Dst.pixels().Add(within), tile).Sub(within)
		list.add("place_"+strconv.Itoa(j.PixelBytes), tiled, tile)
	}
	list.addMargins("place_scalar", j.Dst.pixels(), tiled)
	return list.launches
}

// Launches implements DeviceJob. Its regions count columns of Dst across and columns of Src down, which
// keeps the tiles aligned in both planes whatever is mirrored.
func (j Transpose) Launches() []Launch {
	list := newLaunchList(PlacePTX, j.args())
	var tiled image.Rectangle
	if j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) {
		tile := image.Pt(C.TRANSPOSE_TILE_PIXELS, C.TRANSPOSE_TILE_PIXELS)
		tiled = wholeTiles(j.Dst.pixels(), tile)
		list.add("transpose_"+strconv.Itoa(j.PixelBytes), tiled, tile)
	}
	list.addMargins("transpose_scalar", j.Dst.pixels(), tiled)
	return list.launches
}
