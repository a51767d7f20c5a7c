// Package rotate is the filter that turns a picture by any angle, with the options of FFmpeg's.
package rotate

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/ops"
)

// av.ParseRotation needs the size first.
var variables = []string{"iw", "ih", "in_w", "in_h", "ow", "oh", "out_w", "out_h", "hsub", "vsub", "n", "t"}

// Definition returns the filter "rotate".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "rotate",
		Summary: "Turn the picture by any angle.",
		New: func() filter.Filter {
			return &rotate{angle: "0", width: "iw", height: "ih", fill: color.NRGBA{A: math.MaxUint8}, bilinear: true}
		},
	}
}

type rotate struct {
	angle, width, height  string
	fill                  color.NRGBA
	bilinear, weighsAlpha bool
}

func (r *rotate) Options() []filter.Option {
	return []filter.Option{
		expression(&r.angle, "angle", "The angle in radians, clockwise.").AlsoNamed("a").Changeable(),
		expression(&r.width, "out_w", "The width of the result.").AlsoNamed("ow"),
		expression(&r.height, "out_h", "Its height.").AlsoNamed("oh"),
		geometry.FillOption(&r.fill, "fillcolor", "black", "The colour of what the picture does not cover.").AlsoNamed("c"),
		filter.Bool(&r.bilinear, "bilinear", "Interpolate. Off takes single pixels."),
	}
}

func expression(field *string, name, help string) filter.Option {
	return filter.Option{Name: name, Help: help, Values: "an expression", Default: *field, Set: func(text string) error {
		if _, err := av.ParseRotation(text, variables); err != nil {
			return fmt.Errorf("%w (the variables are %s)", err, strings.Join(variables, ", "))
		}
		*field = text
		return nil
	}}
}

func (*rotate) Traits() filter.Traits {
	traits := geometry.Traits(1.5)
	traits.TimeInvariant, traits.Reopens, traits.Enable, traits.Fallback = false, true, true, filter.FallbackByFormat
	return traits
}

// WeighingAlpha implements conversion.Weighing.
func (r *rotate) WeighingAlpha() filter.Filter {
	weighing := *r
	weighing.weighsAlpha = true
	return &weighing
}

// scopeFor returns the variables with the size of the result among them, and that size.
func (r *rotate) scopeFor(in frame.Format) (_ geometry.Scope, width, height float64, _ error) {
	scope := geometry.NewScope(variables, in)
	across, acrossErr := av.ParseRotation(r.width, variables)
	down, downErr := av.ParseRotation(r.height, variables)
	if err := errors.Join(acrossErr, downErr); err != nil {
		return scope, 0, 0, err
	}
	width, height = scope.Pair(across.Eval, down.Eval).Size(image.Point{})
	return scope, width, height, nil
}

func (r *rotate) Output(inputs []filter.Stream) (frame.Format, error) {
	format := inputs[0].Format
	_, width, height, err := r.scopeFor(format)
	if err != nil {
		return frame.Format{}, err
	}
	size, err := geometry.Whole(width+0.5, height+0.5)
	if format.Width, format.Height = size.X, size.Y; err == nil && (!ops.CanRotate(inputs[0].Format) || !ops.CanRotate(format)) {
		err = fault.Mark(errors.ErrUnsupported, fmt.Errorf("cannot turn %v into %dx%d", inputs[0].Format, size.X, size.Y))
	}
	return format, err
}

func (r *rotate) Open(setup filter.Setup) (filter.Processor, error) {
	in := setup.Inputs[0]
	scope, _, _, scopeErr := r.scopeFor(in.Format)
	angle, angleErr := av.ParseRotation(r.angle, variables)
	if err := errors.Join(scopeErr, angleErr); err != nil {
		return nil, err
	}
	step, err := ops.NewRotate(setup.Device, in.Format, setup.Output, ops.RotateSettings{
		Fill: ops.CanvasOf(in.Format, in.Matrix, in.Matrix).FromSDR(r.fill), Matrix: in.Matrix, Bilinear: r.bilinear, WeighsAlpha: r.weighsAlpha,
	})
	return &processor{step: step, scope: scope, text: r.angle, angle: angle, keepsSize: setup.Output.SameSamples(in.Format)}, err
}

type processor struct {
	step  *ops.Rotate
	scope geometry.Scope
	// angle is compiled from text.
	text      string
	angle     *av.Expression
	keepsSize bool
}

func (p *processor) Process(in filter.Input, emit filter.Emit) (err error) {
	if changed, is := in.Changed.(*rotate); is && changed.angle != p.text {
		if p.angle, err = av.ParseRotation(changed.angle, variables); err != nil {
			return err
		}
		p.text = changed.angle
	}
	var angle float64
	if !in.Disabled {
		p.scope.Set(float64(in.Number), "n")
		p.scope.Set(in.Seconds, "t")
		angle = p.scope.Eval(p.angle.Eval)
	}
	if angle == 0 && p.keepsSize {
		emit(in.Frames[0].Ref())
		return nil
	}
	result, err := p.step.Apply(in.Frames[0], angle)
	if err == nil {
		emit(result)
	}
	return err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	p.step.Close()
	return nil
}
