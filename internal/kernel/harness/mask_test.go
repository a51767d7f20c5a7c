package harness_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

// blendMasks lays two layers that overlap on a plane, and returns what the samples should then be.
func blendMasks(s *stage, z size, layout kernel.Layout) (dst *plane, want func(x, y int) int) {
	samples := picture{Image: kernel.Image{Layout: layout}}
	src := s.plane(z.width, z.height, layout.SampleBytes())
	s.random(src).fill(func(x, y int) int { return src.at(x, y) & samples.max() << samples.padding() })
	masks := s.planeIn(aligned, roundUp(z.width, 16), 2*z.height, 1)
	s.randomMatte(masks, 255)
	layers := []kernel.MaskLayer{
		{Area: image.Rect(0, 0, min(roundUp(z.width/2, 16), z.width), z.height*2/3), Colors: [2]int{samples.max(), samples.max()}},
		{Area: image.Rect(z.width/64*16, z.height/3, z.width, z.height), Offset: z.height * masks.stride, Colors: [2]int{17, samples.max() / 3}},
	}
	var table []byte
	for _, layer := range layers {
		layer.Stride = masks.stride
		table = layer.AppendTo(table)
	}
	dst, to := s.raster(z, 1, layout.SampleBytes())
	dst.asOutput()
	s.run(kernel.BlendMasks{
		Src: src.view(), Dst: to, Layout: layout, Masks: masks.view().Address, Layers: s.planeIn(aligned, len(table), 1, 1).load(table).view().Address,
		Count: len(layers), Bounds: layers[0].Area.Union(layers[1].Area),
	})
	return dst, func(x, y int) int {
		sample := src.at(x, y) >> samples.padding()
		for i, layer := range layers {
			if image.Pt(x, y).In(layer.Area) {
				share := masks.at(x-layer.Area.Min.X, i*z.height+y-layer.Area.Min.Y)
				sample = (sample*(255-share) + layer.Colors[x%2]*share + 127) / 255
			}
		}
		return sample << samples.padding()
	}
}

var maskedLayouts = []kernel.Layout{yuv420p, deep(yuv420p, 12), p010}

func TestBlendMasksVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, layout := range maskedLayouts {
		t.Run(layoutName(layout), func(t *testing.T) { compare(t, variants, func(s *stage, z size) { blendMasks(s, z, layout) }) })
	}
}

func TestBlendMasksRoundsEachLayerToTheNearest(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, layout := range maskedLayouts {
			dst, want := blendMasks(s, size{301, 20}, layout)
			require.Equal(t, tabulate(dst.width, dst.height, want), dst.samples(), layoutName(layout))
		}
	})
}

func TestAMaskIsScaledAndAveragedOverEachBlock(t *testing.T) {
	onEach(t, cpuVariants(), func(t *testing.T, s *stage) {
		z := size{83, 5}
		src := s.random(s.plane(2*z.width, 2*z.height, 1))
		scaled, to := s.raster(z, 1, 1)
		scaled.asOutput()
		s.run(kernel.ScaleMask{Src: src.view(), Dst: to, Gain: 1.25})
		require.Equal(t, tabulate(z.width, z.height, func(x, y int) int { return min((src.at(x, y)*5+2)/4, 255) }), scaled.samples())

		for _, layout := range []kernel.Layout{yuv420p, yuv422p, yuv444p, nv12, interleaved(yuv444p)} {
			copies, across, down := 1, layout.ChromaShiftX, layout.ChromaShiftY
			if layout.Interleaved {
				copies = 2
			}
			dst, to := s.raster(z, copies, 1)
			dst.asOutput()
			s.run(kernel.ChromaMask{Src: src.view(), Dst: to, Layout: layout})
			require.Equal(t, tabulate(copies*z.width, z.height, func(x, y int) int {
				x, y = x/copies<<across, y<<down
				return (src.at(x, y) + src.at(x+across, y) + src.at(x, y+down) + src.at(x+across, y+down) + 2) / 4
			}), dst.samples(), layoutName(layout))
		}
	})
}
