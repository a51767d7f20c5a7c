package scale

import (
	"cmp"
	"fmt"
	"image"
	"strconv"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

var variables = geometry.Variables("ohsub", "ovsub")

// fitting says how a picture that keeps its shape relates to the size that was asked for.
type fitting int

const (
	stretched fitting = iota
	within
	around
)

// sizing is the options that decide the size.
type sizing struct {
	// width and height are expressions, or empty. A width with no height may be a whole size.
	width, height string
	fit           fitting
	multiple      int
	squarePixels  bool
}

func expression(text string) filter.Expression {
	return filter.Expression{Text: text, Variables: variables}
}

func dimension(field *string, name, initial, help string) filter.Option {
	return filter.Option{Name: name, Help: help, Values: "an expression", Default: initial, Set: func(text string) error {
		*field = text
		_, err := expression(text).Compile()
		if _, _, isSize := av.ParseSize(text); err != nil && !isSize {
			return leftToLibav(err) // which has more variables
		}
		return nil
	}}
}

func (s *sizing) setSize(text string) error {
	width, height, ok := av.ParseSize(text)
	if !ok {
		return fmt.Errorf("%q is not a size such as 1280x720", text)
	}
	s.width, s.height = strconv.Itoa(width), strconv.Itoa(height)
	return nil
}

// asked returns the size as it was written, in which a side may be negative.
func (s *sizing) asked(in frame.Format) (image.Point, error) {
	if width, height, isSize := av.ParseSize(s.width); isSize && s.height == "" {
		return image.Pt(width, height), nil
	}
	pair, err := geometry.NewScope(variables, in).Compile(expression(cmp.Or(s.width, "iw")), expression(cmp.Or(s.height, "ih")))
	if err != nil {
		return image.Point{}, err
	}
	return geometry.Whole(pair.Size(image.Pt(in.Width, in.Height)))
}

// inShape returns the multiple nearest to length * num / den.
func inShape(length, num, den, multiple int) int {
	return geometry.Proportion(length, num, den*multiple) * multiple
}

// shape returns the ratio of width to height that a derived side keeps.
func (s *sizing) shape(in frame.Format) image.Point {
	if s.squarePixels && in.Aspect.Num > 0 {
		return image.Pt(in.Width*in.Aspect.Num, in.Height*in.Aspect.Den)
	}
	return image.Pt(in.Width, in.Height)
}

func (s *sizing) sizeFor(in frame.Format) (image.Point, error) {
	size, err := s.asked(in)
	shape := s.shape(in)
	switch {
	case err != nil:
		return size, err
	case size.X < 0 && size.Y < 0:
		size = image.Pt(in.Height*shape.X/shape.Y, in.Height)
	case size.X < 0:
		size.X = inShape(size.Y, shape.X, shape.Y, -size.X)
	case size.Y < 0:
		size.Y = inShape(size.X, shape.Y, shape.X, -size.Y)
	}
	return s.fitted(size, shape), nil
}

func (s *sizing) fitted(size, shape image.Point) image.Point {
	rounding := 1
	if av.ScaleFitsToNearestMultiple {
		rounding = s.multiple
	}
	width, height := inShape(size.Y, shape.X, shape.Y, rounding), inShape(size.X, shape.Y, shape.X, rounding)
	switch s.fit {
	case within:
		return image.Pt(min(width, size.X), min(height, size.Y)).Div(s.multiple).Mul(s.multiple)
	case around:
		return image.Pt(max(width, size.X)+s.multiple-1, max(height, size.Y)+s.multiple-1).Div(s.multiple).Mul(s.multiple)
	default:
		return size
	}
}
