package harness_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

var gradedLayouts = []kernel.Layout{yuv420p, withAlpha(deep(yuv422p, 10)), withAlpha(yuv444p), p010}

func (s *stage) levels(count int) []float32 {
	return tabulate(count, 1, func(int, int) float32 { return s.content.Float32() })
}

func lensOn(z size, l kernel.Layout, backward int32) kernel.Stage {
	reach := float32(z.width*z.width+z.height*z.height) / 4
	return kernel.VignetteStage(kernel.VignetteParams{
		X:            kernel.VignetteAxis{Centre: float32(z.width) / 3, Scale: 1, Shift: int32(l.ChromaShiftX), Last: int32(z.width - 1)},
		Y:            kernel.VignetteAxis{Centre: 1.5, Scale: 1.25, Shift: int32(l.ChromaShiftY), Last: int32(z.height - 1)},
		AngleSquared: 0.6 / reach, ReachSquared: reach, Dither: 1, Backward: backward, Depth: int32(l.Depth),
	}, nil)
}

func hueTurn(depth int) kernel.Affines {
	middle := 1 << (depth - 1)
	return kernel.Affines{
		{Gain: 1.3, From: middle, To: float64(middle) - 9.3}, {Gain: 0.8, Cross: -0.7, From: middle, To: float64(middle)},
		{Gain: 0.8, Cross: 0.7, From: middle, To: float64(middle)}, {Gain: -0.5, To: float64(middle)},
	}
}

// grading gives two passes that between them take every branch of every stage.
func (s *stage) grading(z size, l kernel.Layout) [2][]kernel.Stage {
	trip, depth := limited709.Trip(l.Depth), int32(l.Depth)
	lut := kernel.LUT{Points: 3, Low: [3]float64{0, 0.1, -0.2}, High: [3]float64{1, 0.9, 1.5}, Values: s.levels(81)}
	mix := kernel.MixParams{
		OfColor: [4]kernel.Shares{kernel.SharesOf(0.9, 0.3, -0.1), kernel.SharesOf(0.1, 0.8, 0.2), kernel.SharesOf(0, -0.2, 1.3), kernel.SharesOf(40, -20, 9)},
		OfAlpha: [4]float32{1e-4, 0, -1e-4, 0.9}, Depth: depth,
	}
	spill := kernel.DespillParams{Measure: kernel.SharesOf(-0.5, 1, -0.5), Gains: kernel.SharesOf(0.1, -0.6, 0.2), Depth: depth}
	balance := kernel.BalanceParams{Red: kernel.SharesOf(0.1, 0, -0.2), Green: kernel.SharesOf(0, 0.2, 0), Blue: kernel.SharesOf(-0.1, 0.1, 0.1)}
	first := []kernel.Stage{
		lensOn(z, l, 0), kernel.MixChannelsStage(trip, mix, nil), kernel.RemoveSpillStage(trip, spill, nil), kernel.BalanceStage(trip, balance, nil),
		s.withTable(lut.Stage(trip, kernel.Tetrahedral))[0], s.withTable(lut.Stage(trip, kernel.Trilinear))[0],
		kernel.ColorKey{Color: [3]float64{0.4, 0.6, 0.5}, Similarity: 0.05, Blend: 0.3}.Stage(limited709, l),
	}
	if l.Alpha {
		mix.UsesAlpha, spill.Keys = 1, 1
	}
	return [2][]kernel.Stage{first, {
		kernel.RemoveSpillStage(trip, spill, nil), *hueTurn(l.Depth).Stage(l.Depth), kernel.MixChannelsStage(trip, mix, nil),
		s.withTable(lut.Stage(trip, kernel.NearestPoint))[0], s.withTable(kernel.Curves(trip, s.levels(3<<l.Depth)))[0], lensOn(z, l, 1),
	}}
}

func requireSamePictures(s *stage, want, got picture) {
	for i, component := range want.components() {
		require.True(s.t, slices.Equal(component.samples(), got.components()[i].samples()), "%s: component %d", s.variant.name(), i)
	}
	require.True(s.t, !want.Alpha || slices.Equal(want.a.samples(), got.a.samples()), "%s: alpha", s.variant.name())
}

func TestPointGradesGiveTheSameBytesFusedAndApart(t *testing.T) {
	variants := allVariants(t)
	for _, l := range gradedLayouts {
		t.Run(layoutName(l), func(t *testing.T) {
			compareAt(t, variants, func(s *stage, z size) {
				for _, stages := range s.grading(z, l) {
					src := s.randomPicture(z, l)
					fused := s.point(kernel.Point{Src: src.Image, Stages: stages}, l)
					for i := range stages {
						src = s.point(kernel.Point{Src: src.Image, Stages: stages[i : i+1]}, l)
					}
					requireSamePictures(s, src, fused)
				}
			}, func(variant) []geometry { return []geometry{aligned, tight} }, size{1, 1}, size{99, 3})
		})
	}
}

func TestPointLinesFollowTheFormulaAndWorkInPlace(t *testing.T) {
	onEach(t, cpuVariants(), func(_ *testing.T, s *stage) {
		for _, l := range append(gradedLayouts, deep(yuv420p, 12)) {
			steep, plain := hueTurn(l.Depth), hueTurn(l.Depth)
			steep[1].Gain, steep[2].Cross = 9.5, -10
			plain[0], plain[1].Cross, plain[2].Cross = kernel.Unchanged, 0, 0
			for _, maps := range []kernel.Affines{hueTurn(l.Depth), steep, plain} {
				s.afresh(func(s *stage) { requireLines(s, maps, l) })
			}
		}
	})
}

func requireLines(s *stage, maps kernel.Affines, l kernel.Layout) {
	src, stages := s.randomPicture(size{203, 3}, l), []kernel.Stage{*maps.Stage(l.Depth)}
	dst, in := s.point(kernel.Point{Src: src.Image, Stages: stages}, l), src.components()
	for i, got := range dst.components() {
		want := tabulate(got.width, got.height, func(x, y int) int {
			m := maps[i]
			exact := m.To + m.Gain*float64(in[i].at(x, y)-m.From) + m.Cross*float64(in[(3-i)%3].at(x, y)-m.From)
			return min(max(int(math.Round(exact)), 0), src.max())
		})
		require.InDeltaSlice(s.t, want, got.samples(), float64(1+l.Depth/12), "%s of %v", layoutName(l), maps)
	}
	twice := s.point(kernel.Point{Src: dst.Image, Stages: stages}, l)
	for _, p := range append(src.colorPlanes(), src.a) {
		if p != nil {
			p.asOutput()
		}
	}
	s.run(kernel.Point{Src: src.Image, Dst: src.Image, Stages: slices.Repeat(stages, 2)})
	requireSamePictures(s, twice, src)
}

func TestPointLinesVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, l := range gradedLayouts[:2] {
		t.Run(layoutName(l), func(t *testing.T) {
			compare(t, variants, func(s *stage, z size) {
				src := s.randomPicture(z, l)
				s.random(src.y)
				s.point(kernel.Point{Src: src.Image, Stages: []kernel.Stage{*hueTurn(l.Depth).Stage(l.Depth)}}, l)
			})
		})
	}
}
