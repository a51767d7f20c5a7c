package harness_test

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// blurring is a box if it has a radius, which is cut to half of each side, and otherwise the recursive filter.
type blurring struct {
	layout           kernel.Layout
	components, kept int
	radius, passes   int
	sigma            float64
	inPlace          bool
}

var blurrings = []blurring{
	{layout: yuv444p, components: 1, radius: 5, passes: 2},
	{layout: yuv444p, components: 2, radius: 200, passes: 3, inPlace: true},
	{layout: p010, components: 2, radius: 1, passes: 1},
	{layout: deep(yuv444p, 14), components: 1, radius: 37, passes: 2},
	{layout: yuv444p, components: 1, sigma: 20, passes: 1, inPlace: true},
	{layout: yuv444p, components: 2, kept: 1, sigma: 0.5, passes: 2},
	{layout: p010, components: 2, kept: 2, sigma: 3, passes: 3},
	{layout: deep(yuv444p, 10), components: 1, sigma: 1024, passes: 6},
}

func (c blurring) String() string {
	return fmt.Sprintf("%s/%d/r%d,s%vx%d", layoutName(c.layout), c.components, c.radius, c.sigma, c.passes)
}

func (c blurring) along(length int) kernel.Smoothing {
	if c.radius > 0 {
		return kernel.BoxMean(min(c.radius, length/2), c.passes)
	}
	return kernel.Recursive(c.sigma, c.passes)
}

// apply returns the samples from before and after.
func (c blurring) apply(s *stage, z size, sample func(x, y int) int) (before, after []int) {
	src, raster := s.raster(z, c.components, c.layout.SampleBytes())
	dst := src.fill(sample)
	before = src.samples()
	if !c.inPlace {
		dst = s.plane(src.width, src.height, src.sampleBytes).fill(sample)
	}
	job := kernel.Smooth{Src: raster, Dst: dst.asOutput().view(), Components: c.components, Kept: c.kept, Layout: c.layout}
	for _, pass := range job.Both(c.along(z.width), c.along(z.height)) {
		s.run(pass)
	}
	return before, dst.samples()
}

func TestBlurVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for i, c := range blurrings {
		t.Run(c.String(), func(t *testing.T) {
			all := []size{{1, 1}, {2, 2}, {7, 3}, {16, 33}, {67, 66}, {261, 5}, {3, 270}}
			if i%4 == 1 { // lines that leave a CUDA block room for no others
				all = append(all, size{kernel.MaxBlurSide / c.components, 2}, size{2, kernel.MaxBlurSide})
			}
			compareAt(t, variants, func(s *stage, z size) {
				c.apply(s, z, func(int, int) int { return s.content.IntN(1 << (8 * c.layout.SampleBytes())) })
			}, variant.geometries, all...)
		})
	}
}

// filter does to a line what the job should, with no rounding.
func (c blurring) filter(line []float64) []float64 {
	radius, last := min(c.radius, len(line)/2), len(line)-1
	lambda := c.sigma * c.sigma / float64(2*c.passes)
	nu := (1 + 2*lambda - math.Sqrt(1+4*lambda)) / (2 * lambda)
	for range c.passes {
		if c.radius > 0 {
			before := line
			line = tabulate(len(line), 1, func(x, _ int) (mean float64) {
				for i := x - radius; i <= x+radius; i++ {
					mean += before[min(max(i, -1-i), 2*last+1-i)] / float64(2*radius+1)
				}
				return mean
			})
			continue
		}
		for range 2 {
			for i := 1; i <= last; i++ {
				line[i] += nu * (line[i-1] - line[i])
			}
			slices.Reverse(line)
		}
	}
	return line
}

func TestBlurFollowsTheFormula(t *testing.T) {
	s, z := newStage(t, cpu{kernel.Best()}, aligned), size{301, 90}
	defer s.close()
	for _, c := range blurrings {
		form := picture{Image: kernel.Image{Layout: c.layout}}
		most, padding, n := form.max(), form.padding(), c.components
		before, after := c.apply(s, z, func(x, y int) int { return ((x/50+y/40)%2*most*3/4 + s.content.IntN(most/4)) << padding })
		for component := range n {
			at := func(samples []int, x, y int) float64 { return float64(samples[(y*z.width+x)*n+component] >> padding) }
			filter := c.filter
			if c.kept>>component&1 == 1 {
				filter = slices.Clone
			}
			rows := tabulate(z.height, 1, func(y, _ int) []float64 {
				return filter(tabulate(z.width, 1, func(x, _ int) float64 { return at(before, x, y) }))
			})
			for x := range z.width {
				for y, want := range filter(tabulate(z.height, 1, func(y, _ int) float64 { return rows[y][x] })) {
					// Errors of rounding add up over as many samples as the filter remembers.
					require.InDelta(t, want, at(after, x, y), 1.5+c.sigma/500, "%v at %d, %d", c, x, y)
				}
			}
		}
	}
}

func TestBlurLeavesAFlatPlaneAsItIs(t *testing.T) {
	s := newStage(t, cpu{kernel.Best()}, aligned)
	defer s.close()
	for _, depth := range []int{8, 10, 14} {
		for radius := 0; radius < 600; radius += 1 + radius/40 {
			c := blurring{layout: deep(yuv444p, depth), components: 1, radius: radius, sigma: 9, passes: 2}
			s.afresh(func(s *stage) {
				before, after := c.apply(s, size{2*radius + 20, 1}, func(int, int) int { return 1<<depth - 1 })
				require.Equal(t, before, after, "%v", c)
			})
		}
	}
}

type sharpening struct {
	layout     kernel.Layout
	components int
	kernel.Sharpening
}

var sharpenings = []sharpening{
	{yuv444p, 1, kernel.Sharpening{Radius: image.Pt(2, 2), Amount: 1}},
	{yuv444p, 2, kernel.Sharpening{Radius: image.Pt(3, 1), Amount: -1.7}},
	{yuv444p, 2, kernel.Sharpening{Radius: image.Pt(11, 1), Amount: 5}},
	{p010, 2, kernel.Sharpening{Radius: image.Pt(1, 2), Amount: 4.6}},
	{p010, 1, kernel.Sharpening{Radius: image.Pt(2, 2), Amount: 1.3}},
	{deep(yuv444p, 10), 1, kernel.Sharpening{Radius: image.Pt(1, 1), Amount: 0.5}},
	{deep(yuv444p, 10), 1, kernel.Sharpening{Radius: image.Pt(5, 7), Amount: 0.8}},
}

func (c sharpening) String() string {
	return fmt.Sprintf("%s/%d/%dx%d", layoutName(c.layout), c.components, c.Radius.X, c.Radius.Y)
}

func (c sharpening) apply(s *stage, z size) (src, dst *plane) {
	src, raster := s.raster(z, c.components, c.layout.SampleBytes())
	s.random(src)
	dst = s.plane(src.width, src.height, src.sampleBytes).asOutput()
	s.run(kernel.Unsharp{Src: raster, Dst: dst.view(), Components: c.components, Layout: c.layout, Sharpening: c.Sharpening})
	return src, dst
}

func TestUnsharpVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, c := range sharpenings {
		t.Run(c.String(), func(t *testing.T) {
			compareAt(t, variants, func(s *stage, z size) { c.apply(s, z) }, variant.geometries,
				size{1, 1}, size{7, 3}, size{32, 2}, size{35, 19}, size{261, 5}, size{2051, 2})
		})
	}
}

func TestUnsharpFollowsTheFormula(t *testing.T) {
	s := newStage(t, cpu{kernel.Best()}, aligned)
	defer s.close()
	weight := func(radius, tap int) float64 {
		return math.Gamma(float64(2*radius+1)) / math.Gamma(float64(radius+tap+1)) / math.Gamma(float64(radius-tap+1)) / math.Pow(4, float64(radius))
	}
	for _, c := range sharpenings {
		z, n, form := size{37, 16}, c.components, picture{Image: kernel.Image{Layout: c.layout}}
		src, dst := c.apply(s, z)
		for i, got := range dst.samples() {
			at := func(dx, dy int) float64 {
				x, y := min(max(i%dst.width/n+dx, 0), z.width-1), min(max(i/dst.width+dy, 0), z.height-1)
				return float64(src.at(x*n+i%n, y) >> form.padding() & form.max())
			}
			mean := 0.0
			for dy := -c.Radius.Y; dy <= c.Radius.Y; dy++ {
				for dx := -c.Radius.X; dx <= c.Radius.X; dx++ {
					mean += weight(c.Radius.X, dx) * weight(c.Radius.Y, dy) * at(dx, dy)
				}
			}
			want := min(max(at(0, 0)+(at(0, 0)-mean)*c.Amount, 0), float64(form.max()))
			// The mean is rounded to the nearest, and the result down.
			require.InDelta(t, want-0.5, got>>form.padding(), 0.51+math.Abs(c.Amount)/2, "%v, sample %d", c, i)
		}
	}
}
