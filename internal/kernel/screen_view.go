package kernel

// #include "jobs.h"
import "C"

import (
	"math"
	"sort"
)

// formsOf gives a transform of what is left once an origin is taken away, plus an offset.
func formsOf(t transform, origin, offset vector) (forms [3]Form) {
	for i, row := range t {
		forms[i] = Form{float32(row[0]), float32(row[1]), float32(row[2]), float32(offset[i] - row.dot(origin))}
	}
	return forms
}

// Recoding returns the forms that take 8-bit codes of one encoding to another's.
func Recoding(from, to Encoding) [3]Form {
	encode, black := from.toSamples(8)
	recode, newBlack := to.toSamples(8)
	return formsOf(recode.after(encode.inverse()), black, newBlack)
}

// HDRView shows HDR as the R'G'B' of SDR with the same light, in which greenscreen judges all pictures.
type HDRView struct {
	toSignal, toPrimaries, fromPrimaries, fromSignal [3]Form
	// Curve has the light at the start of each segment of signal, where 1 is SDR's white, and its rise.
	Curve [C.HDR_SEGMENTS + 1][2]float32
}

// NewHDRView takes a colour space of PQ or HLG.
func NewHDRView(space ColorSpace) *HDRView {
	encode, black := space.toSamples(8)
	toPrimaries := space.Primaries.to(SDRVideo.Primaries)
	v := &HDRView{
		toSignal:    formsOf(encode.inverse().times(C.HDR_SEGMENTS), black, vector{}),
		fromSignal:  formsOf(encode.times(1.0/C.HDR_SEGMENTS), vector{}, black),
		toPrimaries: formsOf(toPrimaries, vector{}, vector{}), fromPrimaries: formsOf(toPrimaries.inverse(), vector{}, vector{}),
	}
	lightAt := func(segment int) float32 {
		light := space.Transfer.light(float64(segment) / C.HDR_SEGMENTS)
		if space.Transfer == HLG {
			light = math.Pow(light, hlgGamma)
		}
		// Highlights rise slowly, so that a lamp is white and not a hundred times that.
		if light = rounded(light * space.Transfer.nits() / SDRWhite); light > 1 {
			light = 1 + math.Log(light)
		}
		return float32(light)
	}
	for i := range C.HDR_SEGMENTS {
		v.Curve[i] = [2]float32{lightAt(i), lightAt(i+1) - lightAt(i)}
	}
	v.Curve[C.HDR_SEGMENTS] = [2]float32{lightAt(C.HDR_SEGMENTS), 1}
	return v
}

func applyForms(forms *[3]Form, v [3]float32) [3]float32 {
	return [3]float32{forms[0].Apply(v[0], v[1], v[2]), forms[1].Apply(v[0], v[1], v[2]), forms[2].Apply(v[0], v[1], v[2])}
}

func root32(square float32) float32 { return float32(math.Sqrt(float64(max(square, 0)))) }

// Signals does for 8-bit codes what screen/tone.h does.
func (v *HDRView) Signals(codes [3]float32) [3]float32 {
	values := applyForms(&v.toSignal, codes)
	for i, signal := range values {
		signal = min(max(signal, 0), C.HDR_SEGMENTS)
		chord := v.Curve[int(signal)]
		values[i] = chord[0] + float32(chord[1]*(signal-float32(int(signal))))
	}
	values = applyForms(&v.toPrimaries, values)
	for i, light := range values {
		values[i] = float32(0.75*root32(light)) + float32(0.25*root32(root32(light)))
	}
	return values
}

// Codes is the inverse of Signals.
func (v *HDRView) Codes(signals [3]float32) [3]float32 {
	for i, signal := range signals {
		fourthRoot := (root32(1.0/16+float32(3*max(signal, 0))) - 0.25) / 1.5
		signals[i] = fourthRoot * fourthRoot * fourthRoot * fourthRoot
	}
	values := applyForms(&v.fromPrimaries, signals)
	for i, light := range values {
		segment := sort.Search(C.HDR_SEGMENTS-1, func(i int) bool { return v.Curve[i+1][0] > light })
		values[i] = float32(segment) + min(max((light-v.Curve[segment][0])/v.Curve[segment][1], 0), 1)
	}
	return applyForms(&v.fromSignal, values)
}
