package harness_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

var (
	greenCodes, skinCodes = [3]int{130, 95, 75}, [3]int{160, 110, 150}
	screenInputs          = []kernel.Layout{
		yuv420p, nv12, withAlpha(yuv420p), interleaved(yuv422p), yuv444p, p010, withAlpha(deep(yuv422p, 12)), deep(yuv444p, 16),
	}
	screenLayers = []layers{
		{p010, p010}, {yuv420p, nv12}, {nv12, yuv420p}, {yuv422p, yuv422p}, {deep(yuv420p, 10), deep(yuv420p, 10)}, {yuv444p, yuv444p},
		{deep(nv12, 10), deep(nv12, 10)},
	}
)

// plate has stretches of screen, of subject, of a fade from one to the other, and of noise, so that
// vectors take each of their ways.
func (s *stage) plate(z size, l kernel.Layout) picture {
	p := s.randomPicture(z, l)
	for i, c := range p.components() {
		c.fill(func(x, y int) int {
			column, row := x<<c.shiftX, y<<c.shiftY
			share := 0
			switch (column/100 + row/24) % 5 {
			case 1:
				share = min(6*(column%100), 100)
			case 2:
				share = 100
			case 3:
				return c.at(x, y)
			}
			return (greenCodes[i]*(100-share)+skinCodes[i]*share)<<(l.Depth-8)/100 + c.at(x, y)>>(l.Depth-1)
		})
	}
	return p
}

func (s *stage) patches(src picture, grid kernel.Grid) []kernel.Patch {
	thumbnail := s.planeIn(aligned, grid.Count(), 1, int(unsafe.Sizeof(kernel.Patch{}))).asOutput()
	s.run(kernel.Patches{Src: src.Image, Grid: grid, Dst: thumbnail.view().Address})
	return unsafe.Slice((*kernel.Patch)(unsafe.Pointer(&thumbnail.row(0)[0])), grid.Count())
}

// model gives the settings for a picture, with margins that clear some of it. Some layouts also get HDR, kept
// shadows or a cleared outside.
func (s *stage) model(src picture) kernel.ScreenSettings {
	described := screen.Picture{Width: src.Width, Height: src.Height, Layout: src.Layout, ColorSpace: kernel.SDRVideo}
	if src.Depth == 12 {
		described.ColorSpace = kernel.HLGVideo
	}
	controls := screen.Controls{
		Color: color.NRGBA{R: 40, G: 170, B: 60, A: 255}, White: 1, Despill: 1, ClearsOutside: src.ChromaShiftY == 0,
		Keep: image.Rect(src.Width/50, src.Height/9, src.Width-src.Width/30, src.Height-src.Height/11),
	}
	if src.Depth > 8 && src.Width%2 == 1 {
		controls.Shadows = 0.8
	}
	model := screen.New(described, controls)
	model.Observe(s.patches(src, model.PatchGrid()))
	return model.Settings(s.planeIn(aligned, len(model.Tables()), 1, 1).load(model.Tables()).view().Address)
}

func (s *stage) screen(src picture) picture {
	l := kernel.Layout{Depth: src.Depth, ChromaShiftX: src.ChromaShiftX, ChromaShiftY: src.ChromaShiftY, Alpha: true}
	dst := s.outputPicture(size{src.Width, src.Height}, l)
	dst.a.asOutput()
	s.run(kernel.Screen{Src: src.Image, Dst: dst.Image, Settings: s.model(src)})
	return dst
}

func (s *stage) screenOverlay(main, top picture, at placement) picture {
	dst := s.outputPicture(size{main.Width, main.Height}, main.Layout)
	s.run(kernel.ScreenOverlay{Main: main.Image, Top: top.Image, Dst: dst.Image, X: at.x, Y: at.y, Settings: s.model(top)})
	return dst
}

func TestScreenVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	sceneOf := func(l kernel.Layout) scene { return func(s *stage, z size) { s.screen(s.plate(z, l)) } }
	for _, l := range screenInputs {
		t.Run(layoutName(l), func(t *testing.T) { compare(t, variants, sceneOf(l)) })
	}
	compareUHD(t, variants, sceneOf(nv12))
}

func TestScreenOverlayGivesTheBytesOfScreenThenOverlay(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, l := range screenLayers {
			for _, z := range []size{{1, 1}, {7, 9}, {261, 37}, {2170, 6}} {
				for _, at := range placements(z) {
					s.afresh(func(s *stage) {
						main, top := s.randomPicture(z, l.main), s.plate(at.size, l.top)
						want := s.overlay(main, s.screen(top), at).components()
						for i, got := range s.screenOverlay(main, top, at).components() {
							require.True(t, slices.Equal(want[i].samples(), got.samples()), "%v, %v, %+v: component %d", l, z, at, i)
						}
					})
				}
			}
		}
	})
}

func TestScreenClearsTheScreenAndLeavesTheSubjectAsItWas(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, l := range []kernel.Layout{yuv420p, p010, yuv444p} {
			src := s.plate(size{500, 23}, l)
			dst := s.screen(src)
			require.Zero(t, dst.a.at(50, 12))
			require.InDelta(t, 0.5, float64(dst.a.at(108, 12))/float64(dst.max()), 0.25)
			require.Equal(t, dst.max(), dst.a.at(250, 12))
			require.Zero(t, dst.a.at(250, 0), "the margin")
			for i, c := range src.components() {
				require.Equal(t, c.at(250>>c.shiftX, 12>>c.shiftY), dst.components()[i].at(250>>c.shiftX, 12>>c.shiftY))
			}
		}
	})
}

func TestPatchesAreSixteenBitCodes(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, l := range screenInputs {
			src := s.picture(size{21, 9}, l)
			for i, c := range src.components() {
				c.fill(func(x, y int) int { return (10*i + x<<c.shiftX/8 + 3*(y<<c.shiftY/8)) << (l.Depth - 8) })
			}
			for i, patch := range s.patches(src, kernel.NewGrid(21, 9, 8)) {
				require.Equal(t, kernel.Patch{Y: uint16(i << 8), U: uint16((10 + i) << 8), V: uint16((20 + i) << 8)}, patch, layoutName(l))
			}
			for i, c := range src.components() {
				c.fill(func(_, y int) int { return (50 + (i+1)*10*(y<<c.shiftY/4%2)) << (l.Depth - 8) })
			}
			striped := s.patches(src, kernel.NewGrid(21, 9, 8))[0]
			require.Equal(t, kernel.Patch{Y: 55 << 8, U: 60 << 8, V: 65 << 8, LumaRange: 10, ChromaRange: 50}, striped, layoutName(l))
		}
	})
}

func (s *stage) matte(src *plane, depth int, pass kernel.MattePass) *plane {
	dst := s.plane(src.width, src.height, src.sampleBytes).asOutput()
	s.run(kernel.Matte{Src: src.view(), Dst: dst.view(), Width: src.width, Height: src.height, Depth: depth, Pass: pass})
	return dst
}

func (s *stage) mattePlane(z size, depth int) *plane {
	p := s.plane(z.width, z.height, (depth+7)/8)
	s.randomMatte(p, 1<<depth-1)
	return p
}

func TestMatteVariantsAgree(t *testing.T) {
	compare(t, allVariants(t), func(s *stage, z size) {
		depth := []int{8, 10, 16}[(z.width+z.height)%3]
		src := s.mattePlane(z, depth)
		for _, pass := range []kernel.MattePass{
			kernel.Erode(2, kernel.Across), kernel.Erode(1, kernel.Down), kernel.Blur(kernel.MaxMatteRadius, kernel.Across),
			kernel.Blur(3, kernel.Down), kernel.Paint(16, 0.3, 40),
		} {
			s.matte(src, depth, pass)
		}
	})
}

func TestMatteFollowsTheFormula(t *testing.T) {
	const radius = 3
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for direction, way := range map[kernel.Direction]image.Point{kernel.Across: {1, 0}, kernel.Down: {0, 1}} {
			src := s.mattePlane(size{4110, 9}, 10)
			least, mean := make([]int, 0), make([]int, 0)
			for i := range src.width * src.height {
				low, sum := math.MaxInt, 0
				for tap := -radius; tap <= radius; tap++ {
					sample := src.at(min(max(i%src.width+tap*way.X, 0), src.width-1), min(max(i/src.width+tap*way.Y, 0), src.height-1))
					low, sum = min(low, sample), sum+sample*(radius+1-max(tap, -tap))
				}
				least, mean = append(least, low), append(mean, divideRounding(sum, (radius+1)*(radius+1)))
			}
			require.True(t, slices.Equal(least, s.matte(src, 10, kernel.Erode(radius, direction)).samples()))
			require.True(t, slices.Equal(mean, s.matte(src, 10, kernel.Blur(radius, direction)).samples()))
		}
	})
}
