package harness_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// placing crops some columns from the left, mirrors, and then transposes or pads.
type placing struct {
	pixelBytes    int
	crop          int
	mirror        kernel.Mirror
	transposed    bool
	before, after size
}

const fillPixel = 0x1A2B3C4D

func placings() []placing {
	var all []placing
	for _, pixelBytes := range []int{1, 2, 4} {
		all = append(all,
			placing{pixelBytes: pixelBytes, crop: 3, mirror: kernel.Mirror{Y: true}},
			placing{pixelBytes: pixelBytes, mirror: kernel.Mirror{X: true}},
			placing{pixelBytes: pixelBytes, before: size{16, 1}, after: size{35, 2}},
			placing{pixelBytes: pixelBytes, mirror: kernel.Mirror{X: true, Y: true}, before: size{5, 0}, after: size{0, 1}},
			placing{pixelBytes: pixelBytes, transposed: true, mirror: kernel.Mirror{X: true}},
			placing{pixelBytes: pixelBytes, transposed: true, mirror: kernel.Mirror{Y: true}},
		)
	}
	return all
}

func (p placing) apply(s *stage, z size) (src, dst *plane) {
	src, from := s.raster(size{p.crop + z.width, z.height}, 1, p.pixelBytes)
	s.random(src)
	from.Address, from.Width = from.Address+uintptr(p.crop*p.pixelBytes), z.width
	if p.transposed {
		z = size{z.height, z.width}
	}
	dst, to := s.raster(size{p.before.width + z.width + p.after.width, p.before.height + z.height + p.after.height}, 1, p.pixelBytes)
	dst.asOutput()
	if p.transposed {
		s.run(kernel.Transpose{Src: from, Dst: to, PixelBytes: p.pixelBytes, Mirror: p.mirror})
	} else {
		s.run(kernel.Place{
			Src: from, Dst: to, PixelBytes: p.pixelBytes, Mirror: p.mirror, X: p.before.width, Y: p.before.height, Fill: fillPixel,
			Streams: p.before.width > 0,
		})
	}
	return src, dst
}

func (p placing) scene(s *stage, z size) { p.apply(s, z) }

func (p placing) exact(src, dst *plane) []int {
	width, height := dst.width-p.before.width-p.after.width, dst.height-p.before.height-p.after.height
	return tabulate(dst.width, dst.height, func(x, y int) int {
		x, y = x-p.before.width, y-p.before.height
		if x < 0 || y < 0 || x >= width || y >= height {
			return fillPixel & (1<<(8*p.pixelBytes) - 1)
		}
		if p.mirror.X {
			x = width - 1 - x
		}
		if p.mirror.Y {
			y = height - 1 - y
		}
		if p.transposed {
			x, y = y, x
		}
		return src.at(p.crop+x, y)
	})
}

func TestPlaceVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, p := range placings() {
		t.Run(fmt.Sprint(p), func(t *testing.T) { compare(t, variants, p.scene) })
	}
	compareUHD(t, variants, placing{pixelBytes: 1, transposed: true}.scene)
}

func TestPlacePutsEveryPixelWhereItBelongs(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, p := range placings() {
			s.afresh(func(s *stage) {
				src, dst := p.apply(s, size{150, 75})
				require.Equal(t, p.exact(src, dst), dst.samples(), "%+v", p)
			})
		}
	})
}
