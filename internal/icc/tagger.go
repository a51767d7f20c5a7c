package icc

import (
	"cmp"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Tagger gives the pictures of one stream the tags that their profiles stand for.
type Tagger struct {
	// wasWide says that a picture has had a wide gamut.
	wasWide bool
}

// Tag leaves alone a picture that names its primaries. standsAlone says that those before it tell nothing of it.
func (t *Tagger) Tag(f *frame.Frame, standsAlone bool) {
	format := f.Format()
	if format.Primaries == "" {
		primaries, transfer := Profile(av.FrameAt(f.AVFrame()).ICCProfile()).WideSpace()
		if primaries == "" && t.wasWide && standsAlone { // a graph would take it for one like the first
			primaries, transfer = frame.PrimariesBT709, frame.TransferSRGB
		}
		if primaries != "" {
			format.Primaries, format.Transfer = primaries, cmp.Or(format.Transfer, transfer)
			f.Retag(format)
		}
	}
	t.wasWide = t.wasWide || format.Primaries.IsWide()
}
