package harness_test

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// turning turns one plane into a slightly larger one. That of 4:2:2 has half the width of its picture.
type turning struct {
	angle           float64
	pixelBytes      int
	layout          kernel.Layout
	nearest, weighs bool
}

var turnings = []turning{
	{0.26, 1, yuv444p, false, false}, {2.3, 1, yuv444p, false, false}, {-2.5, 1, yuv444p, true, false}, {-0.8, 1, yuv444p, false, true},
	{1.2, 1, yuv422p, false, false}, {0.1, 2, nv12, false, false}, {4, 2, deep(yuv444p, 12), false, true},
	{-0.4, 4, p010, false, false}, {3, 4, yuv444p, false, true},
}

func (r turning) apply(s *stage, z size) (src, alpha, dst *plane) {
	src, from := s.raster(z, 1, r.pixelBytes)
	dst, to := s.raster(size{z.width + 3, z.height + 2}, 1, r.pixelBytes)
	s.random(src)
	dst.asOutput()
	job := kernel.Rotate{
		Src: from, Dst: to, Mapping: kernel.Turning(r.angle, image.Pt(from.Width*r.span(), from.Height), image.Pt(to.Width, to.Height)),
		PixelBytes: r.pixelBytes, Layout: r.layout, Bilinear: !r.nearest, Fill: r.fill(),
	}
	if r.span() > 1 {
		job.Mapping = job.Mapping.FromHalfWidth(true)
	}
	if r.weighs && r.pixelBytes == 4 {
		alpha, job.Alpha = src, from.Plane
	} else if r.weighs {
		alpha = s.plane(z.width, z.height, r.pixelBytes)
		s.randomMatte(alpha, 1<<r.layout.Depth-1)
		for y := range z.height { // some tiles are opaque throughout
			for x := range z.width / 2 {
				alpha.set(x, y, 1<<r.layout.Depth-1)
			}
		}
		job.Alpha = alpha.view()
	}
	s.run(job)
	return src, alpha, dst
}

func (r turning) span() int { return 1 << (r.layout.ChromaShiftX - r.layout.ChromaShiftY) }

func (r turning) fill() uint32 { return fillPixel & (1<<(8*r.pixelBytes) - 1) }

func TestRotateVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for i, r := range turnings {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			compareAt(t, variants, func(s *stage, z size) { r.apply(s, z) }, variant.geometries, size{1, 1}, size{2, 7}, size{61, 3}, size{125, 31}, size{230, 170})
		})
	}
}

// weighAround sums the four samples around a place, which lie last bits up in their pixels.
func weighAround(x, y float64, src, alpha *plane, last, mask int) (sum, total float64) {
	for tap := range 4 {
		column, row := math.Floor(x)+float64(tap%2), math.Floor(y)+float64(tap/2)
		at := func(of *plane) int {
			return of.at(min(max(int(column), 0), of.width-1), min(max(int(row), 0), of.height-1))
		}
		weight := (1 - math.Abs(column-x)) * (1 - math.Abs(row-y))
		if alpha != nil {
			weight *= float64(at(alpha) & mask)
		}
		sum, total = sum+weight*float64(at(src)>>last&mask), total+weight
	}
	return sum, total
}

func TestRotateInterpolatesAtTheTurnedPlace(t *testing.T) {
	s := newStage(t, cpu{kernel.Best()}, aligned)
	defer s.close()
	for _, r := range turnings {
		src, alpha, dst := r.apply(s, size{150, 90})
		p, width := picture{Image: kernel.Image{Layout: r.layout}}, float64(src.width*r.span())
		sin, cos := math.Sincos(r.angle)
		last := 8*(r.pixelBytes-r.layout.SampleBytes()) + p.padding() // the place of the pixel's last sample
		squares, count := 0.0, 0.0
		for i, got := range dst.samples() {
			across, down := float64(i%dst.width)-float64(dst.width-1)/2, float64(i/dst.width)-float64(dst.height-1)/2
			x, y := across*cos+down*sin+(width-1)/2, down*cos-across*sin+float64(src.height-1)/2
			if beyond := max(-1-x, -1-y, x-width-1, y-float64(src.height+1)); beyond > -0.01 {
				require.True(t, beyond < 0.01 || got == int(r.fill()), "%+v has no fill at %g,%g", r, x, y)
				continue
			}
			if x = (x+0.5)/float64(r.span()) - 0.5; r.nearest {
				if math.Abs(x-math.Round(x)) < 0.01 || math.Abs(y-math.Round(y)) < 0.01 {
					continue
				}
				x, y = math.Floor(x), math.Floor(y)
			}
			sum, total := weighAround(x, y, src, alpha, last, p.max())
			if alpha == nil || total > float64(p.max())/8 {
				squares, count = squares+math.Pow((sum/total-float64(got>>last&p.max()))/float64(p.max()), 2), count+1
			}
		}
		require.Less(t, math.Sqrt(squares/count), 0.003, "%+v, on noise", r)
	}
}

func TestSubsamplingTakesTheMeanOfEachBlock(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		src, from := s.raster(size{301, 135}, 1, 1)
		dst, to := s.raster(size{151, 68}, 1, 1)
		s.random(src)
		dst.asOutput()
		s.run(kernel.Rotate{Src: from, Dst: to, Mapping: kernel.Subsampling(image.Pt(from.Width, from.Height), image.Pt(1, 1)), PixelBytes: 1, Layout: yuv444p, Bilinear: true})
		require.Equal(t, tabulate(dst.width, dst.height, func(x, y int) int {
			right, below := min(2*x+1, src.width-1), min(2*y+1, src.height-1)
			return (src.at(2*x, 2*y) + src.at(right, 2*y) + src.at(2*x, below) + src.at(right, below) + 2) / 4
		}), dst.samples())
	})
}
