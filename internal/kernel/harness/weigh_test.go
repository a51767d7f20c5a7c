package harness_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// weighing is a scale of colours by their alpha. With no planes they are packed.
type weighing struct {
	scaling
	planes     int
	alphaFirst bool
}

var weighings = []weighing{
	{scaling{kernel.Bicubic, yuv444p, 4, 2. / 3, 2. / 3}, 0, false},
	{scaling{kernel.Lanczos, yuv444p, 4, 1.3, 0.4}, 0, true},
	{scaling{kernel.Bicubic, yuv444p, 1, 0.5, 1.5}, 1, false},
	{scaling{kernel.Bicubic, yuv420p, 1, 0.7, 0.7}, 2, false},
	{scaling{kernel.Bilinear, deep(yuv422p, 10), 1, 1.2, 0.5}, 2, false},
	{scaling{kernel.Bicubic, deep(yuv444p, 12), 1, 0.5, 0.5}, 1, false},
}

func (c weighing) String() string { return fmt.Sprintf("%v/%d", c.scaling, c.planes) }

// weighed has the planes of a run. Those of dst start as noise, which stands for a plain scale's result.
type weighed struct {
	src, dst []*plane
	alpha    *plane
	plain    [][]int
}

func (c weighing) apply(s *stage, z size) (w weighed) {
	in := size{(z.width + c.layout.ChromaShiftX) >> c.layout.ChromaShiftX, (z.height + c.layout.ChromaShiftY) >> c.layout.ChromaShiftY}
	out := size{int(math.Ceil(float64(in.width) * c.across)), int(math.Ceil(float64(in.height) * c.down))}
	bytes, opaque := c.layout.SampleBytes(), 1<<c.layout.Depth-1
	colors := func(z size) (planes []*plane, colors kernel.Colors) {
		colors = kernel.Colors{Width: z.width, Height: z.height, Layout: c.layout, Packed: c.planes == 0, AlphaFirst: c.alphaFirst}
		for range max(c.planes, 1) {
			p := s.plane(z.width*c.components, z.height, bytes).fill(func(int, int) int { return s.content.IntN(opaque + 1) })
			planes, colors.Planes = append(planes, p), append(colors.Planes, p.view())
		}
		return planes, colors
	}
	job := kernel.Reweigh{Scale: kernel.Scale{
		Across: s.filter(in.width, out.width, c.method), Down: s.filter(in.height, out.height, c.method),
	}}
	w.src, job.Src = colors(in)
	w.dst, job.Dst = colors(out)
	w.alpha, job.Alpha = s.raster(z, 1, bytes)
	// Stretches of transparent, opaque and noisy alpha.
	w.alpha.fill(func(x, y int) int { return [...]int{s.content.IntN(opaque + 1), opaque, 0}[(x/29+y/25)%3] })
	for i := 0; c.planes == 0 && i < z.width*z.height; i++ {
		w.src[0].set(4*(i%z.width)+c.alphaByte(), i/z.width, w.alpha.at(i%z.width, i/z.width))
	}
	for _, p := range w.dst {
		w.plain = append(w.plain, p.asOutput().samples())
	}
	scratch := s.planeIn(aligned, job.ScratchBytes(), 1, 1).asOutput()
	job.Scratch = scratch.view().Address
	for _, part := range job.Jobs() {
		s.run(part)
	}
	scratch.output = false
	return w
}

func (c weighing) alphaByte() int {
	if c.alphaFirst {
		return 0
	}
	return 3
}

func TestReweighVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, c := range weighings {
		t.Run(c.String(), func(t *testing.T) {
			compareAt(t, variants, func(s *stage, z size) { c.apply(s, z) }, variant.geometries,
				size{1, 1}, size{7, 3}, size{33, 4}, size{64, 2}, size{131, 7}, size{261, 3})
		})
	}
}

// share is the alpha of a block of colours, from 0 to 1.
func (c weighing) share(alpha *plane, x, y int) float64 {
	sum := 0
	for i := range 4 {
		sum += alpha.at(min(x<<c.layout.ChromaShiftX+i&c.layout.ChromaShiftX, alpha.width-1),
			min(y<<c.layout.ChromaShiftY+i>>1&c.layout.ChromaShiftY, alpha.height-1))
	}
	return float64(sum) / 4 / float64(int(1)<<c.layout.Depth-1)
}

func TestReweighFollowsTheFormula(t *testing.T) {
	s := newStage(t, cpu{}, aligned)
	defer s.close()
	for _, c := range weighings {
		w, n, opaque := c.apply(s, size{133, 41}), c.components, float64(int(1)<<c.layout.Depth-1)
		src, dst := w.src[len(w.src)-1], w.dst[len(w.dst)-1]
		scaled := func(x, y int, input func(x, y int) float64) float64 {
			return resample(c.method, src.width/n, dst.width/n, x, func(column int) float64 {
				return resample(c.method, src.height, dst.height, y, func(row int) float64 { return input(column, row) })
			})
		}
		kept, mixed := 0, 0
		for i, got := range dst.samples() {
			x, y := i%dst.width, i/dst.width
			weight := scaled(x/n, y, func(x, y int) float64 { return c.share(w.alpha, x, y) })
			switch {
			case math.Abs(weight-1) < 1e-9 || weight <= 0 || n == 4 && x%4 == c.alphaByte():
				require.Equal(t, w.plain[len(w.dst)-1][i], got, "%v at %d, %d", c, x, y)
				kept++
			case weight > 0.01 && math.Abs(weight-1) > 1e-3:
				sum := scaled(x/n, y, func(column, row int) float64 {
					return c.share(w.alpha, column, row) * float64(src.at(column*n+x%n, row))
				})
				// An error shows only as much as the pixel does. Weighted colours have three steps to a code of 12 bits.
				require.InDelta(t, min(max(sum/weight, 0), opaque), got, 0.5+opaque/4095/weight, "%v at %d, %d", c, x, y)
				mixed++
			}
		}
		require.Greater(t, min(kept, mixed), 100, "%v", c)
	}
}
