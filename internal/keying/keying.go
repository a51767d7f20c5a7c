// Package keying lets a keyer be fused into the overlay that it feeds, with neither knowing the other.
package keying

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

// Keyer is a filter that makes alpha.
type Keyer interface {
	filter.Filter
	// CanFuse reports whether OpenFused takes these formats. top is the one before the key.
	CanFuse(main, top frame.PixelFormat) bool
	// OpenFused is given the overlay's setup, whose second input is the keyer's own.
	OpenFused(setup filter.Setup) (Blender, error)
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

// Compositor is a filter that a Keyer can be fused into.
type Compositor interface {
	// WithKey returns the filter that keys its second input as it reads it. A Processor that is changed
	// to a nil key shows that input as it is, and keeps its Blender for later.
	WithKey(key Keyer) filter.Filter
}
