package harness_test

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// boxing draws on one plane. Its layout's shifts are the plane's.
type boxing struct {
	layout  kernel.Layout
	opacity float64
	invert  bool
}

var boxings = []boxing{
	{kernel.Layout{Depth: 8}, 0.5, false}, {kernel.Layout{Depth: 8}, 1, true}, {nv12, 0.3, false}, {yuv422p, 1, false},
	{p010, 0.2, false}, {deep(yuv420p, 12), 0.7, false}, {topAligned(kernel.Layout{Depth: 10}), 1, true},
}

func (b boxing) components() int {
	if b.layout.Interleaved {
		return 2
	}
	return 1
}

func (b boxing) apply(s *stage, z size) (job kernel.Box, src, dst *plane) {
	picture := image.Rect(0, 0, z.width<<b.layout.ChromaShiftX, z.height<<b.layout.ChromaShiftY)
	src, from := s.raster(z, b.components(), b.layout.SampleBytes())
	dst, to := s.raster(z, b.components(), b.layout.SampleBytes())
	s.random(src)
	dst.asOutput()
	outer := image.Rect(picture.Dx()/7, picture.Dy()/5, picture.Dx()-picture.Dx()/9, picture.Dy()-picture.Dy()/4)
	job = kernel.Box{
		Src: from.Plane, Dst: to, Layout: b.layout, Outer: outer, Inner: outer.Inset(3).Intersect(outer),
		Color: [2]int{1<<b.layout.Depth - 1, 41}, Opacity: b.opacity, Invert: b.invert,
	}
	s.run(job)
	return job, src, dst
}

func TestBoxVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, b := range boxings {
		t.Run(fmt.Sprint(layoutName(b.layout), b.invert), func(t *testing.T) { compare(t, variants, func(s *stage, z size) { b.apply(s, z) }) })
	}
}

func TestBoxMixesASampleOnceForEachPixelOfTheBoxThatItSpans(t *testing.T) {
	s := newStage(t, cpu{kernel.Best()}, aligned)
	defer s.close()
	for _, b := range boxings {
		job, src, dst := b.apply(s, size{75, 21})
		p := picture{Image: kernel.Image{Layout: b.layout}}
		for y := range dst.height {
			for x := range dst.width {
				spanned := image.Rect(0, 0, 1<<b.layout.ChromaShiftX, 1<<b.layout.ChromaShiftY)
				spanned = spanned.Add(image.Pt(x/b.components()*spanned.Dx(), y*spanned.Dy()))
				outer, inner := spanned.Intersect(job.Outer), spanned.Intersect(job.Inner)
				covered := outer.Dx()*outer.Dy() - inner.Dx()*inner.Dy()
				if covered == 0 {
					require.Equal(t, src.at(x, y), dst.at(x, y))
					continue
				}
				sample, kept := float64(src.at(x, y)>>p.padding()&p.max()), math.Pow(1-b.opacity, float64(covered))
				want := kept*sample + (1-kept)*float64(job.Color[x%b.components()])
				if b.invert {
					want = float64(p.max()) - sample
				}
				require.InDelta(t, want, dst.at(x, y)>>p.padding(), 0.5+float64(p.max())/512, "%+v at %d,%d", b, x, y)
			}
		}
	}
}
