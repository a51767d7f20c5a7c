package encode

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/icc"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// keepsWideGamut reports whether the output will have an ICC profile that says so, where viewers heed one.
func (e *Encoder) keepsWideGamut() bool {
	primaries, _ := e.SourceProfile.WideSpace()
	return primaries != "" && e.writesProfile && slices.Contains([]string{"image2", "image2pipe", "apng"}, e.Format.Name())
}

// profileOf returns the ICC profile that holds for a picture, or nil.
func (e *Encoder) profileOf(f *frame.Frame) icc.Profile {
	own, format := icc.Profile(stage.AVFrame(f).ICCProfile()), f.Format()
	switch {
	case own.Holds(format):
		return own
	case format.Primaries.IsWide() && e.SourceProfile.Holds(format):
		return e.SourceProfile // a filter has lost it
	}
	return nil
}

// dropFalseClaims takes from a picture what an encoder would write of its colours, and should not.
func (e *Encoder) dropFalseClaims(f *frame.Frame) {
	picture, format := stage.AVFrame(f), f.Format()
	profile := e.profileOf(f)
	if picture.DropICCProfile(); !mayBeHDR(format) {
		picture.DropColorData(false)
	}
	picture.OfferICCProfile(profile)
	// Browsers obey a PNG's gamma, and would show ordinary video lighter or darker than its JPEG.
	const linear = "linear"
	isWide := format.Primaries.IsWide() && !icc.IsGrey(format.Pixel)
	isOrdinary := !format.Transfer.IsHDR() && !isWide && format.Transfer != linear
	isAsked := e.Options["color_trc"] != "" || e.Options["color_primaries"] != ""
	if e.writesGamma && !isAsked && (isOrdinary || profile != nil) {
		color := picture.Color()
		color.Primaries, color.Transfer = "", ""
		picture.SetColor(color)
	}
}

// describePictures tells the container what only the first picture knows.
func (e *Encoder) describePictures(first *frame.Frame) error {
	stream := e.track.Stream
	order, err := e.fieldOrderOf(first)
	if err != nil {
		return err
	}
	stream.SetFieldOrder(order)
	if err := stream.SetICCProfile(e.profileOf(first)); err != nil {
		return err
	}
	return stream.SetStaticHDR(e.hdr)
}
