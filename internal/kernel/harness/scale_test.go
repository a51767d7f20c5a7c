package harness_test

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// scaling resamples a plane whose pixels have some components.
type scaling struct {
	method     kernel.Method
	layout     kernel.Layout
	components int
	across     float64 // outputs for each input
	down       float64
}

var scalings = []scaling{
	{kernel.Bicubic, yuv420p, 1, 2. / 3, 2. / 3},
	{kernel.Bicubic, yuv420p, 2, 1.5, 1},
	{kernel.Lanczos, yuv420p, 4, 0.45, 1.7},
	{kernel.Lanczos, p010, 2, 0.13, 0.2},
	{kernel.Bilinear, deep(yuv420p, 10), 1, 1.3, 0.5},
	{kernel.Area, deep(yuv420p, 12), 1, 0.4, 0.3},
	{kernel.Area, yuv420p, 1, 1, 2.5},
	{kernel.Bicubic, deep(yuv444p, 10), 4, 0.7, 0.6},
	{kernel.FastBilinear, yuv420p, 1, 0.3, 0.4},
	{kernel.Bicubic, yuv420p, 1, 0.5, 0.5},
}

func (c scaling) String() string {
	return fmt.Sprintf("method%d/%s/%dx%.2fx%.2f", c.method, layoutName(c.layout), c.components, c.across, c.down)
}

func (s *stage) raster(z size, components, sampleBytes int) (*plane, kernel.Raster) {
	p := s.plane(z.width*components, z.height, sampleBytes)
	return p, kernel.Raster{Plane: p.view(), Width: z.width, Height: z.height}
}

func (s *stage) filter(inputs, outputs int, method kernel.Method) kernel.Filter {
	filter := kernel.NewFilter(kernel.AxisBetween(kernel.Line{Pixels: inputs}, kernel.Line{Pixels: outputs}), method)
	filter.Address = s.planeIn(aligned, len(filter.Table), 1, 1).load(filter.Table).view().Address
	return filter
}

// job lacks its planes.
func (c scaling) job(s *stage, in, out size) kernel.Scale {
	return kernel.Scale{
		Components: c.components, Layout: c.layout,
		Across: s.filter(in.width, out.width, c.method), Down: s.filter(in.height, out.height, c.method),
	}
}

func (c scaling) apply(s *stage, z size, paint func(*plane) *plane) (src, dst *plane) {
	out := size{int(math.Ceil(float64(z.width) * c.across)), int(math.Ceil(float64(z.height) * c.down))}
	job := c.job(s, z, out)
	src, job.Src = s.raster(z, c.components, c.layout.SampleBytes())
	dst, job.Dst = s.raster(out, c.components, c.layout.SampleBytes())
	paint(src)
	dst.asOutput()
	s.run(job)
	return src, dst
}

// The noise has bits outside the samples too, which every variant must ignore.
func (c scaling) scene(s *stage, z size) { c.apply(s, z, s.random) }

func TestScaleVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, c := range scalings {
		t.Run(c.String(), func(t *testing.T) { compare(t, variants, c.scene) })
	}
	compareUHD(t, variants, scalings[0].scene)
}

func TestScaleAgreesWhereItHalvesExactly(t *testing.T) {
	compareAt(t, allVariants(t), func(s *stage, z size) {
		for _, components := range []int{1, 2} {
			s.keepingOutputs(func(s *stage) { scaling{kernel.Bicubic, yuv420p, components, 0.5, 0.5}.scene(s, z) })
		}
	}, variant.geometries, size{70, 16}, size{74, 18}, size{138, 22}, size{142, 20}, size{402, 26})
}

// A GPU takes the taps of such a scale in several rounds.
func TestScaleAgreesWhereOneOutputSpansHundredsOfInputs(t *testing.T) {
	compareAt(t, allVariants(t), func(s *stage, z size) {
		for _, c := range []scaling{{kernel.Bicubic, yuv420p, 1, 0.01, 1}, {kernel.Lanczos, p010, 2, 0.04, 0.5}, {kernel.Area, yuv420p, 4, 0.015, 1}} {
			s.keepingOutputs(func(s *stage) { c.scene(s, z) })
		}
	}, variant.geometries, size{2501, 5})
}

func TestScaleOfAPartGivesThatPartOfTheWhole(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, c := range scalings {
			s.afresh(func(s *stage) {
				z := size{402, 23}
				src, whole := c.apply(s, z, s.random)
				out := size{whole.width / c.components, whole.height}
				job := c.job(s, z, out)
				job.Src, job.Corner = kernel.Raster{Plane: src.view(), Width: z.width, Height: z.height}, image.Pt(out.width/2, out.height/3)
				var part *plane
				part, job.Dst = s.raster(size{out.width / 3, out.height / 2}, c.components, c.layout.SampleBytes())
				part.asOutput()
				s.run(job)
				require.Equal(t, tabulate(part.width, part.height, func(x, y int) int {
					return whole.at(x+job.Corner.X*c.components, y+job.Corner.Y)
				}), part.samples(), c)
			})
		}
	})
}

// exactWeight is the textbook form of a method, for an output that spans width inputs.
func exactWeight(method kernel.Method, distance, width float64) float64 {
	const c = 0.6
	x := math.Abs(distance / width)
	switch {
	case method == kernel.FastBilinear:
		return max(1-math.Abs(distance), 0)
	case method == kernel.Area:
		return max(min(distance+0.5, width/2)-max(distance-0.5, -width/2), 0)
	case x == 0:
		return 1
	case method == kernel.Bilinear:
		return max(1-x, 0)
	case method == kernel.Lanczos && x < 3:
		return 3 * math.Sin(math.Pi*x) * math.Sin(math.Pi*x/3) / (math.Pi * math.Pi * x * x)
	case method == kernel.Bicubic && x < 1:
		return ((12-6*c)*x*x*x + (6*c-18)*x*x + 6) / 6
	case method == kernel.Bicubic && x < 2:
		return (-6*c*x*x*x + 30*c*x*x - 48*c*x + 24*c) / 6
	}
	return 0
}

func resample(method kernel.Method, inputs, outputs, output int, input func(int) float64) float64 {
	step := float64(inputs) / float64(outputs)
	centre, width := (float64(output)+0.5)*step-0.5, max(step, 1)
	sum, total := 0.0, 0.0
	for i := int(centre-3*width) - 1; i <= int(centre+3*width)+1; i++ {
		weight := exactWeight(method, float64(i)-centre, width)
		sum, total = sum+weight*input(min(max(i, 0), inputs-1)), total+weight
	}
	return sum / total
}

func (c scaling) samplesOf(p *plane) component {
	return component{plane: p, step: 1, padding: picture{Image: kernel.Image{Layout: c.layout}}.padding(), width: p.width, height: p.height}
}

func (c scaling) exact(src, dst *plane) []int {
	n, samples := c.components, c.samplesOf(src)
	columns := tabulate(src.width, dst.height, func(x, y int) float64 {
		return resample(c.method, src.height, dst.height, y, func(row int) float64 { return float64(samples.at(x, row)) })
	})
	return tabulate(dst.width, dst.height, func(x, y int) int {
		value := resample(c.method, src.width/n, dst.width/n, x/n, func(column int) float64 {
			return columns[y*src.width+column*n+x%n]
		})
		return min(max(int(math.Round(value)), 0), 1<<c.layout.Depth-1)
	})
}

func TestScaleFollowsTheFormula(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, c := range scalings {
			codes := 1 << c.layout.Depth
			for name, sample := range map[string]func(x, y int) int{
				"noise":     func(int, int) int { return s.content.IntN(codes) },
				"overshoot": func(int, int) int { return s.content.IntN(2) * (codes - 1) },
			} {
				s.afresh(func(s *stage) {
					src, dst := c.apply(s, size{133, 41}, func(p *plane) *plane { c.samplesOf(p).fill(sample); return p })
					equal := requireWithinOne(t, c.exact(src, dst), c.samplesOf(dst).samples(), c.String()+" "+name)
					require.Greater(t, equal, dst.width*dst.height*8/10, "%v %s", c, name)
				})
			}
		}
	})
}

func TestScaleKeepsAFlatPictureFlatAtAnyRatio(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for method := kernel.Bicubic; method <= kernel.FastBilinear; method++ {
			for z, c := range map[size]scaling{
				{40000, 2}: {method, deep(yuv420p, 12), 1, 1e-5, 1},
				{2, 3000}:  {method, deep(yuv420p, 12), 1, 1, 1e-3},
				{1, 2}:     {method, deep(yuv420p, 12), 1, 300, 40},
			} {
				s.afresh(func(s *stage) {
					_, dst := c.apply(s, z, func(p *plane) *plane { return p.fill(func(int, int) int { return 4001 }) })
					require.Equal(t, tabulate(dst.width, dst.height, func(int, int) int { return 4001 }), dst.samples())
				})
			}
		}
	})
}
