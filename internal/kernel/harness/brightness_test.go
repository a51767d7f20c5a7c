package harness_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// brightnesses gives the brightness of a stored pixel of each size, from 0 to 1.
var brightnesses = map[int]struct {
	brightness kernel.Brightness
	exact      func(pixel int) float64
}{
	1: {kernel.LumaBrightness(yuv420p, false), func(pixel int) float64 { return float64(pixel-16) / 219 }},
	2: {kernel.LumaBrightness(p010, true), func(pixel int) float64 { return float64(pixel>>6) / 1023 }},
	4: {kernel.RGBBrightness([3]int{3, 2, 1}), func(pixel int) float64 {
		return (0.299*float64(pixel>>24) + 0.587*float64(pixel>>16&255) + 0.114*float64(pixel>>8&255)) / 255
	}},
}

func toAlpha(s *stage, z size, pixelBytes, depth int) (src, dst *plane) {
	src, from := s.raster(z, 1, pixelBytes)
	dst, to := s.raster(z, 1, kernel.Layout{Depth: depth}.SampleBytes())
	s.random(src)
	dst.asOutput()
	s.run(kernel.ToAlpha{Src: from.Plane, Brightness: brightnesses[pixelBytes].brightness, Dst: to, Depth: depth})
	return src, dst
}

func TestAlphaIsTheBrightnessOnEveryVariant(t *testing.T) {
	variants := allVariants(t)
	for pixelBytes, reading := range brightnesses {
		for _, depth := range []int{8, 10} {
			t.Run(fmt.Sprint(pixelBytes, depth), func(t *testing.T) {
				compare(t, variants, func(s *stage, z size) { toAlpha(s, z, pixelBytes, depth) })
				s := newStage(t, cpu{kernel.Best()}, aligned)
				defer s.close()
				src, dst := toAlpha(s, size{150, 9}, pixelBytes, depth)
				for i, pixel := range src.samples() {
					want := min(max(reading.exact(pixel), 0), 1) * float64(int(1)<<depth-1)
					require.InDelta(t, want, dst.at(i%dst.width, i/dst.width), 0.501)
				}
			})
		}
	}
}
