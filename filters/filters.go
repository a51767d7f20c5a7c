// Package filters lists gofilter's native filters, which run on CUDA and on SIMD with the same bytes.
package filters

import (
	"github.com/gofilter/gofilter/filters/bandhash"
	"github.com/gofilter/gofilter/filters/chromakey"
	"github.com/gofilter/gofilter/filters/colorconv"
	"github.com/gofilter/gofilter/filters/greenscreen"
	"github.com/gofilter/gofilter/filters/internal/alphamerge"
	"github.com/gofilter/gofilter/filters/internal/blur"
	"github.com/gofilter/gofilter/filters/internal/colors"
	"github.com/gofilter/gofilter/filters/internal/crop"
	"github.com/gofilter/gofilter/filters/internal/drawbox"
	"github.com/gofilter/gofilter/filters/internal/eq"
	"github.com/gofilter/gofilter/filters/internal/flip"
	"github.com/gofilter/gofilter/filters/internal/pad"
	"github.com/gofilter/gofilter/filters/internal/rotate"
	"github.com/gofilter/gofilter/filters/internal/scale"
	"github.com/gofilter/gofilter/filters/internal/stack"
	"github.com/gofilter/gofilter/filters/internal/transpose"
	"github.com/gofilter/gofilter/filters/internal/xfade"
	"github.com/gofilter/gofilter/filters/overlay"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops/deinterlace"
)

// All returns a new list of the native filters, to which an application may append its own. Of two with one
// name, the later is used.
func All() []filter.Definition {
	return []filter.Definition{
		alphamerge.Definition(), bandhash.Definition(), blur.Box(), deinterlace.Bwdif(), chromakey.Definition(), colors.Balance(), colors.Mixer(),
		colorconv.Definition(), colors.Key(), crop.Definition(), colors.Curves(), colors.Despill(), drawbox.Definition(), eq.Definition(),
		colors.Fade(), blur.Gaussian(), greenscreen.Definition(), flip.Horizontal(), stack.Horizontal(), colors.Hue(), colors.LUT3D(),
		colors.Negate(), overlay.Definition(), pad.Definition(), rotate.Definition(), scale.Definition(), colorconv.Tonemap(),
		transpose.Definition(), blur.Unsharp(), flip.Vertical(), colors.Vignette(), stack.Vertical(), xfade.Definition(), stack.Free(),
		deinterlace.Yadif(),
	}
}
