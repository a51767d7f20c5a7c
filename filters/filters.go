// Package filters lists gofilter's native filters, which run on CUDA and on SIMD with the same bytes.
package filters

import (
	"github.com/gofilter/gofilter/filters/bandhash"
	"github.com/gofilter/gofilter/filters/chromakey"
	"github.com/gofilter/gofilter/filters/colorconv"
	"github.com/gofilter/gofilter/filters/overlay"
	"github.com/gofilter/gofilter/graph/filter"
)

// All returns a new list of the native filters, to which an application may append its own.
func All() []filter.Definition {
	return []filter.Definition{bandhash.Definition(), chromakey.Definition(), colorconv.Definition(), overlay.Definition()}
}
