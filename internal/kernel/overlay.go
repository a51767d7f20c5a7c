package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
)

// Overlay blends Top over Main and writes all of Dst's luma and chroma. Dst has Main's size and
// layout, and Top has its depth and subsampling. Alpha is low-aligned, and Main's is Coverage's work.
// Dst may be Main itself. The CPU then writes only the samples that Top shows on.
type Overlay struct {
	Main, Top, Dst Image
	// X and Y place Top's corner, anywhere. They are rounded down to the chroma grid.
	X, Y int
}

// Units counts rows of Main's chroma.
func (j Overlay) Units() int { return j.Main.ChromaHeight() }

// Run implements Job.
func (j Overlay) Run(tier Tier, from, to int) { run(tier, C.JOB_overlay, j.args(), from, to) }

func (j Overlay) args() C.OverlayArgs {
	return C.OverlayArgs{
		main: j.Main.args(), top: j.Top.args(), dst: j.Dst.args(),
		x: position(j.X, j.Main.ChromaShiftX), y: position(j.Y, j.Main.ChromaShiftY),
	}
}

// position rounds down to the chroma grid, and brings what is far outside any frame near enough that
// the kernels' sums cannot overflow.
func position(pixels, chromaShift int) C.int32_t {
	const far = 1 << 28
	return C.int32_t(min(max(pixels, -far), far) >> chromaShift << chromaShift)
}

// KeyOverlay gives the bytes of a Key of Top followed by an Overlay, with no alpha plane between them.
// The images are 4:2:0 without alpha.
type KeyOverlay struct {
	Main, Top, Dst Image
	X, Y           int
	Settings       KeySettings
}

// Units counts rows of Main's chroma.
func (j KeyOverlay) Units() int { return j.Main.ChromaHeight() }

// Run implements Job.
func (j KeyOverlay) Run(tier Tier, from, to int) { run(tier, C.JOB_key_overlay, j.args(), from, to) }

func (j KeyOverlay) args() C.KeyOverlayArgs {
	overlay := Overlay{Main: j.Main, Top: j.Top, Dst: j.Dst, X: j.X, Y: j.Y}
	return C.KeyOverlayArgs{overlay: overlay.args(), key: j.Settings.args(j.Top.Depth)}
}

// Coverage prepares an Overlay onto a Main that has alpha. It reads only the two alpha planes.
type Coverage struct {
	Main, Top Image
	X, Y      int
	// Alpha has Main's size and receives the alpha of the result.
	Alpha Plane
	// Effective has Top's size and receives the alpha that the Overlay must use in place of Top's;
	// where Top lies outside Main, Main's edge is repeated. A Top without alpha needs none.
	Effective Plane
}

// Units counts rows: each unit is that row of Alpha and of Effective.
func (j Coverage) Units() int { return max(j.Main.Height, j.Top.Height) }

// Run implements Job.
func (j Coverage) Run(tier Tier, from, to int) { run(tier, C.JOB_coverage, j.args(), from, to) }

func (j Coverage) args() C.CoverageArgs {
	return C.CoverageArgs{
		main: j.Main.args(), top: j.Top.args(), alpha: j.Alpha.args(), effective: j.Effective.args(),
		x: position(j.X, j.Main.ChromaShiftX), y: position(j.Y, j.Main.ChromaShiftY),
	}
}

// Launches implements DeviceJob.
func (j Overlay) Launches() []Launch {
	return j.launches(newLaunchList(OverlayPTX, j.args()), "overlay", rowTile)
}

// Launches implements DeviceJob.
func (j KeyOverlay) Launches() []Launch {
	list := newLaunchList(KeyOverlayPTX, j.args())
	overlay := Overlay{Main: j.Main, Top: j.Top, Dst: j.Dst, X: j.X, Y: j.Y}
	return overlay.launches(list, "key_overlay", image.Pt(C.TILE_BLOCKS, C.KEY_OVERLAY_TILE_ROWS))
}

func (j Overlay) launches(list launchList, name string, tile image.Point) []Launch {
	var tiled image.Rectangle
	if j.Main.ChromaShiftY == 1 && j.Main.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) {
		tiled = wholeTiles(j.Main.wholeBlocks(), tile)
		corner := image.Pt(int(position(j.X, 1))>>1, int(position(j.Y, 1))>>1)
		entry := name + j.Main.sampleSuffix()
		if corner.X%tile.X != 0 {
			entry += "_unaligned"
		}
		var covered image.Rectangle
		if j.Top.alignedTo(vectorBytes) { // the top is read in tiles of its own
			covered = wholeTiles(wholeTiles(j.Top.wholeBlocks(), rowTile).Add(corner).Intersect(tiled), tile)
		}
		list.add(entry, tiled, tile, regionArg(covered))
		list.addMargins(name+"_scalar", j.Top.blocks().Add(corner).Intersect(tiled), covered)
	}
	list.addMargins(name+"_scalar", j.Main.blocks(), tiled)
	return list.launches
}

// Launches implements DeviceJob.
func (j Coverage) Launches() []Launch {
	list := newLaunchList(OverlayPTX, j.args())
	list.add("coverage", image.Rect(0, 0, max(j.Main.Width, j.Top.Width), j.Units()), oneBlock)
	return list.launches
}

// Opacity multiplies a plane of alpha by a factor from 0 to 1. A Src with no address is opaque.
type Opacity struct {
	Src    Plane
	Dst    Raster
	Depth  int
	Factor float64
}

// Units counts rows.
func (j Opacity) Units() int { return j.Dst.Height }

// Run implements Job.
func (j Opacity) Run(tier Tier, from, to int) { run(tier, C.JOB_opacity, j.args(), from, to) }

func (j Opacity) args() C.OpacityArgs {
	opacity := math.Round(j.Factor * float64(maxSample(j.Depth)))
	return C.OpacityArgs{src: j.Src.args(), dst: j.Dst.args(), depth: C.int32_t(j.Depth), opacity: C.int32_t(opacity)}
}

// Launches implements DeviceJob.
func (j Opacity) Launches() []Launch {
	list := newLaunchList(OverlayPTX, j.args())
	all, tile := image.Rect(0, 0, j.Dst.Width, j.Dst.Height), image.Pt(2*C.TILE_BLOCKS, 1)
	var tiled image.Rectangle
	if j.Src.Address != 0 && j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) {
		tiled = wholeTiles(all, tile)
		list.add("opacity"+Layout{Depth: j.Depth}.sampleSuffix(), tiled, tile)
	}
	list.addMargins("opacity_scalar", all, tiled)
	return list.launches
}
