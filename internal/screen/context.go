package screen

import (
	"image"

	"github.com/gofilter/gofilter/internal/kernel"
)

// A Layer is one of the context network's. Its Input and Coarser count the layers from 1, and 0 is the network's
// input, or no coarser layer. kernel.Convolve explains the rest.
type Layer struct {
	Input, Coarser, Reach, Step int
	Weights                     [][]float32
	Biases                      []float32
}

// A context is a U-Net over the cells. It sees far enough to tell a shadow from dark hair, a veil from pale cloth,
// and a blur from a pattern, which look alike in the few samples that a kernel sees.
type context struct {
	input, output *kernel.FeatureGrid
	layers        []kernel.Convolve
}

func newContext(layers []Layer, cells image.Point) (c context) {
	grids := []*kernel.FeatureGrid{kernel.NewFeatureGrid(cells, SurroundingsFeatures)}
	for _, l := range layers {
		job := kernel.Convolve{Src: grids[l.Input], Filter: kernel.NewFeatureFilter(l.Weights, l.Biases), Reach: l.Reach, Step: l.Step}
		job.Dst = kernel.NewFeatureGrid(job.Src.Size.Add(image.Pt(l.Step-1, l.Step-1)).Div(l.Step), len(l.Biases))
		if l.Coarser > 0 {
			job.Coarser = grids[l.Coarser]
		}
		grids, c.layers = append(grids, job.Dst), append(c.layers, job)
	}
	c.input, c.output = grids[0], grids[len(layers)]
	return c
}

func (c *context) run() {
	for _, layer := range c.layers {
		layer.Run(kernel.Best(), 0, layer.Units())
	}
}

// ContextOffset is added to the outputs, since a layer gives nothing below 0.
const ContextOffset = 16

// judge gives a cell its clues, and returns its triage. The bounds keep that near the usual one, and keep the screen's
// own colour from being solid. networks.py has the same.
func (c *context) judge(clues *[kernel.ContextClues]float32, usual kernel.Triage, x, y int) kernel.Triage {
	const factorSpan, leastSolid, mostSolidity = 0.65, -4, 2.25
	outputs := c.output.Row(y)[x*kernel.Features:][:kernel.Features]
	output := func(i int) float32 {
		return float32(int(outputs[i])-ContextOffset*kernel.FeatureUnit) / kernel.FeatureUnit
	}
	factor := func(value float32) float32 {
		whole, lean := 1+magnitude(value), float32(factorSpan*value)
		return (whole + lean) / (whole - lean)
	}
	for i := range clues {
		clues[i] = output(i)
	}
	const first = kernel.ContextClues
	solid := max(output(first+2), leastSolid)
	return kernel.Triage{
		LumaSensitivity: usual.LumaSensitivity * factor(output(first)), ChromaSensitivity: usual.ChromaSensitivity * factor(output(first+1)),
		Solidity: min(usual.Solidity+float32((solid-square(min(solid, 0)))/2), mostSolidity),
	}
}
