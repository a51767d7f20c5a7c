package harness_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

type layers struct{ main, top kernel.Layout }

func (l layers) String() string { return layoutName(l.top) + "/on/" + layoutName(l.main) }

func alphaOver(main kernel.Layout) layers { return layers{main, withAlpha(main)} }

var (
	keyOverlayLayers = []layers{
		{yuv420p, yuv420p}, {yuv420p, nv12}, {nv12, yuv420p}, {nv12, nv12},
		{p010, p010}, {p010, deep(yuv420p, 10)}, {deep(yuv420p, 10), p010},
	}
	overlayLayers = append([]layers{
		alphaOver(yuv420p), {nv12, withAlpha(yuv420p)}, alphaOver(yuv422p), alphaOver(yuv444p),
		alphaOver(deep(yuv420p, 10)), alphaOver(deep(yuv422p, 12)), alphaOver(deep(yuv444p, 16)),
		{deep(yuv420p, 10), deep(yuv420p, 10)}, alphaOver(deep(nv12, 10)), {p010, withAlpha(deep(yuv420p, 10))},
		alphaOver(p010),
	}, keyOverlayLayers...)
	coverageLayers = []layers{
		alphaOver(withAlpha(yuv420p)), alphaOver(withAlpha(deep(yuv444p, 10))),
		alphaOver(withAlpha(deep(yuv422p, 16))), {withAlpha(yuv420p), yuv420p},
	}
)

// placement is the size and position of a top.
type placement struct {
	size
	x, y int
}

// placements cover main exactly, lie within it, cross each of its edges, and miss it.
func placements(main size) []placement {
	w, h := main.width, main.height
	return []placement{
		{main, 0, 0},
		{size{w/2 | 1, h/2 | 1}, w / 4, h / 4},
		{size{w + 1, h}, -3, -1},
		{size{w + 5, h + 6}, -2, -2},
		{size{w, h + 1}, w / 3, h / 2},
		{size{3, 3}, math.MaxInt, 0},
		{size{3, 3}, 0, -4},
	}
}

// somePlacements makes a scene of every third placement, starting from one that varies with the size.
func somePlacements(play func(s *stage, main size, at placement)) scene {
	return func(s *stage, z size) {
		if z == uhd {
			play(s, z, placement{z, 16, -6})
			return
		}
		all := placements(z)
		for i := (z.width + z.height) % 3; i < len(all); i += 3 {
			s.keepingOutputs(func(s *stage) { play(s, z, all[i]) })
		}
	}
}

func (s *stage) overlay(main, top picture, at placement) picture {
	dst := s.outputPicture(size{main.Width, main.Height}, main.Layout)
	s.run(kernel.Overlay{Main: main.Image, Top: top.Image, Dst: dst.Image, X: at.x, Y: at.y})
	return dst
}

func (s *stage) keyOverlay(main, top picture, at placement) picture {
	dst := s.outputPicture(size{main.Width, main.Height}, main.Layout)
	s.run(kernel.KeyOverlay{Main: main.Image, Top: top.Image, Dst: dst.Image, X: at.x, Y: at.y, Settings: softKey})
	return dst
}

func (s *stage) coverage(main, top picture, at placement) (alpha, effective *plane) {
	alpha = s.plane(main.Width, main.Height, main.SampleBytes()).asOutput()
	effective = s.plane(top.Width, top.Height, top.SampleBytes())
	effective.output = top.Alpha
	s.run(kernel.Coverage{
		Main: main.Image, Top: top.Image, X: at.x, Y: at.y, Alpha: alpha.view(), Effective: effective.view(),
	})
	return alpha, effective
}

func compareLayers(t *testing.T, all []layers, play func(s *stage, main, top picture, at placement)) {
	variants := allVariants(t)
	sceneOf := func(l layers) scene {
		return somePlacements(func(s *stage, z size, at placement) {
			play(s, s.randomPicture(z, l.main), s.screenPicture(at.size, l.top), at)
		})
	}
	for _, l := range all {
		t.Run(l.String(), func(t *testing.T) { compare(t, variants, sceneOf(l)) })
	}
	compareUHD(t, variants, sceneOf(all[0]))
}

func TestOverlayVariantsAgree(t *testing.T) {
	compareLayers(t, overlayLayers, func(s *stage, main, top picture, at placement) { s.overlay(main, top, at) })
}

func TestKeyOverlayVariantsAgree(t *testing.T) {
	compareLayers(t, keyOverlayLayers, func(s *stage, main, top picture, at placement) { s.keyOverlay(main, top, at) })
}

func TestCoverageVariantsAgree(t *testing.T) {
	compareLayers(t, coverageLayers, func(s *stage, main, top picture, at placement) { s.coverage(main, top, at) })
}

// checkLayers runs a check of values on every variant, pair of layouts and placement.
func checkLayers(t *testing.T, all []layers, check func(s *stage, main, top picture, at placement, what string)) {
	onEach(t, allVariants(t), func(_ *testing.T, s *stage) {
		for _, l := range all {
			for _, z := range []size{{1, 1}, {6, 4}, {171, 11}, {4101, 2}} {
				for _, at := range placements(z) {
					s.afresh(func(s *stage) {
						what := fmt.Sprintf("%v, main %v, top %+v", l, z, at)
						check(s, s.randomPicture(z, l.main), s.screenPicture(at.size, l.top), at, what)
					})
				}
			}
		}
	})
}

// inTop finds the sample of a component of the top that lies over main's sample (x, y).
func inTop(top picture, c component, at placement, x, y int) (topX, topY int, inside bool) {
	topX = x - at.x>>top.ChromaShiftX<<top.ChromaShiftX>>c.shiftX
	topY = y - at.y>>top.ChromaShiftY<<top.ChromaShiftY>>c.shiftY
	return topX, topY, topX >= 0 && topX < c.width && topY >= 0 && topY < c.height
}

// blockAlpha is the mean alpha, rounded down, of the pixels that share a sample.
func blockAlpha(top picture, c component, x, y int) int {
	if !top.Alpha {
		return top.max()
	}
	sum := 0
	for row := y << c.shiftY; row < (y+1)<<c.shiftY; row++ {
		for column := x << c.shiftX; column < (x+1)<<c.shiftX; column++ {
			sum += top.a.at(min(column, top.Width-1), min(row, top.Height-1))
		}
	}
	return sum >> (c.shiftX + c.shiftY)
}

func divideRounding(dividend, divisor int) int {
	return int(math.Round(float64(dividend) / float64(divisor)))
}

func TestOverlayFollowsTheFormula(t *testing.T) {
	checkLayers(t, overlayLayers, func(s *stage, main, top picture, at placement, what string) {
		for i, got := range s.overlay(main, top, at).components() {
			under, over := main.components()[i], top.components()[i]
			want := tabulate(got.width, got.height, func(x, y int) int {
				topX, topY, inside := inTop(top, over, at, x, y)
				if !inside {
					return under.at(x, y)
				}
				a := blockAlpha(top, over, topX, topY)
				return divideRounding(under.at(x, y)*(top.max()-a)+over.at(topX, topY)*a, top.max())
			})
			require.Equal(s.t, want, got.samples(), what)
		}
	})
}

func TestOverlayInPlaceGivesTheSameBytes(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		z := size{299, 7}
		for _, l := range overlayLayers {
			for _, at := range placements(z) {
				s.afresh(func(s *stage) {
					main, top := s.randomPicture(z, l.main), s.randomPicture(at.size, l.top)
					want := s.overlay(main, top, at).components()
					for _, p := range main.colorPlanes() {
						p.asOutput()
					}
					s.run(kernel.Overlay{Main: main.Image, Top: top.Image, Dst: main.Image, X: at.x, Y: at.y})
					for i, got := range main.components() {
						require.Equal(t, want[i].samples(), got.samples(), "%v at %+v", l, at)
					}
				})
			}
		}
	})
}

// The top is wider than a warp's tiles, whose last lane reads beyond them.
func TestOverlayAgreesAtEveryShiftWithinATile(t *testing.T) {
	compareAt(t, allVariants(t)[1:], func(s *stage, z size) {
		for shift := 1; shift < 8; shift++ {
			l, at := keyOverlayLayers[shift-1], placement{size{z.width - 40, z.height}, 2*shift + shift%3*16 - 16, 0}
			s.keepingOutputs(func(s *stage) {
				s.keyOverlay(s.randomPicture(z, l.main), s.screenPicture(at.size, l.top), at)
				for _, layout := range []kernel.Layout{yuv420p, deep(yuv420p, 10)} {
					s.overlay(s.randomPicture(z, layout), s.randomPicture(at.size, withAlpha(layout)), at)
				}
			})
		}
	}, func(variant) []geometry { return []geometry{aligned} }, size{608, 4})
}

func TestOverlayOpacityFollowsTheFormula(t *testing.T) {
	for _, depth := range []int{8, 10, 16} {
		t.Run(fmt.Sprint(depth), func(t *testing.T) {
			layout, opaque := kernel.Layout{Depth: depth}, 1<<depth-1
			compareAt(t, allVariants(t), func(s *stage, z size) {
				src := s.plane(z.width, z.height, layout.SampleBytes())
				s.randomMatte(src, opaque)
				for _, from := range []*plane{src, nil} {
					dst, raster := s.raster(z, 1, layout.SampleBytes())
					dst.asOutput()
					s.run(kernel.Opacity{Src: from.view(), Dst: raster, Depth: depth, Factor: 1. / 3})
					require.Equal(t, tabulate(z.width, z.height, func(x, y int) int {
						if from == nil {
							return opaque / 3
						}
						return divideRounding(src.at(x, y), 3)
					}), dst.samples())
				}
			}, variant.geometries, size{1, 1}, size{16, 2}, size{533, 5})
		})
	}
}

func TestKeyOverlayGivesTheBytesOfKeyThenOverlay(t *testing.T) {
	checkLayers(t, keyOverlayLayers, func(s *stage, main, top picture, at placement, what string) {
		keyed := s.key(top, softKey)
		luma := top.components()[0]
		keyed.components()[0].fill(luma.at)
		if !top.Interleaved {
			keyed.U, keyed.V = top.U, top.V
		}
		want := s.overlay(main, keyed, at).components()
		for i, got := range s.keyOverlay(main, top, at).components() {
			require.Equal(s.t, want[i].samples(), got.samples(), what)
		}
	})
}

func requireCoverageFormula(s *stage, main, top picture, at placement, what string) {
	alpha, effective := s.coverage(main, top, at)
	opaque, pixels := main.max(), top.components()[0]
	require.Equal(s.t, tabulate(main.Width, main.Height, func(x, y int) int {
		b := main.a.at(x, y)
		if topX, topY, inside := inTop(top, pixels, at, x, y); inside {
			return b + divideRounding((opaque-b)*blockAlpha(top, pixels, topX, topY), opaque)
		}
		return b
	}), alpha.samples(), what)
	if !top.Alpha {
		return
	}
	// Any position beyond main's width repeats the same edge.
	at.x = min(at.x, main.Width+1)
	originX, originY, _ := inTop(top, pixels, at, 0, 0)
	require.Equal(s.t, tabulate(top.Width, top.Height, func(x, y int) int {
		a := top.a.at(x, y)
		b := main.a.at(min(max(x-originX, 0), main.Width-1), min(max(y-originY, 0), main.Height-1))
		return a * opaque * opaque / max(opaque*(a+b)-a*b, 1)
	}), effective.samples(), what)
}

func TestCoverageFollowsTheFormula(t *testing.T) {
	checkLayers(t, coverageLayers, requireCoverageFormula)
}

func TestCoverageIsExactForEveryPairOfBytes(t *testing.T) {
	onEach(t, allVariants(t), func(_ *testing.T, s *stage) {
		z := size{256, 256}
		main, top := s.picture(z, withAlpha(yuv444p)), s.picture(z, withAlpha(yuv444p))
		main.a.fill(func(x, _ int) int { return x })
		top.a.fill(func(_, y int) int { return y })
		requireCoverageFormula(s, main, top, placement{size: z}, "")
	})
}
