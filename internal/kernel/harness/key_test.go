package harness_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
)

var keyInputs = []kernel.Layout{
	yuv420p, nv12, withAlpha(yuv420p), yuv422p, interleaved(yuv422p), yuv444p, withAlpha(yuv444p),
	p010, deep(yuv420p, 10), withAlpha(deep(yuv422p, 12)), deep(yuv444p, 16), deep(nv12, 16),
	topAligned(deep(yuv444p, 10)), withAlpha(deep(yuv444p, 10)),
}

var (
	softKey = kernel.KeySettings{U: 90, V: 70, Similarity: 0.12, Blend: 0.25}
	hardKey = kernel.KeySettings{U: 90, V: 70, Similarity: 0.3}
)

// screenPicture has stretches of the key's colour, of a far one, and of noise.
func (s *stage) screenPicture(z size, l kernel.Layout) picture {
	p := s.randomPicture(z, l)
	for i, key := range []uint8{softKey.U, softKey.V} {
		c := p.components()[1+i]
		c.fill(func(x, y int) int {
			switch (x/75 + y/9) % 4 {
			case 1:
				return int(key) << (l.Depth - 8)
			case 2:
				return p.max()
			default:
				return c.at(x, y)
			}
		})
	}
	return p
}

// key returns a picture with alpha. Its chroma is filled only if src's is interleaved.
func (s *stage) key(src picture, settings kernel.KeySettings) picture {
	l := kernel.Layout{Depth: src.Depth, ChromaShiftX: src.ChromaShiftX, ChromaShiftY: src.ChromaShiftY, Alpha: true}
	dst := s.picture(size{src.Width, src.Height}, l)
	dst.a.output, dst.u.output, dst.v.output = true, src.Interleaved, src.Interleaved
	s.run(kernel.Key{Src: src.Image, Dst: dst.Image, Settings: settings})
	return dst
}

func keyScene(l kernel.Layout, settings kernel.KeySettings) scene {
	return func(s *stage, z size) { s.key(s.screenPicture(z, l), settings) }
}

func TestKeyVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, l := range keyInputs {
		t.Run(layoutName(l), func(t *testing.T) { compare(t, variants, keyScene(l, softKey)) })
	}
	t.Run("hard", func(t *testing.T) { compare(t, variants, keyScene(yuv420p, hardKey)) })
	compareUHD(t, variants, keyScene(nv12, softKey))
}

// meanDistance is the formula's m for a chroma sample.
func meanDistance(src picture, settings kernel.KeySettings, centreX, centreY int) float64 {
	c := src.components()
	sum, taps := 0.0, 0.0
	for y := max(centreY-1, 0); y < min(centreY+2, c[1].height); y++ {
		for x := max(centreX-1, 0); x < min(centreX+2, c[1].width); x++ {
			du, dv := c[1].at(x, y)-int(settings.U)<<(src.Depth-8), c[2].at(x, y)-int(settings.V)<<(src.Depth-8)
			sum += math.Sqrt(float64(du*du+dv*dv) / float64(2*src.max()*src.max()))
			taps++
		}
	}
	return sum / taps
}

func formulaAlpha(src picture, settings kernel.KeySettings, x, y int) (alpha int, nearThreshold bool) {
	above := meanDistance(src, settings, x>>src.ChromaShiftX, y>>src.ChromaShiftY) - settings.Similarity
	if settings.Blend > 0.0001 {
		alpha = int(float64(src.max()) * min(max(above/settings.Blend, 0), 1))
	} else if nearThreshold = math.Abs(above) <= 0.00001; above >= 0 {
		alpha = src.max()
	}
	if src.Alpha {
		alpha = min(alpha, src.a.at(x, y))
	}
	return alpha, nearThreshold
}

func requireKeyFormula(t *testing.T, src, dst picture, settings kernel.KeySettings) {
	what := fmt.Sprintf("%s, %dx%d, %+v", layoutName(src.Layout), src.Width, src.Height, settings)
	want := tabulate(src.Width, src.Height, func(x, y int) int {
		alpha, eitherWay := formulaAlpha(src, settings, x, y)
		if eitherWay {
			return dst.a.at(x, y)
		}
		return alpha
	})
	if settings.Blend > 0.0001 {
		requireWithinOne(t, want, dst.a.samples(), what)
	} else {
		require.Equal(t, want, dst.a.samples(), what)
	}
	for i := 1; src.Interleaved && i < 3; i++ {
		require.Equal(t, src.components()[i].samples(), dst.components()[i].samples(), what)
	}
}

func TestKeyFollowsTheFormula(t *testing.T) {
	keys := []kernel.KeySettings{softKey, hardKey, {U: 255, V: 0, Similarity: 0.45, Blend: 0.04}}
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, l := range keyInputs {
			for _, z := range []size{{1, 1}, {2, 9}, {9, 2}, {171, 21}, {4101, 3}} {
				s.afresh(func(s *stage) {
					src := s.screenPicture(z, l)
					for _, settings := range keys {
						requireKeyFormula(t, src, s.key(src, settings), settings)
					}
				})
			}
		}
	})
}

func TestHardKeyIsOpaqueAtTheSimilarity(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		src := s.picture(size{130, 6}, yuv420p)
		src.u.fill(func(int, int) int { return 40 })
		src.v.fill(func(int, int) int { return 30 })
		for similarity, want := range map[float64]int{0: 255, 0.00001: 0} {
			dst := s.key(src, kernel.KeySettings{U: 40, V: 30, Similarity: similarity})
			require.Equal(t, []int{want}, slices.Compact(dst.a.samples()))
		}
	})
}

func TestKeyMatchesTheVectors(t *testing.T) {
	type vector struct {
		Width, Height     int
		U, V, Alpha       []int
		KeyU              uint8 `json:"key_u"`
		KeyV              uint8 `json:"key_v"`
		Similarity, Blend float64
	}
	vectors := readVectors[vector](t, "chromakey")
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, v := range vectors {
			for _, l := range []kernel.Layout{yuv420p, nv12} {
				src := s.picture(size{v.Width, v.Height}, l)
				src.components()[1].fill(func(x, y int) int { return v.U[y*src.ChromaWidth()+x] })
				src.components()[2].fill(func(x, y int) int { return v.V[y*src.ChromaWidth()+x] })
				dst := s.key(src, kernel.KeySettings{U: v.KeyU, V: v.KeyV, Similarity: v.Similarity, Blend: v.Blend})
				requireWithinOne(t, v.Alpha, dst.a.samples(), layoutName(l))
			}
		}
	})
}

// With 16 bits and a steep ramp, a fused multiply-add changes many alphas. The conversions to float32
// keep Go from fusing.
func TestKeyRoundsAfterEveryOperation(t *testing.T) {
	settings := kernel.KeySettings{U: 90, V: 70, Similarity: 0.3, Blend: 0.05}
	scale, gain := float32(1/(9*math.Sqrt2*math.MaxUint16)), float32(math.MaxUint16/settings.Blend)
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		src := s.randomPicture(size{100, 50}, deep(yuv444p, 16))
		distance := func(x, y int) float32 {
			du, dv := float32(src.u.at(x, y)-int(settings.U)<<8), float32(src.v.at(x, y)-int(settings.V)<<8)
			return float32(math.Sqrt(float64(float32(du*du) + float32(dv*dv))))
		}
		across := func(x, y int) float32 { return distance(x, y) + distance(x+1, y) + distance(x+2, y) }
		want := tabulate(src.Width-2, src.Height-2, func(x, y int) int {
			mean := float32((across(x, y) + across(x, y+1) + across(x, y+2)) * scale)
			return int(min(max((mean-float32(settings.Similarity))*gain, 0), math.MaxUint16))
		})
		alpha := s.key(src, settings).a
		require.Equal(t, want, tabulate(src.Width-2, src.Height-2, func(x, y int) int { return alpha.at(x+1, y+1) }))
	})
}
