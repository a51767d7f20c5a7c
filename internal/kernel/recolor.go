package kernel

import "math"

// Encoding says what the codes of YUV samples mean.
type Encoding struct {
	Matrix    Matrix
	FullRange bool
}

// levels are the codes of black and of no chroma, and the codes that a unit of luma and of chroma span.
type levels struct{ black, neutral, lumaGain, chromaGain float64 }

func levelsOf(fullRange bool, depth int) levels {
	step := float64(int(1) << (depth - 8))
	if fullRange {
		return levels{0, 128 * step, float64(maxSample(depth)), float64(maxSample(depth))}
	}
	return levels{16 * step, 128 * step, 219 * step, 224 * step}
}

// yuv gives luma from 0 to 1 and chroma from -0.5 to 0.5.
func (m Matrix) yuv(r, g, b float64) (y, u, v float64) {
	y = float64(m.Kr*r) + float64((1-m.Kr-m.Kb)*g) + float64(m.Kb*b)
	return y, (b - y) / (2 * (1 - m.Kb)), (r - y) / (2 * (1 - m.Kr))
}

// rgb gives what chroma adds to a grey.
func (m Matrix) rgb(u, v float64) (r, g, b float64) {
	r, b = float64(2*(1-m.Kr)*v), float64(2*(1-m.Kb)*u)
	return r, -(float64(m.Kr*r) + float64(m.Kb*b)) / (1 - m.Kr - m.Kb), b
}

// Codes returns the Y, U and V of a colour whose channels run from 0 to 1.
func (e Encoding) Codes(r, g, b float64, depth int) [3]int {
	y, u, v := e.Matrix.yuv(r, g, b)
	l := levelsOf(e.FullRange, depth)
	code := func(exact float64) int { return min(int(math.Round(exact)), maxSample(depth)) }
	return [3]int{code(l.black + float64(l.lumaGain*y)), code(l.neutral + float64(l.chromaGain*u)), code(l.neutral + float64(l.chromaGain*v))}
}

// Recolor returns the stage that converts between two encodings, for pixels of the given layouts. Luma takes the
// chroma of its block. Alpha that src lacks is opaque.
func Recolor(from, to Encoding, src, dst Layout) Stage {
	in, out := levelsOf(from.FullRange, src.Depth), levelsOf(to.FullRange, dst.Depth)
	// A grey stays grey, so the new chroma does not depend on luma.
	yOfU, uOfU, vOfU := to.Matrix.yuv(from.Matrix.rgb(1/in.chromaGain, 0))
	yOfV, uOfV, vOfV := to.Matrix.yuv(from.Matrix.rgb(0, 1/in.chromaGain))
	opaque := float64(maxSample(dst.Depth))
	alpha := combination(opaque, 0)
	if src.Alpha {
		alpha = combination(0, opaque, term{1 / float64(maxSample(src.Depth)), 0})
	}
	return RecolorStage(RecolorParams{
		Y: combination(out.black, out.lumaGain, term{1 / in.lumaGain, in.black}, term{yOfU, in.neutral}, term{yOfV, in.neutral}),
		U: combination(out.neutral, out.chromaGain, term{uOfU, in.neutral}, term{uOfV, in.neutral}),
		V: combination(out.neutral, out.chromaGain, term{vOfU, in.neutral}, term{vOfV, in.neutral}),
		A: alpha, Depth: int32(dst.Depth),
	}, nil)
}

// term is share * (input - origin).
type term struct{ share, origin float64 }

// combination rounds offset + gain * the sum of the terms, and is exact at their origins.
func combination(offset, gain float64, terms ...term) Combination {
	// The most fractional bits that leave every coefficient within an int16.
	largest := 0.125
	for _, t := range terms {
		largest = max(largest, math.Abs(gain*t.share))
	}
	shift := math.Ilogb(math.MaxInt16 / largest)
	out := Combination{Shift: int32(shift)}
	bias := math.Ldexp(offset+0.5, shift)
	for i, t := range terms {
		coefficient := math.Round(math.Ldexp(gain*t.share, shift))
		out.Coefficient[i] = int32(coefficient)
		bias -= float64(coefficient * t.origin)
	}
	out.Bias = int32(bias)
	return out
}
