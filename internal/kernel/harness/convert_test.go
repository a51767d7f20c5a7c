package harness_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
)

// packing says where red, green and blue lie in a little-endian pixel.
type packing struct {
	kernel.Packing
	name        string
	shift, bits [3]int
}

var packings = []packing{
	{kernel.BGRX, "bgra", [3]int{16, 8, 0}, [3]int{8, 8, 8}},
	{kernel.RGBX, "rgba", [3]int{0, 8, 16}, [3]int{8, 8, 8}},
	{kernel.XRGB, "argb", [3]int{8, 16, 24}, [3]int{8, 8, 8}},
	{kernel.XBGR, "abgr", [3]int{24, 16, 8}, [3]int{8, 8, 8}},
	{kernel.X2RGB10, "x2rgb10", [3]int{20, 10, 0}, [3]int{10, 10, 10}},
	{kernel.X2BGR10, "x2bgr10", [3]int{0, 10, 20}, [3]int{10, 10, 10}},
	{kernel.RGB565, "rgb565", [3]int{11, 5, 0}, [3]int{5, 6, 5}},
}

// The other packings differ from these only in their weights.
var distinctPackings = []packing{packings[0], packings[3], packings[4], packings[6]}

var convertOutputs = []kernel.Layout{
	nv12, p010, yuv420p, deep(yuv420p, 10), yuv444p, deep(yuv444p, 10), topAligned(deep(yuv444p, 10)),
}

type conversion struct {
	in        packing
	matrix    kernel.Matrix
	fullRange bool
	out       kernel.Layout
}

func (c conversion) String() string {
	return fmt.Sprintf("%s to %s, %v, full range %t", c.in.name, layoutName(c.out), c.matrix, c.fullRange)
}

func everyConversion() []conversion {
	var all []conversion
	for _, in := range packings {
		for _, matrix := range []kernel.Matrix{kernel.BT601, kernel.BT709, kernel.BT2020} {
			for _, out := range convertOutputs {
				all = append(all, conversion{in, matrix, false, out}, conversion{in, matrix, true, out})
			}
		}
	}
	return all
}

func (c conversion) source(s *stage, z size) *plane {
	return s.plane(z.width, z.height, c.in.PixelBytes())
}

func (c conversion) job(src kernel.Plane, dst picture) kernel.Convert {
	weights := kernel.NewWeights(c.in.Packing, c.matrix, c.fullRange, c.out.Depth)
	return kernel.Convert{Src: src, Dst: dst.Image, Weights: weights}
}

func (c conversion) apply(s *stage, src *plane) picture {
	dst := s.outputPicture(size{src.width, src.height}, c.out)
	s.run(c.job(src.view(), dst))
	return dst
}

func (c conversion) scene(s *stage, z size) { c.apply(s, s.random(c.source(s, z))) }

// meanRGB averages a block of pixels, repeating the last row and column, on a scale of 0 to 1.
func (c conversion) meanRGB(src *plane, left, top, side int) (rgb [3]float64) {
	for y := top; y < top+side; y++ {
		for x := left; x < left+side; x++ {
			pixel := src.at(min(x, src.width-1), min(y, src.height-1))
			for i, bits := range c.in.bits {
				full := 1<<bits - 1
				rgb[i] += float64(pixel>>c.in.shift[i]&full) / float64(full*side*side)
			}
		}
	}
	return rgb
}

func (c conversion) formula(rgb [3]float64) (yuv [3]int) {
	kr, kb := c.matrix.Kr, c.matrix.Kb
	luma := kr*rgb[0] + (1-kr-kb)*rgb[1] + kb*rgb[2]
	blue, red := (rgb[2]-luma)/(2*(1-kb)), (rgb[0]-luma)/(2*(1-kr))
	step, full := math.Ldexp(1, c.out.Depth-8), math.Ldexp(1, c.out.Depth)-1
	exact := [3]float64{step * (16 + 219*luma), step * (128 + 224*blue), step * (128 + 224*red)}
	if c.fullRange {
		exact = [3]float64{full * luma, 128*step + full*blue, 128*step + full*red}
	}
	for i, value := range exact {
		yuv[i] = int(min(max(math.Round(value), 0), full))
	}
	return yuv
}

func TestConvertVariantsAgree(t *testing.T) {
	variants := allVariants(t)
	for _, in := range distinctPackings {
		for _, out := range convertOutputs {
			t.Run(in.name+"/"+layoutName(out), func(t *testing.T) {
				compare(t, variants, conversion{in, kernel.BT709, true, out}.scene)
			})
		}
	}
	compareUHD(t, variants, conversion{packings[0], kernel.BT709, false, nv12}.scene)
}

// fromTexture is a Convert that the GPU runs with a texture for its source.
type fromTexture struct{ kernel.Convert }

func (j fromTexture) Launches() []kernel.Launch { return j.TextureLaunches() }

// textureScene is scene with the source in a texture, where the variant has them.
func (c conversion) textureScene(s *stage, z size) {
	src := s.random(s.planeIn(aligned, z.width, z.height, c.in.PixelBytes()))
	device, onGPU := s.variant.(gpu)
	if !onGPU {
		c.apply(s, src)
		return
	}
	texture := cuda.Texture{
		Address: src.view().Address, Stride: src.stride, Width: z.width, Height: z.height,
		Channels: 1, ChannelBits: 8 * c.in.PixelBytes(),
	}
	if c.in.bits[0] == 8 {
		texture.Channels, texture.ChannelBits = 4, 8
	}
	object, err := device.context.CreateTexture(texture)
	require.NoError(s.t, err)
	dst := s.outputPicture(z, c.out)
	s.run(fromTexture{c.job(kernel.Plane{Address: object}, dst)})
	require.NoError(s.t, device.context.DestroyTexture(object))
}

func TestConvertFromATextureAgrees(t *testing.T) {
	variants := []variant{openGPU(t)}
	for _, in := range distinctPackings {
		for _, out := range []kernel.Layout{nv12, p010, yuv420p, deep(yuv420p, 10), yuv444p, topAligned(deep(yuv444p, 10))} {
			t.Run(in.name+"/"+layoutName(out), func(t *testing.T) {
				compare(t, variants, conversion{in, kernel.BT601, false, out}.textureScene)
			})
		}
	}
}

func TestConvertFollowsTheFormula(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, c := range everyConversion() {
			s.afresh(func(s *stage) {
				src := s.random(c.source(s, size{131, 41}))
				equal, total := 0, 0
				for i, got := range c.apply(s, src).components() {
					want := tabulate(got.width, got.height, func(x, y int) int {
						return c.formula(c.meanRGB(src, x<<got.shiftX, y<<got.shiftY, 1<<got.shiftX))[i]
					})
					equal += requireWithinOne(t, want, got.samples(), c.String())
					total += len(want)
				}
				require.GreaterOrEqual(t, float64(equal)/float64(total), 0.98, c.String())
			})
		}
	})
}

// blocks makes a picture of one 2x2 block for each colour, given on a scale of 0 to 1.
func (c conversion) blocks(s *stage, count int, colour func(i int) [3]float64) *plane {
	return c.source(s, size{2 * count, 2}).fill(func(x, _ int) int {
		pixel := -1
		for i, level := range colour(x / 2) {
			full := 1<<c.in.bits[i] - 1
			pixel = pixel&^(full<<c.in.shift[i]) | int(math.Round(level*float64(full)))<<c.in.shift[i]
		}
		return pixel
	})
}

func TestConvertIsExactForBlackWhiteAndGrey(t *testing.T) {
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, c := range everyConversion() {
			s.afresh(func(s *stage) {
				levels := 1 << c.in.bits[0]
				if c.in.Packing == kernel.RGB565 {
					levels = 2 // No other level is the same in five bits and in six.
				}
				count := max(levels, 64)
				got := c.apply(s, c.blocks(s, count, func(i int) [3]float64 {
					grey := float64(i%levels) / float64(levels-1)
					return [3]float64{grey, grey, grey}
				})).components()
				require.Equal(t, c.formula([3]float64{0, 0, 0})[0], got[0].at(0, 0), c.String())
				require.Equal(t, c.formula([3]float64{1, 1, 1})[0], got[0].at(2*count-1, 0), c.String())
				chroma := slices.Concat(got[1].samples(), got[2].samples())
				require.Equal(t, []int{128 << (c.out.Depth - 8)}, slices.Compact(chroma), c.String())
			})
		}
	})
}

// In full range, the chroma of pure red and pure blue rounds to one more than the largest code.
func TestConvertClampsSaturatedColors(t *testing.T) {
	corner := func(i int) [3]float64 { return [3]float64{float64(i & 1), float64(i >> 1 & 1), float64(i >> 2 & 1)} }
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		for _, c := range everyConversion() {
			s.afresh(func(s *stage) {
				dst := c.apply(s, c.blocks(s, 32, corner))
				for i, got := range dst.components() {
					want := tabulate(got.width, got.height, func(x, _ int) int {
						return c.formula(corner(x << got.shiftX / 2))[i]
					})
					requireWithinOne(t, want, got.samples(), c.String())
					require.LessOrEqual(t, slices.Max(got.samples()), dst.max(), c.String())
				}
			})
		}
	})
}

func TestConvertMatchesTheVectors(t *testing.T) {
	type planes struct{ Y, U, V []int }
	type vector struct {
		Width, Height         int
		Format, Pixels        string
		NV12, P010, YUV444P10 planes
	}
	vectors := readVectors[vector](t, "colorconv")
	onEach(t, allVariants(t), func(t *testing.T, s *stage) {
		equal, total := 0, 0
		for _, v := range vectors {
			pixels, err := hex.DecodeString(v.Pixels)
			require.NoError(t, err)
			in := packings[slices.IndexFunc(packings, func(p packing) bool { return p.name == v.Format })]
			for out, want := range map[kernel.Layout]planes{nv12: v.NV12, p010: v.P010, deep(yuv444p, 10): v.YUV444P10} {
				c := conversion{in, kernel.BT709, false, out}
				got := c.apply(s, c.source(s, size{v.Width, v.Height}).load(pixels)).components()
				for i, samples := range [][]int{want.Y, want.U, want.V} {
					equal += requireWithinOne(t, samples, got[i].samples(), c.String())
					total += len(samples)
				}
			}
		}
		require.GreaterOrEqual(t, float64(equal)/float64(total), 0.98)
	})
}
