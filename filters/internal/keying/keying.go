// Package keying is what the keyers share with each other, and with the overlay that they are fused into.
package keying

import (
	"slices"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

var keyable = sync.OnceValue(func() []frame.PixelFormat {
	return lavfi.PixelFormats(func(pixel frame.PixelFormat) bool {
		_, can := ops.Keyed(pixel)
		return can && !lavfi.IsFullRange(pixel)
	})
})

// Traits returns those of a keyer that does so much work.
func Traits(work float64) filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Pixels: slices.Clone(keyable())}}, CUDA: true, Work: work, Enable: true, MakesAlpha: true}
}

// Output returns a format with alpha added.
func Output(format frame.Format) frame.Format {
	format.Pixel, _ = ops.Keyed(format.Pixel)
	return format
}

// Keyer is a filter that an overlay can apply to its top input as it reads it.
type Keyer interface {
	filter.Filter
	// CanBlend reports whether OpenBlender takes these formats. top is the one before the key.
	CanBlend(main, top frame.PixelFormat) bool
	// OpenBlender is given the overlay's setup, whose second input is the keyer's own.
	OpenBlender(setup filter.Setup) (Blender, error)
}

// Blender gives the bytes of a key and then an overlay, in one step.
type Blender interface {
	// Apply puts the top's corner at x and y. A top that lasts for several moments is the same pointer
	// each time, and one that no moment shows is never passed.
	Apply(main, top *frame.Frame, x, y int) (*frame.Frame, error)
	// Change gives it the keyer with new options, which is of the type that opened it.
	Change(key filter.Filter) error
	Close()
}
