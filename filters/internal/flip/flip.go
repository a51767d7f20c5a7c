// Package flip is the filters that mirror a picture.
package flip

import (
	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// Horizontal returns the filter "hflip".
func Horizontal() filter.Definition {
	return filter.Definition{
		Name:    "hflip",
		Summary: "Swap left and right.",
		New:     func() filter.Filter { return flip{mirror: ops.Mirror{X: true}, work: 0.3} },
	}
}

// Vertical returns the filter "vflip", which on the host copies nothing.
func Vertical() filter.Definition {
	return filter.Definition{
		Name:    "vflip",
		Summary: "Swap top and bottom.",
		New:     func() filter.Filter { return flip{mirror: ops.Mirror{Y: true}} },
	}
}

type flip struct {
	mirror ops.Mirror
	work   float64
}

func (flip) Options() []filter.Option { return nil }

func (f flip) Traits() filter.Traits {
	traits := geometry.Traits(f.work)
	traits.Enable = true
	return traits
}

func (flip) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

func (f flip) Open(setup filter.Setup) (filter.Processor, error) {
	return conversion.Opened(ops.NewFlip(setup.Device, setup.Inputs[0].Format, f.mirror))
}
