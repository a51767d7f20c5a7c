package kernel

// #include "args.h"
import "C"

import "math"

// Packing is a layout of RGB pixels. The 32-bit orders are named by their bytes in memory, and the
// others by the fields of a little-endian word, from the highest. X is ignored.
type Packing int

// The packings that Convert reads.
const (
	BGRX Packing = iota
	RGBX
	XRGB
	XBGR
	X2RGB10
	X2BGR10
	RGB565
)

// PixelBytes is the size of one pixel.
func (p Packing) PixelBytes() int {
	if p == RGB565 {
		return 2
	}
	return 4
}

// channels says which channel holds each of red, green and blue, and its value at full intensity.
type channels struct {
	fields C.int32_t
	index  [3]int
	full   [3]float64
}

var packings = [...]channels{
	BGRX:    {C.FIELDS_8888, [3]int{2, 1, 0}, [3]float64{255, 255, 255}},
	RGBX:    {C.FIELDS_8888, [3]int{0, 1, 2}, [3]float64{255, 255, 255}},
	XRGB:    {C.FIELDS_8888, [3]int{1, 2, 3}, [3]float64{255, 255, 255}},
	XBGR:    {C.FIELDS_8888, [3]int{3, 2, 1}, [3]float64{255, 255, 255}},
	X2RGB10: {C.FIELDS_101010, [3]int{2, 1, 0}, [3]float64{1023, 1023, 1023}},
	X2BGR10: {C.FIELDS_101010, [3]int{0, 1, 2}, [3]float64{1023, 1023, 1023}},
	RGB565:  {C.FIELDS_565, [3]int{2, 1, 0}, [3]float64{31 << 3, 63 << 2, 31 << 3}},
}

// Matrix is the shares of red and blue in luma.
type Matrix struct{ Kr, Kb float64 }

// The standard matrices. BT2020 is the one of non-constant luminance.
var (
	BT601  = Matrix{Kr: 0.299, Kb: 0.114}
	BT709  = Matrix{Kr: 0.2126, Kb: 0.0722}
	BT2020 = Matrix{Kr: 0.2627, Kb: 0.0593}
)

// Weights are the integer coefficients of one conversion.
type Weights struct{ c C.Weights }

// NewWeights derives the conversion from a packing to YUV of the given depth.
func NewWeights(packing Packing, matrix Matrix, fullRange bool, depth int) Weights {
	l := levelsOf(fullRange, depth)
	kr, kg, kb := matrix.Kr, 1-matrix.Kr-matrix.Kb, matrix.Kb
	in := packings[packing]
	y := in.formula(l.black, l.lumaGain, [3]float64{kr, kg, kb})
	u := in.formula(l.neutral, l.chromaGain/(2*(1-kb)), [3]float64{-kr, -kg, 1 - kb})
	v := in.formula(l.neutral, l.chromaGain/(2*(1-kr)), [3]float64{1 - kr, -kg, -kb})

	// The most fractional bits that leave every coefficient within an int16.
	shift := math.Ilogb(math.MaxInt16 / max(y.largest(), u.largest(), v.largest()))
	return Weights{C.Weights{
		y:      in.quantise(y, shift),
		u:      in.quantise(u, shift),
		v:      in.quantise(v, shift),
		shift:  C.int32_t(shift),
		fields: in.fields,
	}}
}

// formula gives a sample from the red, green and blue channels.
type formula struct {
	offset      float64
	coefficient [3]float64
}

func (in channels) formula(offset, gain float64, shares [3]float64) formula {
	f := formula{offset: offset}
	for i, share := range shares {
		f.coefficient[i] = gain * share / in.full[i]
	}
	return f
}

func (f formula) largest() float64 {
	return max(math.Abs(f.coefficient[0]), math.Abs(f.coefficient[1]), math.Abs(f.coefficient[2]))
}

// quantise rounds the coefficients, and has the bias cancel their errors at mid-grey, which halves the
// worst error.
func (in channels) quantise(f formula, shift int) C.Component {
	var out C.Component
	bias := math.Ldexp(f.offset+0.5, shift)
	for i, coefficient := range f.coefficient {
		exact := math.Ldexp(coefficient, shift)
		rounded := math.Round(exact)
		out.coefficient[in.index[i]] = C.int16_t(rounded)
		bias += float64((exact - rounded) * in.full[i] / 2)
	}
	out.bias = C.int32_t(math.Round(bias))
	return out
}
