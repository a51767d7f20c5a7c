package harness_test

import (
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// transitioning is a job without its planes.
type transitioning struct {
	layout  kernel.Layout
	splices func(z size) [2]kernel.Splice
	mix     kernel.Mix
}

func fading(z size) [2]kernel.Splice {
	return [2]kernel.Splice{{Window: image.Rect(0, 0, z.width, z.height)}}
}

func slidingLeft(z size) [2]kernel.Splice {
	by := func(shift int) kernel.Splice {
		return kernel.Splice{Window: image.Rect(0, 0, z.width-shift, z.height), First: image.Pt(shift, 0), Second: image.Pt(shift-z.width, 0)}
	}
	return [2]kernel.Splice{by(z.width / 3), by(z.width/3 + 1)}
}

func slidingDown(z size) [2]kernel.Splice {
	shift := z.height / 2
	splice := kernel.Splice{Window: image.Rect(0, shift, z.width, z.height), First: image.Pt(0, -shift), Second: image.Pt(0, z.height-shift)}
	return [2]kernel.Splice{splice, splice}
}

func wipingToACorner(z size) [2]kernel.Splice {
	splice := kernel.Splice{Window: image.Rect(z.width/3, z.height/2, z.width, z.height)}
	return [2]kernel.Splice{splice, splice}
}

var transitionings = map[string]transitioning{
	"fade":        {yuv420p, fading, kernel.Mix{Weights: [2]float32{0.8, 0.2}}},
	"white":       {yuv420p, fading, kernel.Mix{Weights: [2]float32{0.4, 0.1}, Offset: 140}},
	"curved":      {yuv420p, fading, kernel.Mix{Weights: [2]float32{0.5, 0.5}, Curve: [3]float32{-1e-3, 2e-6, -3e-9}}},
	"deep-curved": {p010, fading, kernel.Mix{Weights: [2]float32{0.5, 0.5}, Curve: [3]float32{-3e-4, 1e-7, -1e-11}}},
	"slide":       {yuv420p, slidingLeft, kernel.Mix{Weights: [2]float32{0.4, 0.6}}},
	"deep-slide":  {deep(yuv420p, 10), slidingLeft, kernel.Mix{Weights: [2]float32{0.5, 0.5}}},
	"down":        {p010, slidingDown, kernel.Mix{}},
	"wipe":        {yuv420p, wipingToACorner, kernel.Mix{}},
}

func (c transitioning) apply(s *stage, z size) (first, second, dst *plane) {
	bytes := c.layout.SampleBytes()
	first, second = s.random(s.plane(z.width, z.height, bytes)), s.random(s.plane(z.width, z.height, bytes))
	dst, to := s.raster(z, 1, bytes)
	dst.asOutput()
	s.run(kernel.Transition{First: first.view(), Second: second.view(), Dst: to, Layout: c.layout, Splices: c.splices(z), Mix: c.mix})
	return first, second, dst
}

func TestTransitionVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for name, c := range transitionings {
		t.Run(name, func(t *testing.T) { compare(t, variants, func(s *stage, z size) { c.apply(s, z) }) })
	}
}

func TestTransitionMixesItsSplices(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for name, c := range transitionings {
			z, samples := size{150, 9}, picture{Image: kernel.Image{Layout: c.layout}}
			visible := func(p *plane, at image.Point) int { return p.at(at.X, at.Y) >> samples.padding() & samples.max() }
			first, second, dst := c.apply(s, z)
			spliced := func(splice kernel.Splice, at image.Point) float32 {
				if at.In(splice.Window) {
					return float32(visible(first, at.Add(splice.First)))
				}
				return float32(visible(second, at.Add(splice.Second)))
			}
			want := tabulate(z.width, z.height, func(x, y int) int {
				splices, mix := c.splices(z), c.mix
				a, b := spliced(splices[0], image.Pt(x, y)), spliced(splices[1], image.Pt(x, y))
				if splices[0] == splices[1] {
					return int(a)
				}
				d := max(a-b, b-a)
				sum := mix.Weights[0]*a + mix.Weights[1]*b + mix.Offset + (a-b)*d*(mix.Curve[0]+d*(mix.Curve[1]+d*mix.Curve[2]))
				return min(int(math.Round(float64(sum))), samples.max())
			})
			got := tabulate(z.width, z.height, func(x, y int) int { return visible(dst, image.Pt(x, y)) })
			require.Greater(t, requireWithinOne(t, want, got, name), len(want)*9/10, name)
		}
	})
}
