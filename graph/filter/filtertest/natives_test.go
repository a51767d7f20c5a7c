package filtertest_test

import (
	"slices"
	"testing"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter/filtertest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func options(pairs ...string) (all []graph.Option) {
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, graph.Set(pairs[i], pairs[i+1]))
	}
	return all
}

// A filter that is not listed is checked with its default options.
var nativeCases = map[string][]filtertest.Case{
	"colorbalance":      {{Options: options("rs", "0.2"), Changes: options("bh", "-0.3")}},
	"colorchannelmixer": {{Options: options("rg", "0.4", "aa", "0.5"), Changes: options("bb", "0.2")}},
	"colorkey":          {{Options: options("color", "gray", "similarity", "0.2", "blend", "0.2"), Changes: options("color", "red")}},
	"curves":            {{Options: options("preset", "vintage"), Changes: options("m", "0/1 1/0")}},
	"despill":           {{Options: options("alpha", "1"), Changes: options("type", "blue")}},
	"fade":              {{Options: options("n", "3", "c", "red")}},
	"hue":               {{Options: options("h", "30*n"), Changes: options("H", "2")}},
	"negate":            {{Changes: options("components", "u")}},
	"vignette":          {{Changes: options("angle", "1.2")}},

	"band_hash":   {{Options: options("rows", "8", "drop", "1")}},
	"chromakey":   {{Options: options("color", "gray", "similarity", "0.25", "blend", "0.1"), Changes: options("similarity", "0.2")}},
	"colorconv":   {{}, {Options: options("format", "yuv444p10", "range", "full")}},
	"crop":        {{Options: options("w", "iw/2", "h", "ih/2")}},
	"drawbox":     {{Options: options("x", "3", "y", "1", "w", "iw/2", "color", "red@0.4"), Changes: options("t", "fill")}},
	"rotate":      {{Options: options("a", "1+t", "ow", "iw+3"), Changes: options("a", "2")}},
	"greenscreen": {{Options: options("color", "lime", "shrink", "1"), Changes: options("feather", "2", "left", "3")}},
	"overlay":     {{Options: options("x", "4", "y", "-2"), Changes: options("x", "10")}},
	"pad":         {{Options: options("w", "iw+7", "h", "ih+4", "x", "2", "y", "2")}},
	"scale":       {{Options: options("w", "20", "h", "11")}},
	"yadif":       {{}, {Options: options("mode", "send_field_nospatial", "parity", "bff")}},
}

var withManyFormats = []string{
	"alphamerge", "band_hash", "bwdif", "colorbalance", "colorchannelmixer", "colorkey", "crop", "despill", "drawbox", "fade", "hflip", "hstack",
	"hue", "lut3d", "negate", "pad", "rotate", "scale", "transpose", "vflip", "vignette", "vstack", "xstack", "yadif",
}

func TestTheNativeFiltersKeepTheRules(t *testing.T) {
	for _, definition := range filters.All() {
		t.Run(definition.Name, func(t *testing.T) {
			if slices.Contains(withManyFormats, definition.Name) {
				testenv.Long(t)
			}
			filtertest.Check(t, definition, nativeCases[definition.Name]...)
		})
	}
}
