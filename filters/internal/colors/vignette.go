package colors

import (
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops/point"
)

// Vignette returns the filter "vignette".
func Vignette() filter.Definition {
	return filter.Definition{Name: "vignette", Summary: "Darken the corners as a lens does, or undo that.", New: func() filter.Filter {
		expression := func(text string) filter.Expression {
			return filter.Expression{Text: text, Variables: slices.Concat(frameVariables, []string{"w", "h"})}
		}
		return &vignette{angle: expression("PI/5"), x: expression("w/2"), y: expression("h/2"), dither: true, aspect: 1}
	}}
}

type vignette struct {
	point.Fuser
	angle, x, y                  filter.Expression
	backward, everyFrame, dither bool
	aspect                       float64
}

func (v *vignette) Options() []filter.Option {
	either := func(off, on string) []filter.Choice[bool] {
		return []filter.Choice[bool]{{Name: off, Aliases: []string{"0"}}, {Name: on, Value: true, Aliases: []string{"1"}}}
	}
	aspect := filter.Float(&v.aspect, "aspect", 0.001, 1000, "The width of the lit area over its height.")
	setAspect := aspect.Set
	aspect.Set = func(text string) error {
		if err := setAspect(text); err != nil {
			return unsupported("%w", err) // FFmpeg also takes 16:9
		}
		return nil
	}
	return []filter.Option{
		filter.Expr(&v.angle, "angle", "The lens's angle to the corners, in radians. From 0 to PI/2.").AlsoNamed("a").Changeable(),
		filter.Expr(&v.x, "x0", "The centre's distance from the left.").Changeable(),
		filter.Expr(&v.y, "y0", "Its distance from the top.").Changeable(),
		filter.OneOf(&v.backward, "mode", either("forward", "backward"), "Darken the corners, or brighten them."),
		filter.OneOf(&v.everyFrame, "eval", either("init", "frame"), "Evaluate the expressions once, or for each frame."),
		filter.Bool(&v.dither, "dither", "Hide the steps between codes."),
		aspect,
	}
}

func (*vignette) Traits() filter.Traits { return traitsOf(lightWork) }

func (v *vignette) Output(inputs []filter.Stream) (frame.Format, error) {
	return outputOf(inputs[0], v.Traits())
}

func (v *vignette) Open(setup filter.Setup) (filter.Processor, error) { return point.Open(v, setup) }

func (*vignette) Link(stream, _ filter.Stream) (point.Link, bool) {
	return point.Link{Open: func() point.Stager { return (&lens{stream: stream}).stageFor }}, true
}

// lens follows a vignette through one stream.
type lens struct {
	stream     filter.Stream
	evaluators [3]evaluator
	// settled is the filter whose expressions have been evaluated once and for all.
	settled *vignette
	last    latest[[3]float64]
}

// As in FFmpeg, expressions that need the time are evaluated for each frame whatever eval says.
func (l *lens) stageFor(now filter.Filter, in filter.Input) (_ *kernel.Stage, err error) {
	v, format := now.(*vignette), l.stream.Format
	if v == l.settled {
		return l.last.stage, nil
	}
	width, height, unknown := float64(format.Width), float64(format.Height), math.NaN()
	variables := append(variablesAt(in, l.stream), width, height)
	values := [3]float64{unknown}
	if !v.everyFrame {
		timeless := slices.Concat([]float64{unknown, unknown, unknown}, variables[3:])
		values, err = evaluate(l.evaluators[:], timeless, v.angle, v.x, v.y)
	}
	if l.settled = v; err == nil && slices.ContainsFunc(values[:], math.IsNaN) {
		l.settled = nil
		values, err = evaluate(l.evaluators[:], variables, v.angle, v.x, v.y)
	}
	const far = 1 << 20
	values = [3]float64{within(values[0], 0, math.Pi/2, 0), within(values[1], -far, far, width/2), within(values[2], -far, far, height/2)}
	return l.last.of(values, func(values [3]float64) *kernel.Stage { return v.stage(values[0], values[1], values[2], format) }), err
}

func (v *vignette) stage(angle, x, y float64, format frame.Format) *kernel.Stage {
	shiftX, shiftY := format.Pixel.ChromaShift()
	reachSquared := float64(format.Width*format.Width+format.Height*format.Height) / 4
	params := kernel.VignetteParams{
		X:            kernel.VignetteAxis{Centre: float32(x), Scale: 1, Shift: int32(shiftX), Last: int32(format.Width - 1)},
		Y:            kernel.VignetteAxis{Centre: float32(y), Scale: 1, Shift: int32(shiftY), Last: int32(format.Height - 1)},
		AngleSquared: float32(angle * angle / reachSquared), ReachSquared: float32(reachSquared),
		Dither: float32(flag(v.dither)), Backward: flag(v.backward), Depth: int32(format.Pixel.Depth()),
	}
	switch pixelShape := format.Aspect.Float(); {
	case pixelShape > 1:
		params.X.Scale = float32(pixelShape / v.aspect)
	case pixelShape > 0:
		params.Y.Scale = float32(v.aspect / pixelShape)
	default:
		params.Y.Scale = float32(v.aspect)
	}
	return new(kernel.VignetteStage(params, nil))
}
