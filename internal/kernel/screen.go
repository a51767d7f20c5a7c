package kernel

// #include "jobs.h"
import "C"

import (
	"image"

	"github.com/gofilter/gofilter/internal/ptx"
)

// Grid divides a picture into squares of Size pixels, of which the last may be cut short. Size is even, and a
// multiple of 4 for cells.
type Grid struct{ Size, Columns, Rows int }

// NewGrid covers a picture.
func NewGrid(width, height, size int) Grid {
	count := countOf(image.Pt(width, height), image.Pt(size, size))
	return Grid{size, count.X, count.Y}
}

// Count is the number of squares.
func (g Grid) Count() int { return g.Columns * g.Rows }

// Screen keys Src by a model of its screen and its subject, and writes all of Dst: alpha, and the colour of
// the subject alone. The layouts are those of Key.
type Screen struct {
	Src, Dst Image
	Settings ScreenSettings
}

// Units counts rows of chroma.
func (j Screen) Units() int { return j.Src.ChromaHeight() }

// Run implements Job.
func (j Screen) Run(tier Tier, from, to int) { run(tier, C.JOB_screen, j.args(), from, to) }

func (j Screen) args() C.ScreenArgs {
	return C.ScreenArgs{src: j.Src.args(), dst: j.Dst.args(), screen: j.Settings.args(j.Src)}
}

// ScreenOverlay gives the bytes of a Screen of Top followed by an Overlay, with no picture between them.
// Neither image has alpha.
type ScreenOverlay struct {
	Main, Top, Dst Image
	X, Y           int
	Settings       ScreenSettings
}

// Units counts rows of Main's chroma.
func (j ScreenOverlay) Units() int { return j.Main.ChromaHeight() }

// Run implements Job.
func (j ScreenOverlay) Run(tier Tier, from, to int) {
	run(tier, C.JOB_screen_overlay, j.args(), from, to)
}

func (j ScreenOverlay) args() C.ScreenOverlayArgs {
	overlay := Overlay{Main: j.Main, Top: j.Top, Dst: j.Dst, X: j.X, Y: j.Y}
	return C.ScreenOverlayArgs{overlay: overlay.args(), screen: j.Settings.args(j.Top)}
}

// Patch is the mean of four blocks in a square of a picture, as 16-bit codes. The ranges are from the least of
// their samples to the greatest, in 8-bit codes, and that of chroma is U's plus V's.
type Patch struct {
	Y, U, V                uint16
	LumaRange, ChromaRange uint8
}

// Patches makes a thumbnail of Src, which has any layout that Key takes.
type Patches struct {
	Src  Image
	Grid Grid
	// Dst is the address of a Patch for each square, row by row, aligned to 8 bytes.
	Dst uintptr
}

// Units counts rows of patches.
func (j Patches) Units() int { return j.Grid.Rows }

// Run implements Job.
func (j Patches) Run(tier Tier, from, to int) { run(tier, C.JOB_patches, j.args(), from, to) }

func (j Patches) args() C.PatchArgs {
	return C.PatchArgs{
		src: j.Src.args(), patches: C.uint64_t(j.Dst), columns: C.int32_t(j.Grid.Columns), rows: C.int32_t(j.Grid.Rows),
		patch_width: C.int32_t(j.Grid.Size >> j.Src.ChromaShiftX), patch_height: C.int32_t(j.Grid.Size >> j.Src.ChromaShiftY),
	}
}

// Launches implements DeviceJob.
func (j Screen) Launches() []Launch { return j.launches(j.Src.blocks(), C.ScreenTarget{}) }

func (j Screen) launches(blocks image.Rectangle, target C.ScreenTarget) []Launch {
	if blocks.Empty() {
		return nil
	}
	// A tile starts at an even column, so that its samples are aligned.
	tiles := countOf(blocks.Size().Add(image.Pt(blocks.Min.X%2, 0)), image.Pt(C.SCREEN_TILE_WIDTH, C.SCREEN_TILE_HEIGHT))
	return []Launch{{
		PTX: ScreenPTX, Entry: "screen", Block: image.Pt(threadBlock.X, C.SCREEN_WARPS), Grid: tiles,
		Arguments: []ptx.Argument{ptx.Arg(j.args()), regionArg(blocks), ptx.Arg(target)},
	}}
}

// Launches implements DeviceJob. Main is copied first, with RepackPTX, so that clear blocks need no more work.
func (j ScreenOverlay) Launches() (launches []Launch) {
	if j.Dst.Y.Address != j.Main.Y.Address {
		launches = Repack{Src: j.Main, Dst: j.Dst}.Launches()
	}
	at := image.Pt(j.X>>j.Main.ChromaShiftX, j.Y>>j.Main.ChromaShiftY)
	seen := j.Settings.keptBlocks(j.Top).Intersect(j.Main.blocks().Sub(at))
	target := C.ScreenTarget{blends: 1, x: C.int32_t(at.X), y: C.int32_t(at.Y)}
	return append(launches, Screen{Src: j.Top, Dst: j.Dst, Settings: j.Settings}.launches(seen, target)...)
}

// Launches implements DeviceJob.
func (j Patches) Launches() []Launch {
	list := newLaunchList(ScreenPTX, j.args())
	list.add("patches", image.Rect(0, 0, j.Grid.Columns, j.Grid.Rows), oneBlock)
	return list.launches
}
