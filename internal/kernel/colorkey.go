package kernel

// #include "jobs.h"
import "C"

import "math"

// ColorKey makes alpha from a pixel's distance to a colour in RGB, in which black is 1 from white.
type ColorKey struct {
	// Color has channels from 0 to 1.
	Color             [3]float64
	Similarity, Blend float64
}

// Stage returns the work of the key on samples of an encoding and a layout.
func (k ColorKey) Stage(e Encoding, layout Layout) Stage {
	const sharpest = 1e-12
	p := keyConversion(e, layout)
	top, codes, own := float64(p.Top), e.Codes(k.Color[0], k.Color[1], k.Color[2], layout.Depth), 0.0
	u, v := int32(codes[1]), int32(codes[2])
	for c, steps := range []int32{v * p.RedV & p.StepMask, u*p.GreenU&p.StepMask + v*p.GreenV&p.StepMask, u * p.BlueU & p.StepMask} {
		channel := float64((float64(codes[0])+math.Ldexp(float64(steps), -C.CHROMA_STEP_BITS))*float64(p.LumaGain)) + float64(p.Offset.Of[c])
		p.Key.Of[c] = float32(k.Color[c] * top)
		difference := math.Floor(min(max(channel, 0), top)) - float64(p.Key.Of[c])
		own += float64(difference * difference)
	}
	// The key's own colour goes, though YUV has rounded it.
	unit := top * math.Sqrt(3)
	p.Radius = float32(max(k.Similarity*unit, math.Sqrt(own)+0.01))
	p.Gain = float32(float64(maxSample(layout.Depth)) / (max(k.Blend, sharpest) * unit))
	return ColorKeyStage(p, nil)
}

// keyConversion leads to RGB of 8 bits, or of 16 for deep samples. For subsampled 8-bit video libswscale has tables,
// which take whole steps of luma and are about two codes dark in limited range.
func keyConversion(e Encoding, layout Layout) ColorKeyParams {
	const whole = 1 << C.CHROMA_STEP_BITS
	l, top := levelsOf(e.FullRange, layout.Depth), float64(maxSample(8*layout.SampleBytes()))
	_, greenU, blueU := e.Matrix.rgb(l.lumaGain/l.chromaGain*whole, 0)
	redV, greenV, _ := e.Matrix.rgb(0, l.lumaGain/l.chromaGain*whole)
	p := ColorKeyParams{
		RedV: int32(redV), GreenU: int32(greenU), GreenV: int32(greenV), BlueU: int32(blueU), StepMask: -1,
		LumaGain: float32(top / l.lumaGain), Top: float32(top), Depth: int32(layout.Depth),
	}
	gain := float64(p.LumaGain)
	black := float64(-l.black * gain)
	if layout.Depth == 8 && layout.ChromaShiftX == 1 {
		if p.StepMask = -whole; !e.FullRange {
			black = float64(326*gain) - 400
		}
	}
	neutral := func(slope int32) float64 { return float64(float64(int32(l.neutral)*slope&p.StepMask) / whole) }
	offset := func(steps float64) float64 { return black + 0.5 - float64(steps*gain) }
	p.Offset = SharesOf(offset(neutral(p.RedV)), offset(neutral(p.GreenU)+neutral(p.GreenV)), offset(neutral(p.BlueU)))
	return p
}
