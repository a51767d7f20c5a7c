package lavfi

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/icc"
)

// player does for the pictures of a filter that plays a file what a pipeline does for those of an input.
type player struct{ tagger icc.Tagger }

func (p *player) complete(f *frame.Frame) {
	p.tagger.Tag(f, true)
	// A PNG has this flag if its file holds a coarse picture first. The filter does not tell its codec.
	if f.FieldOrder() == frame.BottomFieldFirst && !IsYUV(f.Format().Pixel) {
		f.SetFieldOrder(frame.Progressive)
	}
}

// plays reports whether a stream is video that comes straight from a file.
func (s *Spec) plays(pad Pad) bool {
	return pad.Filter != FromInput && s.Filters[pad.Filter].Has(PlaysFile) && s.Filters[pad.Filter].givesVideo(pad.Index)
}
