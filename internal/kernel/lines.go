package kernel

// #include "jobs.h"
import "C"

import "math"

// The Slope of a SampleLine has SlopeBits below the point.
const (
	SlopeBits = C.SLOPE_BITS
	UnitSlope = 1 << SlopeBits
)

// Affine takes the code From to the code To, and multiplies the distance from it by Gain. For U or V, Cross
// multiplies the other one's distance from the same code.
type Affine struct {
	Gain, Cross float64
	From        int
	To          float64
}

// Unchanged leaves a component as it is.
var Unchanged = Affine{Gain: 1}

// Affines has the maps of Y, U, V and alpha.
type Affines [4]Affine

// NewLines returns the parameters of lines that all leave their components as they are.
func NewLines(depth int) LinesParams {
	const wordBits, productShift = 15, 16 - SlopeBits
	level := SampleLine{Slope: UnitSlope}
	return LinesParams{Y: level, U: level, V: level, A: level, Depth: int32(depth), Fraction: int32(max(wordBits-productShift-depth, 0))}
}

// Stage returns the work of the maps, which rounds, and is exact at From. It is nil if they change nothing.
func (maps Affines) Stage(depth int) *Stage {
	lines, changes := NewLines(depth), false
	for i, line := range []*SampleLine{&lines.Y, &lines.U, &lines.V, &lines.A} {
		m := maps[i]
		slope, cross := math.Round(m.Gain*UnitSlope), math.Round(m.Cross*UnitSlope)
		if max(math.Abs(slope), math.Abs(cross)) > math.MaxInt16 {
			return new(maps.steepStage(depth))
		}
		rise := func(by float64) int32 { return int32(m.From) * int32(by) >> (SlopeBits - lines.Fraction) }
		*line = SampleLine{int32(slope), int32(cross), int32(math.Floor(math.Ldexp(m.To+0.5, int(lines.Fraction)))) - rise(slope) - rise(cross)}
		changes = changes || slope != UnitSlope || cross != 0 || line.Bias>>lines.Fraction != 0
	}
	if !changes {
		return nil
	}
	return new(LinesStage(lines, nil))
}

func (maps Affines) steepStage(depth int) Stage {
	own := func(m Affine) term { return term{m.Gain, float64(m.From)} }
	other := func(m Affine) term { return term{m.Cross, float64(m.From)} }
	y, u, v, a := maps[0], maps[1], maps[2], maps[3]
	return RecolorStage(RecolorParams{
		Y: combination(y.To, 1, own(y)), U: combination(u.To, 1, own(u), other(u)), V: combination(v.To, 1, other(v), own(v)),
		A: combination(a.To, 1, own(a)), Depth: int32(depth),
	}, nil)
}
