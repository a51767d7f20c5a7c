package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// A filter may offer a format on which it then crashes, in the ffmpeg command too. It gets the pictures
// in another format, and its neighbours keep theirs.

// detourPixel holds all that the formats of crashesOn do, but for rounding.
const detourPixel frame.PixelFormat = "yuva444p"

// crashesOn reports whether the filter is known to crash on pictures of a format.
func (f Filter) crashesOn(pixel frame.PixelFormat) bool {
	return !av.DrawboxReplacesRGBA && (f.Name == "drawbox" || f.Name == "drawgrid") && f.isOn("replace") && pixel.IsRGB() && pixel.HasAlpha()
}

// wouldCrash reports whether a command would make a filter that is alone in its spec crash.
func wouldCrash(alone Spec, command Argument) bool {
	f := alone.Filters[0]
	f.Arguments = append(slices.Clip(f.Arguments), command)
	return len(alone.Inputs) > 0 && f.crashesOn(alone.Inputs[0].Format.Pixel)
}

// detour is a filter of a run that must not see the format which it has agreed to.
type detour struct {
	filter int
	agreed frame.PixelFormat
}

func findDetours(spec Spec, trial *built) (detours []detour) {
	for i, f := range spec.Filters {
		if len(f.Inputs) != 1 {
			continue
		}
		if link := trial.nodes[i].Input(0); !link.Audio && f.crashesOn(pixelOf(link)) {
			detours = append(detours, detour{i, pixelOf(link)})
		}
	}
	return detours
}

// take converts before and after the filter, with the matrix and the range that it draws in.
func (d detour) take(plan *Plan) {
	f := plan.Spec.Filters[d.filter]
	plan.Spec.replace(d.filter,
		Use("scale", "out_color_matrix", "bt601", "out_range", "tv"), Use("format", "pix_fmts", string(detourPixel)), f,
		Use("scale", "in_color_matrix", "bt601", "in_range", "tv"), Use("format", "pix_fmts", string(d.agreed)))
	if trial, found := plan.trials[f.At.Offset]; found {
		trial.Inputs[0].Format.Pixel = detourPixel
	}
}
