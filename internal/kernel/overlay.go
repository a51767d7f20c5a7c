package kernel

// #include "jobs.h"
import "C"

// Overlay blends Top over Main and writes all of Dst's luma and chroma. Dst has Main's size and
// layout, and Top has its depth and subsampling; all are low-aligned. Main's alpha is Coverage's work.
type Overlay struct {
	Main, Top, Dst Image
	// X and Y place Top's corner, anywhere. They are rounded down to the chroma grid.
	X, Y int
}

// Units counts rows of Main's chroma.
func (j Overlay) Units() int { return j.Main.ChromaHeight() }

// Run implements Job.
func (j Overlay) Run(tier Tier, from, to int) {
	C.gf_overlay(C.int(tier), j.args(), C.int(from), C.int(to))
}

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
// The images are 8-bit 4:2:0 without alpha.
type KeyOverlay struct {
	Main, Top, Dst Image
	X, Y           int
	Settings       KeySettings
}

// Units counts rows of Main's chroma.
func (j KeyOverlay) Units() int { return j.Main.ChromaHeight() }

// Run implements Job.
func (j KeyOverlay) Run(tier Tier, from, to int) {
	C.gf_key_overlay(C.int(tier), j.args(), C.int(from), C.int(to))
}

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
func (j Coverage) Run(tier Tier, from, to int) {
	C.gf_coverage(C.int(tier), j.args(), C.int(from), C.int(to))
}

func (j Coverage) args() C.CoverageArgs {
	return C.CoverageArgs{
		main: j.Main.args(), top: j.Top.args(), alpha: j.Alpha.args(), effective: j.Effective.args(),
		x: position(j.X, j.Main.ChromaShiftX), y: position(j.Y, j.Main.ChromaShiftY),
	}
}
