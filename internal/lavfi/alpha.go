package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

// IsTop reports whether an input is the one that overlay lays over the other.
func (f Filter) IsTop(input int) bool { return f.Name == "overlay" && input == 1 }

// AppliesAlpha reports whether the filter is known to do more with the alpha of an input than pass it on.
func (f Filter) AppliesAlpha(input int) bool {
	return f.IsTop(input) || f.Has(ReadsAlpha) || f.Has(ConsumesAlpha) || f.Has(TakesBGRA)
}

// TakesPremultiplied reports whether the filter takes the colours of an input to be multiplied by their alpha.
func (f Filter) TakesPremultiplied(input int) bool {
	return f.Name == "unpremultiply" || f.IsTop(input) && slices.Contains([]string{"premultiplied", "1"}, f.Option("alpha"))
}

// KeepsPlaces reports whether each frame that the filter gives has the time and the shapes of one that it has taken.
// That is expected of a filter which can be switched off.
func (f Filter) KeepsPlaces() bool {
	kind, found := av.FindFilter(f.Name)
	return f.Has(keepsPlaces) || found && kind.HasEnable()
}

// PixelFor asks libavfilter which format an output of the filter has, if its inputs come in these and nothing further on
// has a say. An input of sound has none. It returns "" if there is no answer.
func (f Filter) PixelFor(inputs []frame.PixelFormat, output int) frame.PixelFormat {
	var spec Spec
	f.Inputs = nil
	for i, pixel := range inputs {
		if pixel == "" {
			return ""
		}
		f.Inputs = append(f.Inputs, Pad{FromInput, i})
		format := frame.Format{Width: 16, Height: 16, Pixel: pixel, TimeBase: frame.Rational{Num: 1, Den: 25}}
		spec.Inputs = append(spec.Inputs, filter.Stream{Format: format})
	}
	spec.Filters = []Filter{f}
	for i := range f.OutputMedia {
		spec.Outputs = append(spec.Outputs, Output{From: Pad{Index: i}})
	}
	if pixels := ProbeFormats(spec); pixels != nil {
		return pixels[0].Outputs[output]
	}
	return ""
}
