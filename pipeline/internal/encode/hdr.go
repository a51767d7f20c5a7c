package encode

import (
	"fmt"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// mayBeHDR also holds for deep pictures that have lost the tag, whose metadata is then the only sign of it.
func mayBeHDR(format frame.Format) bool {
	return format.Transfer.IsHDR() || format.Transfer == "" && format.Pixel.Depth() > 8
}

// staticHDROf returns the metadata for a stream that starts with a picture, less what the user has given the encoder.
func (e *Encoder) staticHDROf(first *frame.Frame) (hdr av.StaticHDR) {
	if transfer := first.Format().Transfer; mayBeHDR(first.Format()) {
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
	if levels := hdr.LightLevels(); hdr.Light != nil {
		t.offerParameters(fmt.Sprintf("%s=%.0f,%.0f", names.light, levels.MaxCLL, levels.MaxFALL))
	}
}
