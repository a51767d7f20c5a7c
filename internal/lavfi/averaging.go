package lavfi

import (
	"cmp"
	imagecolor "image/color"
	"strings"
)

// averager describes a filter that makes each sample a weighted mean of others, with the same weights in every plane.
// Such a filter is right for alpha only if the colours have been multiplied by it. The fields list options.
type averager struct {
	// uneven ones treat the planes differently, or do more than take means.
	uneven string
	// kernel ones may choose weights with negative lobes, and cubic says that the default has them.
	kernel string
	cubic  bool
}

var averagers = map[string]averager{
	"scale": {cubic: true}, "scale2ref": {cubic: true}, "zoompan": {cubic: true},
	"zscale":      {kernel: "filter f", uneven: "primaries p transfer t matrix m out_range range r"},
	"perspective": {kernel: "interpolation"}, "v360": {kernel: "interp", uneven: "alpha_mask"},
	"rotate": {}, "shear": {}, "lenscorrection": {},
	"avgblur": {uneven: "planes"}, "dblur": {uneven: "planes"}, "gblur": {uneven: "planes"},
	"boxblur":  {uneven: "chroma_radius cr chroma_power cp alpha_radius ar alpha_power ap"},
	"pixelize": {uneven: "planes p mode m"}, "tmix": {uneven: "planes scale", kernel: "weights"},
}

func (f Filter) hasAnyOf(options string) bool { return f.Option(strings.Fields(options)...) != "" }

// Scales reports whether the filter is libswscale's.
func (f Filter) Scales() bool { return f.Name == "scale" || f.Name == "scale2ref" }

// NamesSize reports whether a scaler has been given a size.
func (f Filter) NamesSize() bool { return f.hasAnyOf("w width h height s size") }

// AveragesPixels reports whether the filter may make one pixel of several, and its alpha of theirs in the same way.
func (f Filter) AveragesPixels(scalerFlags string) bool {
	kind, found := averagers[f.Name]
	switch {
	case (f.Name == "scale" || f.Name == "zscale") && !f.NamesSize():
		return false
	case f.Scales():
		return !strings.Contains(cmp.Or(f.Option("flags"), scalerFlags), "neighbor")
	default:
		return found && !f.hasAnyOf(kind.uneven)
	}
}

// Overshoots reports whether a filter that AveragesPixels may give more than the largest of them.
func (f Filter) Overshoots() bool {
	return averagers[f.Name].cubic || f.hasAnyOf(averagers[f.Name].kernel)
}

// WithPremultipliedFill returns a filter that AveragesPixels as it must be for colours that have been multiplied by alpha.
func (f Filter) WithPremultipliedFill() Filter {
	f.Arguments = f.repainted(f.Arguments, func(c imagecolor.NRGBA) imagecolor.NRGBA {
		multiplied, _ := imagecolor.RGBAModel.Convert(c).(imagecolor.RGBA)
		return imagecolor.NRGBA(multiplied)
	})
	return f
}
