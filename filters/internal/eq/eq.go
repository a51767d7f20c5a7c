// Package eq is the filter that adjusts contrast, brightness, saturation and gamma. At 8 bits it rounds as FFmpeg's does.
package eq

import (
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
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
			e.expressions[i] = filter.Expression{Text: control.neutral, Variables: []string{"n", "t", "r"}}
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
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: point.Pixels()}}, CUDA: true, OpenCL: true, Work: 0.5, Bands: true, Enable: true,
		TimeInvariant: !e.everyFrame, Reopens: true, Resumable: true, Fallback: filter.FallbackAfterLibavfilter,
	}
}

func (e *eq) Output(inputs []filter.Stream) (frame.Format, error) {
	return point.Planar(inputs[0].Format), nil
}

func (e *eq) Open(setup filter.Setup) (filter.Processor, error) { return point.Open(e, setup) }

func (*eq) Link(in, _ filter.Stream) (point.Link, bool) {
	return point.Link{Open: func() point.Stager { return (&evaluator{rate: in.FrameRate, depth: in.Format.Pixel.Depth()}).stageFor }}, true
}

// evaluator follows the controls through one stream. A live change leaves the others as they were.
type evaluator struct {
	rate     frame.Rational
	depth    int
	texts    [controlCount]string
	compiled [controlCount]func([]float64) float64
	// With eval=init, expressions see the variables of the frame before, which at first are 0.
	variables [3]float64
	values    settings
	stage     *kernel.Stage
}

func (v *evaluator) stageFor(now filter.Filter, in filter.Input) (_ *kernel.Stage, err error) {
	e, before, variables := now.(*eq), v.values, v.variables
	v.variables = [3]float64{float64(in.Number), in.Seconds, float64(v.rate.Num) / float64(v.rate.Den)}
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
		v.stage = v.values.stage(v.depth)
	}
	return v.stage, nil
}

// settings are the values of the controls.
type settings [controlCount]float64

// line is sample * slope / kernel.UnitSlope, rounded down, plus offset.
type line struct{ slope, offset int32 }

var unchanged = line{slope: kernel.UnitSlope}

func (s settings) stage(depth int) *kernel.Stage {
	y := response{s[contrast], s[brightness], s[gamma] * s[gammaGreen], s[gammaWeight], 1 << depth}
	u := response{s[saturation], 0, math.Sqrt(s[gammaBlue] / s[gammaGreen]), s[gammaWeight], 1 << depth}
	v := response{s[saturation], 0, math.Sqrt(s[gammaRed] / s[gammaGreen]), s[gammaWeight], 1 << depth}
	lines := kernel.NewLines(depth)
	inKernel := func(r response) kernel.SampleLine {
		return kernel.SampleLine{Slope: r.line().slope, Bias: r.line().offset << lines.Fraction}
	}
	switch lines.Y, lines.U, lines.V = inKernel(y), inKernel(u), inKernel(v); {
	case !u.isStraight() || !v.isStraight():
		return new(kernel.YuvCurvesStage(lines, slices.Concat(y.curve(), u.curve(), v.curve())))
	case !y.isStraight():
		return new(kernel.LumaCurveStage(lines, y.curve()))
	case lines != kernel.NewLines(depth):
		return new(kernel.LinesStage(lines, nil))
	default:
		return nil
	}
}

// response is what happens to one component. Its products are converted, so that no processor fuses them.
type response struct {
	gain, lift, gamma, gammaWeight float64
	codes                          int32
}

func (r response) isStraight() bool {
	const steepestLine = 7.9
	return r.gamma == 1 && math.Abs(r.gain) < steepestLine
}

func (r response) line() line {
	if !r.isStraight() || r.gain == 1 && r.lift == 0 {
		return unchanged
	}
	slope, middle := int32(r.gain*kernel.UnitSlope), r.codes/2
	lifted := middle + int32(math.Round(r.lift*float64(r.codes)))
	if r.codes == 256 { // FFmpeg's rounding, which only has 8 bits
		lifted = int32(float64(100*r.lift)+100)*(2*r.codes-1)/200 - middle
	}
	return line{slope, lifted - slope*middle/kernel.UnitSlope}
}

func (r response) curve() []int32 {
	curve, straight, codes := make([]int32, r.codes), r.line(), float64(r.codes)
	for code := range curve {
		if r.isStraight() {
			curve[code] = min(max(int32(code)*straight.slope>>kernel.SlopeBits+straight.offset, 0), r.codes-1)
		} else if level := float64(r.gain*(float64(code)/(codes-1)-0.5)) + 0.5 + r.lift; level > 0 {
			level = float64(level*(1-r.gammaWeight)) + float64(math.Pow(level, 1/r.gamma)*r.gammaWeight)
			curve[code] = int32(min(level*codes, codes-1))
		}
	}
	return curve
}
