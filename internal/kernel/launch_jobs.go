package kernel

// #include "launch_args.h"
import "C"

import (
	"image"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

var rowTile = image.Pt(C.TILE_BLOCKS, 1)

// Launches implements DeviceJob.
func (j Key) Launches() []cuda.Launch {
	list := launchList{ptx: KeyPTX, args: cuda.Bytes(j.args())}
	var wide image.Rectangle
	if j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) && j.Dst.A.alignedTo(vectorBytes) {
		// The wide kernel stops at the bottom of its region within a tile.
		wide = wholeTiles(j.Src.wholeBlocks(), rowTile)
		list.add("key"+j.Src.sampleSuffix(), wide, image.Pt(C.TILE_BLOCKS, C.KEY_TILE_ROWS))
	}
	list.addMargins("key_narrow", j.Src.blocks(), wide)
	return list.launches
}

// Launches implements DeviceJob.
func (j Overlay) Launches() []cuda.Launch {
	return j.launches(launchList{ptx: OverlayPTX, args: cuda.Bytes(j.args())}, "overlay", rowTile)
}

// Launches implements DeviceJob.
func (j KeyOverlay) Launches() []cuda.Launch {
	list := launchList{ptx: KeyOverlayPTX, args: cuda.Bytes(j.args())}
	overlay := Overlay{Main: j.Main, Top: j.Top, Dst: j.Dst, X: j.X, Y: j.Y}
	return overlay.launches(list, "key_overlay", image.Pt(C.TILE_BLOCKS, C.KEY_OVERLAY_TILE_ROWS))
}

func (j Overlay) launches(list launchList, name string, tile image.Point) []cuda.Launch {
	var wide image.Rectangle
	if j.Main.ChromaShiftY == 1 && j.Main.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) &&
		j.Top.alignedTo(j.Top.SampleBytes()) {
		wide = wholeTiles(j.Main.wholeBlocks(), tile)
		corner := image.Pt(int(position(j.X, 1))>>1, int(position(j.Y, 1))>>1)
		entry := name + j.Main.sampleSuffix()
		if !j.Top.alignedTo(vectorBytes) || corner.X%tile.X != 0 {
			entry += "_unaligned"
		}
		covered := wholeTiles(j.Top.wholeBlocks().Add(corner).Intersect(wide), tile)
		list.add(entry, wide, tile, regionArg(covered))
		list.addMargins(name+"_narrow", j.Top.blocks().Add(corner).Intersect(wide), covered)
	}
	list.addMargins(name+"_narrow", j.Main.blocks(), wide)
	return list.launches
}

// Launches implements DeviceJob.
func (j Coverage) Launches() []cuda.Launch {
	list := launchList{ptx: OverlayPTX, args: cuda.Bytes(j.args())}
	list.add("coverage", image.Rect(0, 0, max(j.Main.Width, j.Top.Width), j.Units()), oneBlock)
	return list.launches
}

// Launches implements DeviceJob.
func (j Repack) Launches() []cuda.Launch {
	list := launchList{ptx: RepackPTX, args: cuda.Bytes(j.args())}
	var wide image.Rectangle
	if j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) {
		wide = wholeTiles(j.Src.wholeBlocks(), rowTile)
		list.add("repack"+j.Src.sampleSuffix(), wide, rowTile)
	}
	list.addMargins("repack_narrow", j.Dst.blocks(), wide)
	return list.launches
}

// Launches implements DeviceJob. The GPU has no HashDigest and computes HashWords in its place.
func (j Hash) Launches() []cuda.Launch {
	const warp = 32
	entry := "hash_words"
	if j.Mode == HashColour {
		entry = "hash_colours"
	}
	rows := shiftRoundingUp(j.bandRows(), j.ShiftY)
	if j.bandRows()%(1<<j.ShiftY) != 0 {
		rows++ // a band that starts within a row of chroma may touch one more
	}
	parts := countOf(image.Pt(j.RowBytes, rows), image.Pt(warp*C.HASH_VECTORS*vectorBytes, C.HASH_WARPS))
	return []cuda.Launch{{
		PTX: HashPTX, Entry: entry,
		Grid: image.Pt(parts.X*parts.Y, j.Units()), Block: image.Pt(warp, C.HASH_WARPS),
		Arguments: [][]byte{cuda.Bytes(j.args()), cuda.Bytes(int32(parts.X))},
	}}
}
