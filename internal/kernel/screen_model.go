package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
	"unsafe"
)

// Tone is a colour as greenscreen judges it: SDR in the 8-bit codes of BT.709, with luma above black, and
// chroma along and across the screen's hue.
type Tone struct{ Luma, Along, Across float32 }

// Form weighs three values, and adds an offset.
type Form [4]float32

// Apply rounds as the kernels do.
func (f *Form) Apply(a, b, c float32) float32 {
	return (float32(a*f[0]) + float32(b*f[1])) + (float32(c*f[2]) + f[3])
}

// ScreenCell describes the screen and the subject around one place. Blocks interpolate between cells.
type ScreenCell struct {
	// The screen's tone is its luma, chroma along its hue for each code of that, and across for each code along.
	ScreenLuma, ScreenSaturation, ScreenSkew float32
	// Inside is the most that alpha can be.
	Inside float32
	// LitLuma is the screen's with no shadow on it.
	LitLuma float32
	// Context is what one network tells the other of the surroundings. It has no meaning but the one they learnt.
	Context [ContextClues]float32
	Subject Tone
	// Codes are the picture's own.
	ScreenCodes, SubjectCodes [3]float32
	// Rim is 1 at the subject's outline and 0 deep inside it. There, Cone takes the place of Spill's.
	Rim  float32
	Cone Cone
	// ConeStart is how far the subject's chroma lies outside Cone, as a number up to 0.
	ConeStart float32
	_         [3]float32
	gates     [C.GATES + 1]int16
}

// A Triage says which blocks around a cell need no network.
type Triage struct {
	// The sensitivities are how much each code away from the screen's tone speaks against a block being clear.
	LumaSensitivity, ChromaSensitivity float32
	// Solidity is the verdict of a block that has none of the screen's tint. From 1 up it is solid.
	Solidity float32
}

const (
	toneUnit, shareUnit = 1 << C.TONE_BITS, 1 << C.SHARE_BITS
	// A gain is a share, and so a sensitivity is less than mostSensitivity.
	gainUnit        = shareUnit * C.WHOLE_VERDICT / toneUnit
	mostSensitivity = 0.99 * shareUnit / gainUnit
)

// bounded rounds a value toward zero, and to no more than a magnitude.
func bounded(value float32, most int32) int16 { return int16(min(max(int32(value), -most), most)) }

// SetTriage must come after the screen's tone and Inside are set.
func (c *ScreenCell) SetTriage(t Triage) {
	const mostSolidity, mostLimit = 40 * C.WHOLE_VERDICT, 100 * C.WHOLE_VERDICT
	chroma := min(t.ChromaSensitivity, mostSensitivity/max(c.ScreenSaturation/2, 1)) * gainUnit
	c.gates = [len(c.gates)]int16{
		C.CLEAR_LUMA:      bounded(c.ScreenLuma*toneUnit, C.MOST_TONE*toneUnit),
		C.LUMA_GAIN:       bounded(t.LumaSensitivity*gainUnit, math.MaxInt16),
		C.SATURATION_GAIN: bounded(chroma*c.ScreenSaturation/2, math.MaxInt16),
		C.CHROMA_GAIN:     bounded(chroma, math.MaxInt16),
		C.SKEW_GAIN:       bounded(chroma*c.ScreenSkew, math.MaxInt16/2),
		C.SOLIDITY:        bounded(t.Solidity*C.WHOLE_VERDICT, mostSolidity),
		C.VERDICT_LIMIT:   bounded(c.Inside*C.WHOLE_VERDICT, mostLimit),
	}
}

// This fails to compile if C's cell has another size.
var _ = [1]struct{}{}[unsafe.Sizeof(ScreenCell{})-C.sizeof_ScreenCell]

// The greatest mean verdict of a clear block, and the least of a solid one.
const (
	ClearVerdict = 1.0 * C.CLEAR_SUM / C.WHOLE_SUM
	SolidVerdict = 1.0 * C.SOLID_SUM / C.WHOLE_SUM
)

// A Cone holds the chroma that lies further along the screen's hue than a slope times its distance to the side.
// Left is the side toward which U turns into V.
type Cone struct{ Left, Right float32 }

// Spill says which chroma is the screen's light on the subject, in the picture's own 8-bit codes from neutral.
type Spill struct {
	// Toward is the direction of the screen's chroma, of length 1.
	Toward [2]float32
	Cone   Cone
	// Max is the most that is taken from a pixel deep in the subject.
	Max float32
	// Luma is what the screen's light adds to luma, for each code that it adds to chroma.
	Luma     float32
	Strength float32
}

// ScreenTables are the addresses of what the kernels look up, each aligned to 16 bytes: the ScreenCells row by
// row, the FixedNetwork, and the Curve of an HDRView if there is one.
type ScreenTables struct{ Cells, Network, Curve uintptr }

// ScreenSettings are the model of one picture, and the user's controls.
type ScreenSettings struct {
	ScreenTables
	Grid Grid
	// HDR is nil for SDR.
	HDR *HDRView
	// ToTone takes 8-bit codes of SDR, or the R'G'B' that HDR gives.
	ToTone [3]Form
	// Bounded is false if no cell's Inside is below 1.
	Bounded bool
	// ChromaLeads is true if a block's chroma sample lies a quarter of the block left of its centre.
	ChromaLeads bool
	// A tone's tint is its chroma along the screen's hue, less WedgeSlope times that across it. That is at most 1.7.
	WedgeSlope float32
	// Each code of tint takes SolidGain from a cell's Solidity.
	SolidGain float32
	// LumaNoise is a variance, above 0.
	LumaNoise float32
	// Alpha up to Black, which is from 0 to 0.99, is clear. From White up it is solid.
	Black, White float32
	// Keep holds the pixels that may be seen. It grows to whole blocks.
	Keep  image.Rectangle
	Spill Spill
	// Shadows is how much of those on the screen is kept, as luma of BlackCode.
	Shadows, BlackCode float32
}

func formArgs(forms [3]Form) [3]C.Form { return *(*[3]C.Form)(unsafe.Pointer(&forms)) }

func (s ScreenSettings) keptBlocks(src Image) image.Rectangle {
	keep := s.Keep.Intersect(image.Rect(0, 0, src.Width, src.Height))
	return image.Rect(keep.Min.X>>src.ChromaShiftX, keep.Min.Y>>src.ChromaShiftY,
		shiftRoundingUp(keep.Max.X, src.ChromaShiftX), shiftRoundingUp(keep.Max.Y, src.ChromaShiftY))
}

func (s ScreenSettings) args(src Image) C.ScreenParams {
	// The shortcuts for solid blocks rely on an alpha of 1 being past White.
	ramp := max(min(s.White-s.Black, 0.999*(1-s.Black)), 1e-4)
	params := C.ScreenParams{
		grid: C.CellGrid{
			address: C.uint64_t(s.Cells), columns: C.int32_t(s.Grid.Columns), rows: C.int32_t(s.Grid.Rows),
			cell_width: C.int32_t(s.Grid.Size >> src.ChromaShiftX), cell_height: C.int32_t(s.Grid.Size >> src.ChromaShiftY),
		},
		network: C.uint64_t(s.Network), bounded: flag(s.Bounded), keep: regionOf(s.keptBlocks(src)),
		to_code: C.float(math.Ldexp(1, 8-src.Depth)), from_code: C.float(math.Ldexp(1, src.Depth-8)),
		max: C.float(maxSample(src.Depth)), to_tone: formArgs(s.ToTone), chroma_lead: flag(s.ChromaLeads),
		wedge_slope: C.float(s.WedgeSlope), luma_noise: C.float(s.LumaNoise),
		half_wedge_slope: C.int32_t(s.WedgeSlope * (shareUnit / 2)), tint_gain: C.int32_t(min(s.SolidGain, mostSensitivity) * gainUnit),
		black: C.float(s.Black), gain: C.float(1 / ramp),
		toward_u: C.float(s.Spill.Toward[0]), toward_v: C.float(s.Spill.Toward[1]),
		left_slope: C.float(s.Spill.Cone.Left), right_slope: C.float(s.Spill.Cone.Right),
		max_spill: C.float(s.Spill.Max), spill_luma: C.float(s.Spill.Luma), despill: C.float(s.Spill.Strength),
		shadows: C.float(s.Shadows), black_code: C.float(s.BlackCode),
	}
	if s.HDR != nil {
		params.hdr = C.HdrView{curve: C.uint64_t(s.Curve), to_signal: formArgs(s.HDR.toSignal), to_primaries: formArgs(s.HDR.toPrimaries)}
		return params
	}
	for i, form := range s.ToTone {
		for j, unit := range [...]float64{shareUnit / 2, shareUnit / 2, shareUnit / 2, toneUnit} {
			params.to_fixed_tone[i][j] = C.int16_t(math.Round(float64(form[j]) * unit))
		}
	}
	return params
}
