// Package pad is the filter that puts a border around a picture, with the options of FFmpeg's.
package pad

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

var variables = geometry.Variables("x", "y")

// Definition returns the filter "pad".
func Definition() filter.Definition {
	expression := func(text string) filter.Expression { return filter.Expression{Text: text, Variables: variables} }
	return filter.Definition{
		Name:    "pad",
		Aliases: []string{"pad_cuda"},
		Summary: "Put a border around the picture.",
		New: func() filter.Filter {
			return &pad{
				width: expression("iw"), height: expression("ih"), x: expression("0"), y: expression("0"),
				color: color.NRGBA{A: math.MaxUint8},
			}
		},
	}
}

type pad struct {
	width, height, x, y filter.Expression
	color               color.NRGBA
	aspect              av.Rational
}

func (p *pad) Options() []filter.Option {
	return []filter.Option{
		filter.Expr(&p.width, "w", "The width with the border; 0 is the input's.").AlsoNamed("width"),
		filter.Expr(&p.height, "h", "The height with it.").AlsoNamed("height"),
		filter.Expr(&p.x, "x", "The left edge of the picture, which is centred if it would not fit there.").Changeable(),
		filter.Expr(&p.y, "y", "Its upper edge.").Changeable(),
		filter.Color(&p.color, "color", "The colour of the border.").Changeable(),
		filter.OneOf(new(bool), "eval", []filter.Choice[bool]{{Name: "init", Aliases: []string{"0"}}}, "When the expressions are computed."),
		{Name: "aspect", Help: "Grow further, to this shape on screen.", Values: "a ratio", Default: "0", Set: p.setAspect},
	}
}

func (p *pad) setAspect(text string) error {
	var ok bool
	if p.aspect, ok = av.ParseRatio(text); !ok || p.aspect.Num < 0 {
		return fmt.Errorf("%q is not a ratio such as 16/9", text)
	}
	return nil
}

func (*pad) Traits() filter.Traits { return geometry.Traits(0.3) }

// layout is the size of the result, and the part of it that shows the input.
type layout struct {
	size   image.Point
	window image.Rectangle
}

func (p *pad) layOut(in frame.Format) (layout, error) {
	scope, inner := geometry.NewScope(variables, in), image.Pt(in.Width, in.Height)
	sizes, sizeErr := scope.Compile(p.width, p.height)
	position, positionErr := scope.Compile(p.x, p.y)
	if err := errors.Join(sizeErr, positionErr); err != nil {
		return layout{}, err
	}
	size, err := geometry.Whole(sizes.Size(inner))
	if err != nil {
		return layout{}, err
	}
	size = p.grownToAspect(size, in, scope)
	x, y := position.Corner()
	corner := image.Pt(placed(x, size.X-inner.X), placed(y, size.Y-inner.Y))
	size, corner = geometry.OnGrid(size, in.Pixel), geometry.OnGrid(corner, in.Pixel)
	if !(image.Rectangle{Max: inner}).Add(corner).In(image.Rectangle{Max: size}) {
		return layout{}, fmt.Errorf("%dx%d does not fit at %d,%d in %dx%d", inner.X, inner.Y, corner.X, corner.Y, size.X, size.Y)
	}
	// As in FFmpeg, the border covers a last column that has only half a chroma sample.
	inner.X = geometry.OnGrid(inner, in.Pixel).X
	return layout{size, image.Rectangle{Max: inner}.Add(corner)}, nil
}

func (p *pad) grownToAspect(size image.Point, in frame.Format, scope geometry.Scope) image.Point {
	if p.aspect.Num == 0 || p.aspect.Den == 0 {
		return size
	}
	pixel := cmp.Or(in.Aspect, frame.Rational{Num: 1, Den: 1})
	across, down := p.aspect.Num*pixel.Den, p.aspect.Den*pixel.Num
	if height := geometry.Proportion(size.X, down, across); size.Y < height {
		size.Y = height
		scope.Set(float64(size.Y), "out_h", "oh")
	} else {
		size.X = geometry.Proportion(size.Y, across, down)
		scope.Set(float64(size.X), "out_w", "ow")
	}
	return size
}

// placed centres a picture that does not fit where it was asked to be.
func placed(at float64, room int) int {
	if at > -1 && at < float64(room+1) {
		return int(at)
	}
	return max(room/2, 0)
}

func (p *pad) Output(inputs []filter.Stream) (frame.Format, error) {
	format := inputs[0].Format
	l, err := p.layOut(format)
	format.Width, format.Height = l.size.X, l.size.Y
	return format, err
}

func (p *pad) Open(setup filter.Setup) (filter.Processor, error) {
	border, err := p.openBorder(setup)
	return &processor{border, setup}, err
}

type processor struct {
	filter.Processor
	setup filter.Setup
}

func (p *processor) Process(in filter.Input, emit filter.Emit) error {
	if changed, is := in.Changed.(*pad); is {
		border, err := changed.openBorder(p.setup)
		if err != nil {
			return err
		}
		old := p.Processor
		defer old.Close()
		p.Processor = border
	}
	return p.Processor.Process(in, emit)
}

func (p *pad) openBorder(setup filter.Setup) (filter.Processor, error) {
	in := setup.Inputs[0]
	l, err := p.layOut(in.Format)
	if err != nil {
		return nil, err
	}
	if l.window.Size() == l.size {
		return conversion.Chain{}, nil
	}
	return conversion.Opened(conversion.ByFlags(func(fields bool) (conversion.Step, error) {
		settings := ops.PadSettings{Window: l.window, Color: ops.CanvasOf(in.Format, in.Matrix, in.Matrix).FromSDR(p.color), Matrix: in.Matrix}
		if fields {
			settings.Window = l.window.Sub(l.window.Min).Add(geometry.OnFieldGrid(l.window.Min, in.Format.Pixel))
		}
		return ops.NewPad(setup.Device, in.Format, setup.Output, settings)
	}))
}
