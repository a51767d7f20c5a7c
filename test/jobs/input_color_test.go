package jobs

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestAnInputHasTheColourTagsThatItIsGiven(t *testing.T) {
	const x265 = "-c:v libx265 -x265-params log-level=error:lossless=1"
	hlg := testmedia.FlatHDR(brick, testmedia.HLG)
	tagged := func(name, tags, options string) string {
		return testmedia.Make(t, name, "-filter_complex %s "+options, hlg+",setparams="+tags)
	}
	const none = "colorspace=unknown:color_primaries=unknown:color_trc=unknown"
	sources := []string{
		tagged("bare.hevc", none, x265), tagged("untagged.mkv", none, "-c:v ffv1"),
		tagged("mistagged.mp4", "colorspace=bt709:color_primaries=bt709:color_trc=bt709", x265),
	}
	named := Options{"color_trc": testmedia.HLG, "color_primaries": "bt2020", "colorspace": "bt2020nc"}
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for _, source := range sources {
			in := Input{URL: source, Options: named}
			assert.Equal(t, hlgColors, f.colorsOf(f.convert(in, encodedWith("ffv1", "kept.mkv"))), source)
			assert.InDeltaSlice(t, brick[:], shownAt(t, f.convert(in, Output{URL: "out.png", Video: Video{Frames: 1}}), 0, 8, 8), 4, source)
		}
	})
}
