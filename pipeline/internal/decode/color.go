package decode

import (
	"cmp"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// completeColor gives each picture what is known of its colours. A container says that once, and a bitstream may
// say it only at keyframes.
func (d *Decoder) completeColor(f *frame.Frame) {
	picture := stage.AVFrame(f)
	f.Retag(withNamedColor(f.Format(), d.namedColor))
	picture.OfferICCProfile(d.Stream.ICCProfile())
	d.tagger.Tag(f, d.Input.Pictures || d.Stream.Codec.String() == "png" || d.Stream.Codec.String() == "mjpeg")
	if transfer := f.Format().Transfer; transfer != "" && !transfer.IsHDR() {
		d.hdr = av.StaticHDR{}
		return
	}
	d.hdr = picture.StaticHDR().Or(d.hdr).Or(d.Stream.StaticHDR())
	picture.OfferStaticHDR(d.hdr)
}

// withNamedColor lets the user's tags overrule a picture's. Some decoders would ignore them, even for one that has none.
func withNamedColor(format frame.Format, named av.Color) frame.Format {
	format.Primaries, format.Transfer = cmp.Or(frame.Primaries(named.Primaries), format.Primaries), cmp.Or(frame.Transfer(named.Transfer), format.Transfer)
	if !format.Pixel.IsRGB() {
		format.Matrix, format.Range = cmp.Or(frame.Matrix(named.Matrix), format.Matrix), cmp.Or(frame.Range(named.Range), format.Range)
	}
	return format
}
