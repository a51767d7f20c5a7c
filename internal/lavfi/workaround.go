package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// A filter may offer a format on which it then crashes, in the ffmpeg command too. It gets the pictures
// in another format, and its neighbours keep theirs.

// workaroundPixel holds all that the formats of crashesOn do, but for rounding.
const workaroundPixel frame.PixelFormat = "yuva444p"

// crashesOn reports whether the filter is known to crash on pictures of a format.
func (f Filter) crashesOn(pixel frame.PixelFormat) bool {
	return !av.DrawboxReplacesRGBA && (f.Name == "drawbox" || f.Name == "drawgrid") && f.IsOn("replace") && pixel.IsRGB() && pixel.HasAlpha()
}

// wouldCrash reports whether a command would make a filter that is alone in its spec crash.
func wouldCrash(alone Spec, command Argument) bool {
	f := alone.Filters[0]
	f.Arguments = append(slices.Clip(f.Arguments), command)
	return len(alone.Inputs) > 0 && f.crashesOn(alone.Inputs[0].Format.Pixel)
}

// workaround is a filter of a run that must not see the format which it has agreed to.
type workaround struct {
	filter int
	agreed frame.PixelFormat
}

func findWorkarounds(spec Spec, trial *built) (workarounds []workaround) {
	for i, f := range spec.Filters {
		if len(f.Inputs) != 1 {
			continue
		}
		if link := trial.nodes[i].Input(0); !link.Audio && f.crashesOn(pixelOf(link)) {
			workarounds = append(workarounds, workaround{i, pixelOf(link)})
		}
	}
	return workarounds
}

// apply converts before and after the filter, with the matrix and the range that it draws in.
func (w workaround) apply(plan *Plan) {
	f := plan.Spec.Filters[w.filter]
	plan.Spec.replace(w.filter,
		Use("scale", "out_color_matrix", "bt601", "out_range", "tv"), Use("format", "pix_fmts", string(workaroundPixel)), f,
		Use("scale", "in_color_matrix", "bt601", "in_range", "tv"), Use("format", "pix_fmts", string(w.agreed)))
	if trial, found := plan.trials[f.At.Offset]; found {
		trial.Inputs[0].Format.Pixel = workaroundPixel
	}
}
