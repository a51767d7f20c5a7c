package encode

import (
	"fmt"
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/icc"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// staticHDROf returns the metadata for a stream that starts with a picture, less what the user has given the encoder.
func (e *Encoder) staticHDROf(first *frame.Frame) (hdr av.StaticHDR) {
	if transfer := first.Format().Transfer; transfer.IsHDR() {
		if hdr = stage.AVFrame(first).StaticHDR(); hdr.IsZero() {
			hdr = e.SourceHDR[transfer]
		}
	}
	if _, given := setting(e.Options, "master-display", "mastering-display"); given {
		hdr.Display = nil
	}
	if _, given := setting(e.Options, "max-cll", "cll", "content-light"); given {
		hdr.Light = nil
	}
	return hdr
}

// hdrParameters names an encoder's own for HDR10's metadata.
type hdrParameters struct {
	display, light string
	// inNits says that it takes plain numbers, and not the units of H.265's SEI.
	inNits bool
}

func (t tuning) offerStaticHDR(hdr av.StaticHDR) {
	names := t.hdrParameters
	if names.display == "" || av.EncodersReadStaticHDR {
		return
	}
	if d, found := hdr.MasteringDisplay(); found {
		pair := func(a, b, unitsInOne float64) string {
			if names.inNits {
				return fmt.Sprintf("(%.5f,%.5f)", a, b)
			}
			return fmt.Sprintf("(%.0f,%.0f)", math.Round(a*unitsInOne), math.Round(b*unitsInOne))
		}
		point := func(xy [2]float64) string { return pair(xy[0], xy[1], 50_000) }
		t.offerParameters(names.display + "=G" + point(d.Green) + "B" + point(d.Blue) + "R" + point(d.Red) +
			"WP" + point(d.White) + "L" + pair(d.Max, d.Min, 10_000))
	}
	if content, average, found := hdr.LightLevel(); found {
		t.offerParameters(fmt.Sprintf("%s=%d,%d", names.light, content, average))
	}
}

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
	if picture.DropICCProfile(); !format.Transfer.IsHDR() {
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
