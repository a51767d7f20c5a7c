// Package crop is the filter that cuts a rectangle out of a picture, with the options of FFmpeg's.
package crop

import (
	"fmt"
	"image"
	"math"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
	"github.com/gofilter/gofilter/internal/ops/fusion"
)

var variables = geometry.Variables("x", "y", "n", "t", "pos")

// Definition returns the filter "crop".
func Definition() filter.Definition {
	expression := func(text string) filter.Expression { return filter.Expression{Text: text, Variables: variables} }
	return filter.Definition{
		Name:    "crop",
		Summary: "Keep a rectangle of the picture.",
		New: func() filter.Filter {
			return &crop{width: expression("iw"), height: expression("ih"), x: expression("(iw-ow)/2"), y: expression("(ih-oh)/2")}
		},
	}
}

type crop struct {
	width, height, x, y filter.Expression
	keepAspect, exact   bool
	// scaling is that of a scale which is fused into the input, or nil. scaled is what that would give.
	scaling *ops.Scaling
	scaled  frame.Format
	// work is that of the scale. On the host a crop itself copies nothing.
	work float64
}

func (c *crop) Options() []filter.Option {
	return []filter.Option{
		filter.Expr(&c.width, "w", "The width of the rectangle.").AlsoNamed("out_w"),
		filter.Expr(&c.height, "h", "Its height.").AlsoNamed("out_h"),
		filter.Expr(&c.x, "x", "Its left edge, computed for every frame.").Changeable(),
		filter.Expr(&c.y, "y", "Its upper edge.").Changeable(),
		filter.Bool(&c.keepAspect, "keep_aspect", "Stretch the pixels, so that the rectangle has the input's shape on screen."),
		filter.Bool(&c.exact, "exact", "Do not round the size and the corner down to whole chroma samples."),
	}
}

func (c *crop) Traits() filter.Traits {
	traits := geometry.Traits(c.work)
	traits.TimeInvariant, traits.Reopens = false, true // x and y may use t and n
	return traits
}

func (c *crop) rounded(at image.Point, pixel frame.PixelFormat) image.Point {
	if c.exact {
		return at
	}
	return geometry.OnGrid(at, pixel)
}

// size leaves out_w and out_h in the scope unrounded, as FFmpeg does.
func (c *crop) size(in frame.Format) (image.Point, geometry.Scope, error) {
	scope := geometry.NewScope(variables, in)
	scope.Set(0, "n")
	pair, err := scope.Compile(c.width, c.height)
	if err != nil {
		return image.Point{}, scope, err
	}
	width, height := pair.Size(image.Point{})
	size, err := geometry.Whole(math.RoundToEven(width), math.RoundToEven(height))
	if size = c.rounded(size, in.Pixel); err == nil && (min(size.X, size.Y) < 1 || size.X > in.Width || size.Y > in.Height) {
		err = fmt.Errorf("cannot cut %dx%d out of %dx%d", size.X, size.Y, in.Width, in.Height)
	}
	return size, scope, err
}

func (c *crop) Output(inputs []filter.Stream) (frame.Format, error) {
	format := inputs[0].Format
	size, _, err := c.size(format)
	if err != nil {
		return frame.Format{}, err
	}
	if c.keepAspect {
		format.Aspect = geometry.Stretched(format, size.X, size.Y)
	}
	format.Width, format.Height = size.X, size.Y
	return format, nil
}

// Fuse takes in a scale that feeds the crop.
func (c *crop) Fuse(pair fusion.Pair) (filter.Filter, string) {
	scale, isScale := pair.Feeder.Filter.(conversion.Resizing)
	if !isScale || c.scaling != nil {
		return nil, ""
	}
	in, scaled := pair.Feeder.Inputs[0].Format, pair.Feeder.Output.Format
	method, isPlain := scale.Method(in.Pixel)
	if !isPlain || in.SameSamples(scaled) {
		return nil, ""
	}
	fused := *c
	fused.scaling, fused.scaled, fused.work = &ops.Scaling{Size: image.Pt(scaled.Width, scaled.Height), Method: method}, scaled, scale.Traits().Work
	return &fused, "only the part that is kept is scaled"
}

// cutter is a step that gives the part of a picture from a corner on.
type cutter interface {
	Apply(picture *frame.Frame, corner image.Point) (*frame.Frame, error)
	Close()
}

func (c *crop) openCutter(setup filter.Setup) (cutter, error) {
	if c.scaling != nil {
		return ops.NewScaleCrop(setup.Device, setup.Inputs[0].Format, setup.Output, *c.scaling)
	}
	return ops.NewCrop(setup.Device, setup.Inputs[0].Format, setup.Output)
}

func (c *crop) Open(setup filter.Setup) (filter.Processor, error) {
	in := setup.Inputs[0].Format
	if c.scaling != nil {
		in = c.scaled
	}
	size, scope, err := c.size(in)
	if err != nil {
		return nil, err
	}
	p := &processor{options: c, scope: scope, room: image.Pt(in.Width, in.Height).Sub(size)}
	p.corner = p.room.Div(2)
	if p.position, err = scope.Compile(c.x, c.y); err != nil {
		return nil, err
	}
	if p.step, err = c.openCutter(setup); err != nil {
		return nil, err
	}
	return p, nil
}

type processor struct {
	options  *crop
	step     cutter
	scope    geometry.Scope
	position geometry.Pair
	// room is how far the corner can go.
	corner, room image.Point
}

// moved keeps a coordinate within its room, and where it was if the new one is NaN.
func moved(from int, to float64, room int) int {
	if math.IsNaN(to) {
		return from
	}
	return int(math.RoundToEven(min(max(to, 0), float64(room))))
}

func (p *processor) Process(in filter.Input, emit filter.Emit) (err error) {
	if changed, is := in.Changed.(*crop); is {
		if p.position, err = p.scope.Compile(changed.x, changed.y); err != nil {
			return err
		}
	}
	p.scope.Set(float64(in.Number), "n")
	p.scope.Set(in.Seconds, "t")
	x, y := p.position.Corner()
	p.corner = image.Pt(moved(p.corner.X, x, p.room.X), moved(p.corner.Y, y, p.room.Y))
	picture := in.Frames[0]
	corner := p.options.rounded(p.corner, picture.Format().Pixel)
	if !p.options.exact && picture.FieldOrder() != frame.Progressive {
		corner = geometry.OnFieldGrid(corner, picture.Format().Pixel)
	}
	cropped, err := p.step.Apply(picture, corner)
	if err == nil {
		emit(cropped)
	}
	return err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	p.step.Close()
	return nil
}
