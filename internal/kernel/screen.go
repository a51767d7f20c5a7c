package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
	"unsafe"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

// Lighting turns 8-bit codes of YUV into red, green and blue light. A signal s, which is 1 for white, gives
// the light s * (s + Toe): close enough to any display's curve, and cheap.
type Lighting struct {
	LumaGain, LumaOffset float32
	// These weigh chroma, less 128.
	RedV, GreenU, GreenV, BlueU float32
	Toe                         float32
}

// Form is a measure of light: the weights of red, green and blue, and an offset.
type Form [4]float32

// ScreenCell describes the screen and the subject around one place. Blocks interpolate between cells.
type ScreenCell struct {
	// Subject is 0 on the screen and 1 on the subject. Screen is the reverse.
	Subject, Screen Form
	// PerTint and PerLight bring the screen's tint, and the sum of its light, to 1.
	PerTint, PerLight float32
	// Lenience is how far below 0 tint must fall for a block to be solid whatever the forms say.
	Lenience float32
	_        float32
	// Rim is 1 at the subject's outline and 0 deep inside it.
	Rim float32
	// SubjectTint is the subject's chroma in the direction of Spill.Toward.
	SubjectTint               float32
	SubjectCodes, ScreenCodes [3]float32
}

// This fails to compile if C's cell has another size.
var _ = [1]struct{}{}[unsafe.Sizeof(ScreenCell{})-4*C.CELL_FIELDS]

// Spill says which chroma is the screen's light on the subject, in 8-bit codes from neutral.
type Spill struct {
	// Toward is the direction of the screen's chroma, of length 1.
	Toward [2]float32
	// Chroma is spill where it lies further that way than Start, plus a slope times its distance to the side.
	// Left is the side toward which U turns into V.
	Start, LeftSlope, RightSlope float32
	// Max is the most that is taken from a pixel deep in the subject.
	Max      float32
	Strength float32
}

// ScreenSettings are the model of one picture, and the user's controls.
type ScreenSettings struct {
	// Cells is the address of the ScreenCells, row by row, aligned to 16 bytes.
	Cells uintptr
	Grid  Grid
	Lighting
	// Tint weighs light so that grey is 0 and the screen is above it.
	Tint [3]float32
	// ChromaLead is how far a block's centre lies past its chroma sample, in blocks.
	ChromaLead float32
	// Coverage up to Black, which is from 0 to 0.99, is clear. From White up it is solid.
	Black, White float32
	// Keep holds the pixels that may be seen. It grows to whole blocks.
	Keep  image.Rectangle
	Spill Spill
}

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

func (s ScreenSettings) args(src Image) C.ScreenParams {
	keep := s.Keep.Intersect(image.Rect(0, 0, src.Width, src.Height))
	// The shortcuts for solid blocks rely on a coverage of 1 being past White.
	ramp := max(min(s.White-s.Black, 0.999*(1-s.Black)), 1e-4)
	return C.ScreenParams{
		grid: C.CellGrid{
			address: C.uint64_t(s.Cells), columns: C.int32_t(s.Grid.Columns), rows: C.int32_t(s.Grid.Rows),
			cell_width: C.int32_t(s.Grid.Size >> src.ChromaShiftX), cell_height: C.int32_t(s.Grid.Size >> src.ChromaShiftY),
		},
		keep: C.Region{
			left: C.int32_t(keep.Min.X >> src.ChromaShiftX), right: C.int32_t(shiftRoundingUp(keep.Max.X, src.ChromaShiftX)),
			top: C.int32_t(keep.Min.Y >> src.ChromaShiftY), bottom: C.int32_t(shiftRoundingUp(keep.Max.Y, src.ChromaShiftY)),
		},
		to_code: C.float(math.Ldexp(1, 8-src.Depth)), from_code: C.float(math.Ldexp(1, src.Depth-8)),
		max:       C.float(maxSample(src.Depth)),
		luma_gain: C.float(s.LumaGain), luma_offset: C.float(s.LumaOffset), toe: C.float(s.Toe),
		red_v: C.float(s.RedV), green_u: C.float(s.GreenU), green_v: C.float(s.GreenV), blue_u: C.float(s.BlueU),
		chroma_lead: C.float(s.ChromaLead),
		tint:        [3]C.float{C.float(s.Tint[0]), C.float(s.Tint[1]), C.float(s.Tint[2])},
		black:       C.float(s.Black), gain: C.float(1 / ramp),
		toward_u: C.float(s.Spill.Toward[0]), toward_v: C.float(s.Spill.Toward[1]),
		left_slope: C.float(s.Spill.LeftSlope), right_slope: C.float(s.Spill.RightSlope),
		cone_start: C.float(s.Spill.Start), max_spill: C.float(s.Spill.Max), despill: C.float(s.Spill.Strength),
	}
}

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

// Patch is the mean of four blocks in a square of a picture, as 16-bit codes.
type Patch struct{ Y, U, V, _ uint16 }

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
func (j Screen) Launches() []Launch { return tileLaunch("screen", cuda.Bytes(j.args()), j.Src) }

// Launches implements DeviceJob.
func (j ScreenOverlay) Launches() []Launch {
	return tileLaunch("screen_overlay", cuda.Bytes(j.args()), j.Main)
}

// Launches implements DeviceJob.
func (j Patches) Launches() []Launch {
	list := newLaunchList(ScreenPTX, j.args())
	list.add("patches", image.Rect(0, 0, j.Grid.Columns, j.Grid.Rows), oneBlock)
	return list.launches
}
