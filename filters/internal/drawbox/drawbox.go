// Package drawbox is the filter that draws a rectangle, with the options of FFmpeg's.
package drawbox

import (
	"image"
	"image/color"
	"math"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

var variables = []string{"in_w", "iw", "in_h", "ih", "sar", "dar", "hsub", "vsub", "x", "y", "w", "h", "t", "fill"}

// Definition returns the filter "drawbox".
func Definition() filter.Definition {
	expression := func(text string) filter.Expression { return filter.Expression{Text: text, Variables: variables} }
	return filter.Definition{
		Name:    "drawbox",
		Summary: "Draw a filled or a hollow rectangle.",
		New: func() filter.Filter {
			zero := expression("0")
			return &drawbox{x: zero, y: zero, width: zero, height: zero, thickness: expression("3"), color: color.NRGBA{A: math.MaxUint8}}
		},
	}
}

type drawbox struct {
	x, y, width, height, thickness filter.Expression
	color                          color.NRGBA
	invert, replace                bool
}

func (d *drawbox) Options() []filter.Option {
	paint := filter.Color(&d.color, "color", "Its colour, which may be translucent, as black@0.5 is.").AlsoNamed("c").Changeable()
	setColor := paint.Set
	paint.Values += ", or invert"
	paint.Set = func(text string) error {
		if d.invert = text == "invert"; d.invert {
			return nil
		}
		return setColor(text)
	}
	return []filter.Option{
		filter.Expr(&d.x, "x", "The left edge of the box.").Changeable(),
		filter.Expr(&d.y, "y", "Its upper edge.").Changeable(),
		filter.Expr(&d.width, "width", "Its width; 0 is the picture's.").AlsoNamed("w").Changeable(),
		filter.Expr(&d.height, "height", "Its height, likewise.").AlsoNamed("h").Changeable(),
		paint,
		filter.Expr(&d.thickness, "thickness", "The width of its lines, or fill.").AlsoNamed("t").Changeable(),
		filter.Bool(&d.replace, "replace", "On a picture with alpha, write the colour and its alpha without mixing.").Changeable(),
	}
}

func (*drawbox) Traits() filter.Traits {
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: geometry.YUV()}}, CUDA: true, OpenCL: true, Work: 0.1, Enable: true, TimeInvariant: true, Fallback: filter.FallbackByFormat,
	}
}

func (*drawbox) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

// edges returns the outside and the inside of the lines.
func (d *drawbox) edges(in frame.Format) (outer, inner image.Rectangle, _ error) {
	const rounds, farthest = 6, 1 << 29 // the expressions may refer to each other in any order
	scope := geometry.NewScope(variables, in)
	shiftX, shiftY := in.Pixel.ChromaShift()
	scope.Set(float64(shiftX), "hsub")
	scope.Set(float64(shiftY), "vsub")
	var x, y, width, height, thickness int
	for range rounds {
		for _, step := range []struct {
			expression filter.Expression
			name       string
			result     *int
			fill       func() int
		}{
			{d.x, "x", &x, func() int { return in.Width }}, {d.y, "y", &y, func() int { return in.Height }},
			{d.width, "w", &width, func() int { return in.Width - x }}, {d.height, "h", &height, func() int { return in.Height - y }},
			{d.thickness, "t", &thickness, func() int { return math.MaxInt32 }},
		} {
			compute, err := step.expression.Compile()
			if err != nil {
				return outer, inner, err
			}
			scope.Set(float64(step.fill()), "fill")
			value := scope.Eval(compute)
			if scope.Set(value, step.name); math.IsNaN(value) {
				value = -farthest
			}
			*step.result = int(min(max(value, -farthest), farthest))
		}
	}
	if width <= 0 {
		width = in.Width
	}
	if height <= 0 {
		height = in.Height
	}
	outer = image.Rect(x, y, x+width, y+height)
	return outer, outer.Inset(max(thickness, 0)), nil
}

func (d *drawbox) Open(setup filter.Setup) (filter.Processor, error) {
	box, err := ops.NewBox(setup.Device, setup.Inputs[0].Format)
	if err != nil {
		return nil, err
	}
	p := &processor{box, setup.Inputs[0]}
	if err := p.use(d); err != nil {
		box.Close()
		return nil, err
	}
	return p, nil
}

type processor struct {
	box *ops.Box
	in  filter.Stream
}

func (p *processor) use(d *drawbox) error {
	outer, inner, err := d.edges(p.in.Format)
	paint := ops.CanvasOf(p.in.Format, p.in.Matrix, p.in.Matrix).FromSDR(d.color)
	p.box.Set(ops.BoxSettings{Outer: outer, Inner: inner, Color: paint, Matrix: p.in.Matrix, Replace: d.replace, Invert: d.invert})
	return err
}

func (p *processor) Process(in filter.Input, emit filter.Emit) error {
	if changed, is := in.Changed.(*drawbox); is {
		if err := p.use(changed); err != nil {
			return err
		}
	}
	if !in.Writable || in.Disabled {
		return conversion.Chain{p.box}.Process(in, emit)
	}
	err := p.box.DrawOn(in.Frames[0])
	if err == nil {
		emit(in.Frames[0].Ref())
	}
	return err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	p.box.Close()
	return nil
}
