// Package geometry is what the filters share that resize, cut, pad and turn pictures.
package geometry

import (
	"image"
	"image/color"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

var reshapable = sync.OnceValue(func() []frame.PixelFormat { return lavfi.PixelFormats(ops.CanReshape) })

// YUV returns the formats among those of Traits that are not RGB.
func YUV() []frame.PixelFormat {
	return slices.DeleteFunc(slices.Clone(reshapable()), frame.PixelFormat.IsRGB)
}

// FillOption declares the colour of what no picture covers. FFmpeg leaves that unwritten for "none", which here is
// transparent black.
func FillOption(field *color.NRGBA, name, initial, help string) filter.Option {
	option := filter.Color(field, name, help)
	setColor := option.Set
	option.Values, option.Default = option.Values+", or none", initial
	option.Set = func(text string) error {
		if text == "none" {
			text = "black@0"
		}
		return setColor(text)
	}
	return option
}

// Traits returns those of a filter that does so much work. No picture is converted just to be resized or
// turned, since libavfilter's filter takes any format and gives the same picture.
func Traits(work float64) filter.Traits {
	return filter.Traits{
		Inputs: []filter.Pad{{Pixels: slices.Clone(reshapable())}},
		CUDA:   true, OpenCL: true, Work: work, TimeInvariant: true, Resumable: true, Fallback: filter.FallbackAfterLibavfilter,
	}
}

// Stretched returns the shape of a pixel after its picture has been resized without changing its shape.
func Stretched(in frame.Format, width, height int) frame.Rational {
	if in.Aspect.Num == 0 {
		return in.Aspect
	}
	stretch := av.Reduce(height*in.Width, width*in.Height)
	return frame.Rational(av.Reduce(stretch.Num*in.Aspect.Num, stretch.Den*in.Aspect.Den))
}

// OnFieldGrid rounds a corner in an interlaced picture down to whole chroma rows of a field. Between those, each
// field would get the colour of the other.
func OnFieldGrid(at image.Point, pixel frame.PixelFormat) image.Point {
	if _, y := pixel.ChromaShift(); y > 0 {
		at.Y &^= 2<<y - 1
	}
	return at
}
