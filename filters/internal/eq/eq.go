// Package eq is the filter that adjusts contrast, brightness, saturation and gamma. It rounds as FFmpeg's does.
package eq

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/catalog"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops/point"
)

// The controls, in their positional order.
const (
	contrast = iota
	brightness
	saturation
	gamma
	gammaRed
	gammaGreen
	gammaBlue
	gammaWeight
	controlCount
)

var controls = [controlCount]struct {
	name, neutral string
	low, high     float32
	help          string
}{
	{"contrast", "1", -1000, 1000, "Multiplies luma's distance from mid-grey. From -1000 to 1000."},
	{"brightness", "0", -1, 1, "Is added to luma, in steps of 0.01. From -1 to 1."},
	{"saturation", "1", 0, 3, "Multiplies chroma. From 0 to 3."},
	{"gamma", "1", 0.1, 10, "Above 1, lightens the mid-tones. From 0.1 to 10."},
	{"gamma_r", "1", 0.1, 10, "The gamma for red. From 0.1 to 10."},
	{"gamma_g", "1", 0.1, 10, "The gamma for green. From 0.1 to 10."},
	{"gamma_b", "1", 0.1, 10, "The gamma for blue. From 0.1 to 10."},
	{"gamma_weight", "1", 0, 1, "How much of the gamma is applied. From 0 to 1."},
}

// Definition returns the filter "eq".
func Definition() filter.Definition {
	return filter.Definition{Name: "eq", Summary: "Adjust contrast, brightness, saturation and gamma.", New: func() filter.Filter {
		e := new(eq)
		for i, control := range controls {
			e.expressions[i] = filter.Expression{Text: control.neutral, Variables: []string{"n", "t", "r", "pos"}}
		}
		return e
	}}
}

type eq struct {
	point.Fuser
	expressions [controlCount]filter.Expression
	everyFrame  bool
}

func (e *eq) Options() (options []filter.Option) {
	for i, control := range controls {
		options = append(options, filter.Expr(&e.expressions[i], control.name, control.help).Changeable())
	}
	return append(options, filter.OneOf(&e.everyFrame, "eval", []filter.Choice[bool]{
		{Name: "init", Aliases: []string{"0"}}, {Name: "frame", Value: true, Aliases: []string{"1"}},
	}, "Evaluate the expressions once, or for each frame from its number n, its time t and the rate r."))
}

func (e *eq) Traits() filter.Traits {
	pixels := []frame.PixelFormat{frame.YUV420P, frame.NV12, "yuv422p", frame.YUV444P, "yuva420p", "yuva422p", "yuva444p"}
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: pixels}}, CUDA: true, Work: 0.5, Bands: true, Enable: true,
		TimeInvariant: !e.everyFrame, Fallback: filter.FallbackAfterLibavfilter,
	}
}

// Output is planar, as FFmpeg's is.
func (e *eq) Output(inputs []filter.Stream) (frame.Format, error) {
	if e.everyFrame && slices.ContainsFunc(e.expressions[:], catalog.ReadsFilePosition) {
		return frame.Format{}, fmt.Errorf("pos: %w", errors.ErrUnsupported)
	}
	out := inputs[0].Format
	if out.Pixel == frame.NV12 {
		out.Pixel = frame.YUV420P
	}
	return out, nil
}

func (e *eq) Open(setup filter.Setup) (filter.Processor, error) { return point.Open(e, setup) }

func (*eq) Link(in, _ filter.Stream) (point.Link, bool) {
	return point.Link{Open: func() point.Stager { return (&evaluator{rate: in.FrameRate}).stageFor }}, true
}

// evaluator follows the controls through one stream. A live change leaves the others as they were.
type evaluator struct {
	rate     frame.Rational
	texts    [controlCount]string
	compiled [controlCount]func([]float64) float64
	// With eval=init, expressions see the variables of the frame before, which at first are 0.
	variables [4]float64
	values    settings
	stage     *kernel.Stage
}

func (v *evaluator) stageFor(now filter.Filter, in filter.Input) (_ *kernel.Stage, err error) {
	e, before, variables := now.(*eq), v.values, v.variables
	v.variables = [4]float64{float64(in.Number), in.Seconds, float64(v.rate.Num) / float64(v.rate.Den), math.NaN()}
	if e.everyFrame {
		variables = v.variables
	}
	for i, expression := range e.expressions {
		if expression.Text != v.texts[i] {
			if v.compiled[i], err = expression.Compile(); err != nil {
				return nil, err
			}
			v.texts[i] = expression.Text
		} else if !e.everyFrame {
			continue
		}
		value := float32(v.compiled[i](variables[:]))
		if !(value > controls[i].low) { // or is NaN
			value = controls[i].low
		}
		v.values[i] = float64(min(value, controls[i].high))
	}
	if v.values != before {
		v.stage = v.values.stage()
	}
	return v.stage, nil
}

// settings are the values of the controls.
type settings [controlCount]float64

// These are EQ_CODES and EQ_SLOPE_BITS of the kernel.
const codes, slopeBits, unitSlope = 256, 12, 1 << 12

var unchanged = kernel.EqLine{Slope: unitSlope}

func (s settings) stage() *kernel.Stage {
	table := make([]int32, 3*codes)
	y, isStraightY := s.response(s[contrast], s[brightness], s[gamma]*s[gammaGreen], table)
	u, isStraightU := s.response(s[saturation], 0, math.Sqrt(s[gammaBlue]/s[gammaGreen]), table[codes:])
	v, isStraightV := s.response(s[saturation], 0, math.Sqrt(s[gammaRed]/s[gammaGreen]), table[2*codes:])
	switch lines := (kernel.EqParams{Y: y, U: u, V: v}); {
	case !isStraightU || !isStraightV:
		return new(kernel.EqCurvesStage(lines, table))
	case !isStraightY:
		return new(kernel.EqLumaCurveStage(lines, table))
	case y != unchanged || u != unchanged || v != unchanged:
		return new(kernel.EqLinesStage(lines, nil))
	default:
		return nil
	}
}

// response fills the curve of one component, and returns its line if it has one. Products are converted, so that
// no processor fuses them.
func (s settings) response(gain, lift, gamma float64, curve []int32) (line kernel.EqLine, isStraight bool) {
	const steepestLine = 7.9
	line, isStraight = unchanged, gamma == 1 && math.Abs(gain) < steepestLine
	if isStraight && (gain != 1 || lift != 0) {
		slope, hundredths := int32(gain*unitSlope), int32(float64(100*lift)+100)
		line = kernel.EqLine{Slope: slope, Offset: hundredths*(2*codes-1)/200 - codes/2 - slope*(codes/2)/unitSlope}
	}
	for code := range codes {
		if isStraight {
			curve[code] = min(max(int32(code)*line.Slope>>slopeBits+line.Offset, 0), codes-1)
		} else if level := float64(gain*(float64(code)/(codes-1)-0.5)) + 0.5 + lift; level > 0 {
			level = float64(level*(1-s[gammaWeight])) + float64(math.Pow(level, 1/gamma)*s[gammaWeight])
			curve[code] = int32(min(level*codes, codes-1))
		}
	}
	return line, isStraight
}
