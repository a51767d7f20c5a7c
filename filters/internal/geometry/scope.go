package geometry

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

var sharedVariables = []string{"in_w", "iw", "in_h", "ih", "out_w", "ow", "out_h", "oh", "a", "sar", "dar", "hsub", "vsub"}

// Variables returns the names that all these filters' expressions know, and a filter's own.
func Variables(own ...string) []string { return slices.Concat(sharedVariables, own) }

// Scope holds the values of the variables for one input. Those that have not been set are NaN.
type Scope struct {
	names  []string
	values []float64
}

// NewScope sets the variables that describe the input.
func NewScope(names []string, in frame.Format) Scope {
	s := Scope{names, slices.Repeat([]float64{math.NaN()}, len(names))}
	shape, aspect := float64(in.Width)/float64(in.Height), cmp.Or(in.Aspect.Float(), 1)
	grid := Grid(in.Pixel)
	s.Set(float64(in.Width), "in_w", "iw")
	s.Set(float64(in.Height), "in_h", "ih")
	s.Set(shape, "a")
	s.Set(aspect, "sar")
	s.Set(shape*aspect, "dar")
	s.Set(float64(grid.X), "hsub", "ohsub")
	s.Set(float64(grid.Y), "vsub", "ovsub")
	return s
}

// Set gives a value to those of the names that the scope has.
func (s Scope) Set(value float64, names ...string) {
	for i, name := range s.names {
		if slices.Contains(names, name) {
			s.values[i] = value
		}
	}
}

// Eval computes an expression that has been compiled for the scope's names.
func (s Scope) Eval(expression func([]float64) float64) float64 { return expression(s.values) }

// Pair is two compiled expressions, each of which may use the other's result.
type Pair struct {
	scope         Scope
	first, second func([]float64) float64
}

// Compile returns a pair that is computed in the scope.
func (s Scope) Compile(first, second filter.Expression) (Pair, error) {
	one, firstErr := first.Compile()
	other, secondErr := second.Compile()
	return s.Pair(one, other), errors.Join(firstErr, secondErr)
}

// Pair is Compile for expressions that have been compiled.
func (s Scope) Pair(first, second func([]float64) float64) Pair { return Pair{s, first, second} }

// Size computes a width and a height, and sets out_w and out_h. A result of 0 becomes that of blank.
func (p Pair) Size(blank image.Point) (width, height float64) {
	return p.solve([]string{"out_w", "ow"}, []string{"out_h", "oh"}, blank)
}

// Corner computes and sets x and y.
func (p Pair) Corner() (x, y float64) { return p.solve([]string{"x"}, []string{"y"}, image.Point{}) }

// solve takes the first twice, since it may depend on the second.
func (p Pair) solve(firstNames, secondNames []string, blank image.Point) (first, second float64) {
	compute := func(expression func([]float64) float64, names []string, blank int) float64 {
		value := expression(p.scope.values)
		if blank != 0 && math.Abs(value) < 1 {
			value = float64(blank)
		}
		p.scope.Set(value, names...)
		return value
	}
	compute(p.first, firstNames, blank.X)
	second = compute(p.second, secondNames, blank.Y)
	return compute(p.first, firstNames, blank.X), second
}

// Whole cuts off the fractions of a computed size, which may be negative.
func Whole(width, height float64) (image.Point, error) {
	if !(math.Abs(width) <= math.MaxInt32 && math.Abs(height) <= math.MaxInt32) {
		return image.Point{}, fmt.Errorf("the size comes to %gx%g; an expression may refer to itself, or to what is not known yet", width, height)
	}
	return image.Pt(int(width), int(height)), nil
}

// Grid returns the pixels that one chroma sample spans.
func Grid(pixel frame.PixelFormat) image.Point {
	x, y := pixel.ChromaShift()
	return image.Pt(1<<x, 1<<y)
}

// OnGrid rounds down to whole chroma samples.
func OnGrid(at image.Point, pixel frame.PixelFormat) image.Point {
	return at.Sub(at.Mod(image.Rectangle{Max: Grid(pixel)}))
}

// Proportion returns length * num / den, rounded to nearest.
func Proportion(length, num, den int) int {
	return int(math.Round(float64(length) * float64(num) / float64(den)))
}
