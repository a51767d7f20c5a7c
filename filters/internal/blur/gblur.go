package blur

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
)

const allPlanes = 0b1111

// Gaussian returns the filter "gblur".
func Gaussian() filter.Definition {
	return filter.Definition{Name: "gblur", Summary: "Blur with an approximation of a Gaussian.", New: func() filter.Filter {
		return &gaussian{sigma: 0.5, steps: 1, planes: allPlanes, sigmaDown: -1}
	}}
}

type gaussian struct {
	sigma, sigmaDown float64
	steps, planes    int
	weighs           bool
}

func (g *gaussian) Options() []filter.Option {
	return []filter.Option{
		filter.Float(&g.sigma, "sigma", 0, 1024, "The standard deviation, in samples of each plane. 0 turns the filter off.").Changeable(),
		filter.Int(&g.steps, "steps", 1, 6, "More steps come closer to a Gaussian, and take longer.").Changeable(),
		filter.Int(&g.planes, "planes", 0, allPlanes, "The sum of the planes to blur: 1 for Y, 2 for U, 4 for V and 8 for alpha.").Changeable(),
		filter.Float(&g.sigmaDown, "sigmaV", -1, 1024, "The vertical standard deviation. Below 0 it is sigma.").Changeable(),
	}
}

func (*gaussian) Traits() filter.Traits { return traits(1.6) }

// WeighingAlpha implements conversion.Weighing.
func (g *gaussian) WeighingAlpha() filter.Filter {
	weighing := *g
	weighing.weighs = true
	return &weighing
}

func (g *gaussian) settings() ops.BlurSettings {
	settings := ops.BlurSettings{ByAlpha: g.planes == allPlanes}
	blur := ops.PlaneBlur{Across: kernel.Recursive(g.sigma, g.steps), Down: kernel.Recursive(g.sigmaDown, g.steps)}
	if g.sigmaDown < 0 {
		blur.Down = blur.Across
	}
	for plane := range settings.Planes {
		if g.sigma > 0 && g.planes&(1<<plane) != 0 {
			settings.Planes[plane] = blur
		}
	}
	return settings
}

func (*gaussian) Output(inputs []filter.Stream) (frame.Format, error) {
	return blurred(inputs[0].Format)
}

func (g *gaussian) Open(setup filter.Setup) (filter.Processor, error) {
	return open(setup, g.settings(), g.weighs)
}
