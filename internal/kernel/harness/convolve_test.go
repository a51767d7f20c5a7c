package harness_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

func randomFeatures(size image.Point, features, least int, random *rand.Rand) *kernel.FeatureGrid {
	grid := kernel.NewFeatureGrid(size, features)
	for y := range size.Y {
		for i := range grid.Row(y) {
			grid.Row(y)[i] = int16(least + random.IntN(4*kernel.FeatureUnit))
		}
	}
	return grid
}

// featureAt is 0 outside the grid.
func featureAt(grid *kernel.FeatureGrid, x, y, feature int) float64 {
	if grid == nil || !image.Pt(x, y).In(image.Rectangle{Max: grid.Size}) {
		return 0
	}
	return float64(grid.Row(y)[x*len(grid.Row(y))/grid.Size.X+feature])
}

// The second layer reads the margins that the first has written over.
func TestConvolveFollowsTheFormula(t *testing.T) {
	for _, tier := range kernel.Tiers() {
		for _, size := range []image.Point{{1, 1}, {2, 5}, {7, 4}, {13, 3}, {16, 2}} {
			random := rand.New(rand.NewPCG(1, 2))
			src, inputs := randomFeatures(size, 6, -2*kernel.FeatureUnit, random), 6
			for _, layer := range []struct{ reach, step, results int }{{0, 1, 32}, {1, 2, 16}, {1, 1, 32}} {
				side, size := 2*layer.reach+1, src.Size.Add(image.Pt(layer.step-1, layer.step-1)).Div(layer.step)
				draw := func(int, int) float32 { return float32(random.IntN(257)-128) / 512 }
				biases := tabulate(layer.results, 1, draw)
				weights := tabulate(layer.results, 1, func(int, int) []float32 { return tabulate(side*side*inputs, 1, draw) })
				job := kernel.Convolve{
					Src: src, Dst: kernel.NewFeatureGrid(size, layer.results), Filter: kernel.NewFeatureFilter(weights, biases),
					Reach: layer.reach, Step: layer.step,
				}
				if layer.step == 1 {
					job.Coarser = randomFeatures(size.Add(image.Pt(1, 1)).Div(2), layer.results, 0, random)
				}
				job.Run(tier, 0, job.Units())

				for i := range size.X * size.Y * layer.results {
					result, x, y := i%layer.results, i/layer.results%size.X, i/layer.results/size.X
					sum := float64(biases[result])*kernel.FeatureUnit + featureAt(job.Coarser, x/2, y/2, result)
					for at, weight := range weights[result] {
						tap := at / inputs
						sum += float64(weight) * featureAt(src, x*layer.step+tap%side-layer.reach, y*layer.step+tap/side-layer.reach, at%inputs)
					}
					require.Equal(t, float64(int(max(sum, 0))), featureAt(job.Dst, x, y, result), "%v, %v, %+v at %d", tier, size, layer, i)
				}
				src, inputs = job.Dst, layer.results
			}
		}
	}
}
