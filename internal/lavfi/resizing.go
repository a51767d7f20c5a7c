package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/internal/syntax"
)

// A filter that Resizes tells each new size only to the one right behind it, and filters such as crop go by that.

// FollowSize returns a filter that takes frames of any size, and tells the next one. It converts only if it has to.
func FollowSize() Filter { return Use("scale", "eval", "frame") }

// isGlue reports whether the filter has been inserted only to settle a format.
func (f Filter) isGlue() bool {
	return f.At == syntax.Place{} && (f.Name == "format" || f.Name == "setparams")
}

// hidesSizes reports whether nothing but glue parts a stream from a filter that Resizes. glued says that more follows.
func (s *Spec) hidesSizes(pad Pad, glued bool) bool {
	for pad.Filter != FromInput && s.Filters[pad.Filter].isGlue() {
		pad, glued = s.Filters[pad.Filter].Inputs[0], true
	}
	return glued && s.tellsSizes(pad)
}

// tellsSizes reports whether a stream comes straight from a filter that Resizes. A scale must not take it so: it notices
// a new size only by a frame that differs from what it was told.
func (s *Spec) tellsSizes(pad Pad) bool {
	return pad.Filter != FromInput && s.Filters[pad.Filter].Has(Resizes)
}

// ResizesWithTime reports whether the filter may give several sizes though it takes only one.
func (f Filter) ResizesWithTime() bool { return f.Has(Resizes) && !f.Has(Restarts) }

// PassesSizes reports whether the filter goes by the size of each frame, and may then give several sizes too.
func (f Filter) PassesSizes() bool {
	return f.Has(IgnoresPixels) || f.Has(Resizes) || f.Name == "overlay" || f.Name == "fade" || f.Name == "pad" && f.evaluatesEachFrame()
}

// TakesAnySize reports whether the filter goes by the size of each frame. Others would read or write past its end.
func (f Filter) TakesAnySize() bool { return f.PassesSizes() || f.Scales() || f.Name == "crop" }

func (f Filter) evaluatesEachFrame() bool {
	return slices.Contains([]string{"frame", "1"}, f.Option("eval"))
}

// AdmitAnySize lets an input of the run take pictures of any size, if it goes straight to the top of an overlay.
func (s *Spec) AdmitAnySize(input int) {
	for index, f := range s.Filters {
		if top := slices.Index(f.Inputs, Pad{FromInput, input}); f.IsTop(top) {
			s.AnySize = append(s.AnySize, input)
			entered := s.Extend(f.Inputs[top], FollowSize())
			s.Filters[index].Inputs[top] = entered
		}
	}
}

// beforeAdmission returns a stream as it was before any filter that AdmitAnySize has added.
func (s *Spec) beforeAdmission(pad Pad) Pad {
	for _, input := range s.AnySize {
		if entry := (Pad{FromInput, input}); pad.Filter != FromInput && slices.Contains(s.Filters[pad.Filter].Inputs, entry) {
			return entry
		}
	}
	return pad
}
