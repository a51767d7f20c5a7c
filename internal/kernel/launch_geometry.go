package kernel

// #include "launch_args.h"
import "C"

import (
	"image"
	"strconv"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

func (r Raster) pixels() image.Rectangle { return image.Rect(0, 0, r.Width, r.Height) }

// Launches implements DeviceJob. Its regions count samples.
func (j Scale) Launches() []cuda.Launch {
	list := launchList{ptx: ScalePTX, args: cuda.Bytes(j.args())}
	intermediate := image.Rect(0, 0, j.Src.Width*j.Components, j.Dst.Height)
	var wide image.Rectangle
	if j.Src.alignedTo(vectorBytes) {
		tile := image.Pt(C.SCALE_TILE_SAMPLES, 1)
		wide = wholeTiles(intermediate, tile)
		list.add("weigh_rows"+j.Layout.sampleSuffix(), wide, tile)
	}
	list.addMargins("weigh_rows_narrow", intermediate, wide)
	list.add("weigh_columns_"+strconv.Itoa(j.Components), image.Rect(0, 0, j.Dst.Width*j.Components, j.Dst.Height),
		image.Pt(1, C.SCALE_TILE_ROWS))
	return list.launches
}

// Launches implements DeviceJob. Its regions count pixels of Dst.
func (j Place) Launches() []cuda.Launch {
	list := launchList{ptx: PlacePTX, args: cuda.Bytes(j.args())}
	var wide image.Rectangle
	if j.Src.alignedTo(j.PixelBytes) && j.Dst.alignedTo(vectorBytes) {
		tile := image.Pt(vectorBytes/j.PixelBytes, 1)
		wide = wholeTiles(j.Dst.pixels(), tile)
		list.add("place_"+strconv.Itoa(j.PixelBytes), wide, tile)
	}
	list.addMargins("place_narrow", j.Dst.pixels(), wide)
	return list.launches
}

// Launches implements DeviceJob. Its regions count columns of Dst across and columns of Src down, which
// keeps the tiles aligned in both planes whatever is mirrored.
func (j Transpose) Launches() []cuda.Launch {
	list := launchList{ptx: PlacePTX, args: cuda.Bytes(j.args())}
	var wide image.Rectangle
	if j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) {
		tile := image.Pt(C.TRANSPOSE_TILE_PIXELS, C.TRANSPOSE_TILE_PIXELS)
		wide = wholeTiles(j.Dst.pixels(), tile)
		list.add("transpose_"+strconv.Itoa(j.PixelBytes), wide, tile)
	}
	list.addMargins("transpose_narrow", j.Dst.pixels(), wide)
	return list.launches
}

// Launches implements DeviceJob.
func (j Recolour) Launches() []cuda.Launch {
	list := launchList{ptx: RecolourPTX, args: cuda.Bytes(j.args())}
	var wide image.Rectangle
	if j.Src.ChromaShiftX == 1 && j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) {
		wide = wholeTiles(j.Src.wholeBlocks(), rowTile)
		list.add("recolour"+j.Src.sampleSuffix()+"_to"+j.Dst.sampleSuffix(), wide, rowTile)
	}
	list.addMargins("recolour_narrow", j.Dst.blocks(), wide)
	return list.launches
}
