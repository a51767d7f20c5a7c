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
	return glued && pad.Filter != FromInput && s.Filters[pad.Filter].Has(Resizes)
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
