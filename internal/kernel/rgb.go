package kernel

// #include "jobs.h"
import "C"

import (
	"math"
	"slices"
)

// SharesOf returns the shares of red, green and blue.
func SharesOf(r, g, b float64) Shares { return Shares{[3]float32{float32(r), float32(g), float32(b)}} }

// Trip returns the way from samples of a depth to RGB, and back.
func (e Encoding) Trip(depth int) RgbTrip {
	l := levelsOf(e.FullRange, depth)
	_, greenU, blueU := e.Matrix.rgb(1/l.chromaGain, 0)
	redV, greenV, _ := e.Matrix.rgb(0, 1/l.chromaGain)
	offset := func(chroma float64) float64 { return -l.black/l.lumaGain - float64(chroma*l.neutral) }
	var y, u, v [3]float64
	for c, unit := range [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} {
		y[c], u[c], v[c] = e.Matrix.yuv(unit[0], unit[1], unit[2])
	}
	scaled := func(of [3]float64, gain float64) Shares { return SharesOf(of[0]*gain, of[1]*gain, of[2]*gain) }
	return RgbTrip{
		LumaGain: float32(1 / l.lumaGain), RedV: float32(redV), GreenU: float32(greenU), GreenV: float32(greenV), BlueU: float32(blueU),
		SignalOffset: SharesOf(offset(redV), offset(greenU+greenV), offset(blueU)),
		ToSamples:    [3]Shares{scaled(y, l.lumaGain), scaled(u, l.chromaGain), scaled(v, l.chromaGain)},
		SampleOffset: SharesOf(l.black+0.5, l.neutral+0.5, l.neutral+0.5), Depth: int32(depth),
	}
}

// Curves returns the stage that looks each channel up. The values are those of red, green and blue, from 0 to 1.
func Curves(trip RgbTrip, values []float32) Stage {
	table := make([]int32, len(values))
	for i, value := range values {
		table[i] = int32(math.Float32bits(value))
	}
	return RgbCurvesStage(trip, CurvesParams{Codes: int32(len(values) / 3)}, table)
}

// Interpolation is a way to find a colour between the points of a LUT.
type Interpolation int

// The interpolations, in FFmpeg's order.
const (
	NearestPoint Interpolation = iota
	Trilinear
	Tetrahedral
)

// LUT is a cube of colours.
type LUT struct {
	// Points is their number along each edge, from 2 to 256.
	Points int
	// Low and High are the inputs at the ends of each edge.
	Low, High [3]float64
	// Values has red, green and blue for each point. Red changes fastest from point to point.
	Values []float32
}

// Stage returns the work of looking colours up.
func (l LUT) Stage(trip RgbTrip, how Interpolation) Stage {
	// Values are clipped only after interpolation, but those far outside would take precision from all others.
	const reach, steps = 4, 1<<C.LUT_CHANNEL_BITS - 1
	lowest, highest := max(min(slices.Min(l.Values), 0), -reach), min(max(slices.Max(l.Values), 1), reach)
	params := LutParams{Lowest: lowest, Unit: (highest - lowest) / steps, Points: int32(l.Points)}
	for c := range 3 {
		gain := float64(l.Points-1) / (l.High[c] - l.Low[c])
		params.Gain.Of[c], params.Offset.Of[c] = float32(gain), float32(-l.Low[c]*gain)
	}
	step := func(value float32) float32 { return min(max((value-lowest)/params.Unit, 0), steps) }
	table := make([]int32, 0, len(l.Values)/3*2)
	for point := range slices.Chunk(l.Values, 3) {
		red, green := int32(step(point[0])+0.5), int32(step(point[1])+0.5)
		table = append(table, red|green<<C.LUT_CHANNEL_BITS, int32(math.Float32bits(step(point[2]))))
	}
	switch how {
	case Trilinear:
		return LutTrilinearStage(trip, params, table)
	case NearestPoint:
		params.Nearest = 1
	case Tetrahedral:
	}
	return LutTetrahedralStage(trip, params, table)
}
