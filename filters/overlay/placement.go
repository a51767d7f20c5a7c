package overlay

import (
	"errors"
	"image"
	"math"
	"reflect"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

var variableNames = []string{
	"x", "y", "n", "t", "pos", "main_w", "W", "main_h", "H", "overlay_w", "w", "overlay_h", "h", "hsub", "vsub", "iw", "ih",
}

func expression(text string) filter.Expression {
	return filter.Expression{Text: text, Variables: variableNames}
}

// placing is the options that say where and how the top is shown.
type placing struct {
	x, y, width, height, opacity filter.Expression
	everyFrame                   bool
}

// placement is what they come to at one moment.
type placement struct {
	corner, size image.Point
	opacity      float64
}

// inscribing centres a top of another shape than the output's in the place that one of that shape would fill.
func (p placement) inscribing(top, output frame.Format) placement {
	const tolerance = 0.01 // as for any stream that is fitted
	wider := shapeIn(top, output) * float64(output.Height) / float64(output.Width)
	if math.Abs(wider-1) < tolerance {
		return p
	}
	size := image.Pt(side(math.Round(float64(p.size.X)*min(wider, 1))), side(math.Round(float64(p.size.Y)/max(wider, 1))))
	p.corner, p.size = p.corner.Add(p.size.Sub(size).Div(2)), size
	return p
}

// formula is a compiled expression.
type formula struct {
	text    string
	compute func([]float64) float64
}

// set keeps the state of an expression that has not changed.
func (f *formula) set(expression filter.Expression) (err error) {
	if f.compute == nil || expression.Text != f.text {
		f.text = expression.Text
		f.compute, err = expression.Compile()
	}
	return err
}

// placer computes placements.
type placer struct {
	options                placing
	scope                  geometry.Scope
	corner                 geometry.Pair
	width, height, opacity formula
	// last is for a top of this size, which is zero if the options have changed since.
	last placement
	top  image.Point
}

func newPlacer(output frame.Format) *placer {
	scope := geometry.NewScope(variableNames, output)
	scope.Set(float64(output.Width), "main_w", "W")
	scope.Set(float64(output.Height), "main_h", "H")
	return &placer{scope: scope}
}

func (p *placer) use(options placing) (err error) {
	if options.x.Text != p.options.x.Text || options.y.Text != p.options.y.Text {
		p.scope.Set(math.NaN(), "x", "y")
		p.corner, err = p.scope.Compile(options.x, options.y)
	}
	if !reflect.DeepEqual(options, p.options) {
		p.options, p.top = options, image.Point{}
	}
	return errors.Join(err, p.width.set(options.width), p.height.set(options.height), p.opacity.set(options.opacity))
}

func (p *placer) at(in filter.Input, top image.Point) placement {
	switch {
	case p.options.everyFrame:
		// FFmpeg's overlay counts the frame in hand, so that tuned expressions see the first as 1.
		p.scope.Set(float64(in.Number+1), "n")
		p.scope.Set(in.Seconds, "t")
	case top == p.top:
		return p.last
	default:
		p.scope.Set(0, "n")
		p.scope.Set(math.NaN(), "t")
	}
	p.scope.Set(float64(top.X), "overlay_w", "w", "iw")
	p.scope.Set(float64(top.Y), "overlay_h", "h", "ih")
	size := sizeFor(top, p.scope.Eval(p.width.compute), p.scope.Eval(p.height.compute))
	p.scope.Set(float64(size.X), "overlay_w", "w")
	p.scope.Set(float64(size.Y), "overlay_h", "h")
	x, y := p.corner.Corner()
	p.top, p.last = top, placement{image.Pt(coordinate(x), coordinate(y)), size, bounded(p.scope.Eval(p.opacity.compute), 0, 1, 0)}
	return p.last
}

func bounded(value, low, high, ifNaN float64) float64 {
	if math.IsNaN(value) {
		return ifNaN
	}
	return min(max(value, low), high)
}

// coordinate takes NaN for out of sight, which is how FFmpeg's users hide the picture.
func coordinate(value float64) int {
	const outOfSight = 1 << 24
	return int(bounded(value, -outOfSight, outOfSight, outOfSight))
}

// maxScaledSide bounds the tables of a scale. Only the part of a picture that shows has to fit in memory.
const maxScaledSide = 1 << 17

func side(value float64) int { return int(bounded(value, -maxScaledSide, maxScaledSide, 0)) }

// sizeFor takes a side of -N for the multiple of N that best keeps the shape, as scale does.
func sizeFor(own image.Point, width, height float64) image.Point {
	inShape := func(length, num, den, multiple int) int {
		return min(max(geometry.Proportion(length, num, den*multiple), 1)*multiple, maxScaledSide)
	}
	size := image.Pt(side(width), side(height))
	switch {
	case size.X < 0 && size.Y < 0:
		return own
	case size.X < 0:
		size.X = inShape(size.Y, own.X, own.Y, -size.X)
	case size.Y < 0:
		size.Y = inShape(size.X, own.Y, own.X, -size.Y)
	}
	return size
}
