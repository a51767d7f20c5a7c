package ops

import (
	"encoding/binary"
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// bench runs steps in one memory.
type bench struct {
	*testing.T
	device *hwctx.Device
	memory frame.Memory
}

func inEachMemory(t *testing.T, test func(b bench)) {
	t.Helper()
	for _, memory := range []frame.Memory{frame.Host, frame.CUDA} {
		t.Run(memory.String(), func(t *testing.T) {
			test(bench{t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA}), memory})
		})
	}
}

var oddSize = image.Pt(67, 37)

func formatOf(pixel frame.PixelFormat, size image.Point) frame.Format {
	return frame.Format{Width: size.X, Height: size.Y, Pixel: pixel}
}

func (b bench) place(picture *frame.Frame) *frame.Frame {
	return testpicture.Move(b, b.device, picture, b.memory)
}

func (b bench) noise(pixel frame.PixelFormat, size image.Point, seed uint64) *frame.Frame {
	return b.place(testpicture.Noise(b, formatOf(pixel, size), seed))
}

func (b bench) planes(picture *frame.Frame) [][]byte {
	return testpicture.Planes(testpicture.Move(b, b.device, picture, frame.Host))
}

func (b bench) convert(source *frame.Frame, pixel frame.PixelFormat) *frame.Frame {
	step, err := NewConvert(b.device, source.Format(), Converted(source.Format(), pixel, frame.MatrixBT709, frame.RangeLimited))
	require.NoError(b, err)
	defer step.Close()
	return testpicture.Keeper(b)(step.Apply(source))
}

func (b bench) repackTo(source *frame.Frame, out frame.Format) *frame.Frame {
	step, err := NewRepack(b.device, source.Format(), out)
	require.NoError(b, err)
	defer step.Close()
	return testpicture.Keeper(b)(step.Apply(source))
}

func (b bench) repack(source *frame.Frame, pixel frame.PixelFormat) *frame.Frame {
	out := source.Format()
	out.Pixel = pixel
	return b.repackTo(source, out)
}

var softKey = KeySettings{U: 90, V: 70, Similarity: 0.25, Blend: 0.2}

func (b bench) key(source *frame.Frame) *frame.Frame {
	step, err := NewKey(b.device, source.Format(), softKey)
	require.NoError(b, err)
	defer step.Close()
	return testpicture.Keeper(b)(step.Apply(source))
}

func (b bench) overlay(main, top *frame.Frame, at image.Point) *frame.Frame {
	step, err := NewOverlay(b.device, main.Format(), top.Format())
	require.NoError(b, err)
	defer step.Close()
	return testpicture.Keeper(b)(step.Apply(main, top, at.X, at.Y))
}

func TestRedConvertsFromEveryPacking(t *testing.T) {
	red := map[frame.PixelFormat]uint32{
		frame.BGRA: 0x00FF0000, frame.BGRX: 0xFFFF0000, frame.RGBA: 0x000000FF, frame.RGBX: 0xFF0000FF,
		frame.ARGB: 0x0000FF00, frame.XRGB: 0x0000FFFF, frame.ABGR: 0xFF000000, frame.XBGR: 0xFF0000FF,
		frame.X2RGB10: 0x3FF00000, frame.X2BGR10: 0xC00003FF, frame.RGB565: 0xF800,
	}
	inEachMemory(t, func(b bench) {
		for _, pixel := range ConvertInputs() {
			source := testpicture.Noise(b, formatOf(pixel, image.Pt(1, 1)), 0)
			copy(source.Plane(0).Row(0), binary.LittleEndian.AppendUint32(nil, red[pixel]))
			assert.Equal(b, [][]byte{{63}, {102, 240}}, b.planes(b.convert(b.place(source), frame.NV12)), pixel)
		}
	})
}

func TestConvertTagsItsResult(t *testing.T) {
	inEachMemory(t, func(b bench) {
		source := b.noise(frame.BGRA, oddSize, 1)
		source.SetPTS(5)
		result := b.convert(source, frame.NV12)
		assert.Equal(b, frame.Format{
			Width: oddSize.X, Height: oddSize.Y, Pixel: frame.NV12, Memory: b.memory, Matrix: frame.MatrixBT709,
			Range: frame.RangeLimited, Primaries: frame.PrimariesBT709, Transfer: frame.TransferBT709, Siting: frame.SitingCenter,
		}, result.Format())
		assert.EqualValues(b, 5, result.PTS())
	})
}

func TestLayoutsOfOneConversionHoldTheSameSamples(t *testing.T) {
	inEachMemory(t, func(b bench) {
		source := b.noise(frame.BGRA, oddSize, 1)
		for _, pair := range [][2]frame.PixelFormat{
			{frame.NV12, frame.YUV420P}, {frame.P010, frame.YUV420P10}, {frame.YUV444P16, frame.YUV444P10},
		} {
			first, second := b.convert(source, pair[0]), b.convert(source, pair[1])
			assert.Equal(b, b.planes(second), b.planes(b.repack(first, pair[1])), pair)
			assert.Equal(b, b.planes(first), b.planes(b.repack(second, pair[0])), pair)
		}
	})
}

func TestRepackGrowsByRepeatingTheEdge(t *testing.T) {
	inEachMemory(t, func(b bench) {
		source := b.noise(frame.YUV420P, image.Pt(1, 1), 1)
		out := source.Format()
		out.Width, out.Height = 2, 2
		want := b.planes(source)
		want[0] = []byte{want[0][0], want[0][0], want[0][0], want[0][0]}
		assert.Equal(b, want, b.planes(b.repackTo(source, out)))
	})
}

func TestKeyPassesColorThroughAndIgnoresLayout(t *testing.T) {
	inEachMemory(t, func(b bench) {
		for planar, interleaved := range map[frame.PixelFormat]frame.PixelFormat{
			frame.YUV420P: frame.NV12, frame.YUV420P10: frame.P010,
		} {
			source := b.noise(planar, oddSize, 1)
			color, keyed, fromPairs := b.planes(source), b.key(source), b.key(b.repack(source, interleaved))
			assert.Equal(b, source.Plane(0).Address, keyed.Plane(0).Address, "luma is shared")
			source.Release()
			assert.Equal(b, color, b.planes(keyed)[:3])
			assert.Equal(b, b.planes(keyed), b.planes(fromPairs))
		}
	})
}

func TestKeyedFormats(t *testing.T) {
	for in, want := range map[frame.PixelFormat]frame.PixelFormat{
		frame.NV12: frame.YUVA420P, "yuvj444p": "yuva444p", frame.P010: "yuva420p10le", "yuv422p12le": "yuva422p12le",
		"nv21": "", "yuv420p12le": "", "yuv411p": "", "yuv440p": "", "yuyv422": "", "gray": "", "gbrp": "", "yuv420p10be": "",
	} {
		got, possible := Keyed(in)
		assert.Equal(t, want, got, in)
		assert.Equal(t, want != "", possible, in)
	}
}

func TestFusedKeyAndOverlayGivesTheUnfusedBytes(t *testing.T) {
	inEachMemory(t, func(b bench) {
		main, top := b.noise(frame.YUV420P, image.Pt(130, 50), 1), b.noise(frame.NV12, oddSize, 2)
		fused, err := NewKeyOverlay(b.device, main.Format(), top.Format(), softKey)
		require.NoError(b, err)
		defer fused.Close()
		for _, at := range []image.Point{{0, 0}, {-5, -3}, {96, 21}} {
			got := b.planes(testpicture.Keeper(b)(fused.Apply(main, top, at.X, at.Y)))
			assert.Equal(b, b.planes(b.overlay(main, b.key(top), at)), got, at)
			assert.NotEqual(b, b.planes(main), got, at)
		}
	})
}

func TestAnOpaqueMainOverlaysLikeOneWithoutAlpha(t *testing.T) {
	inEachMemory(t, func(b bench) {
		opaque := testpicture.Noise(b, formatOf(frame.YUVA420P, oddSize), 1)
		for y := range oddSize.Y {
			for x := range oddSize.X {
				opaque.Plane(3).Row(y)[x] = 255
			}
		}
		main, top, at := b.place(opaque), b.noise(frame.YUVA420P, oddSize, 2), image.Pt(6, -2)
		want := append(b.planes(b.overlay(b.repack(main, frame.YUV420P), top, at)), b.planes(main)[3])
		assert.Equal(b, want, b.planes(b.overlay(main, top, at)))
	})
}

func TestStepsRefuseAPictureOfAnotherSize(t *testing.T) {
	inEachMemory(t, func(b bench) {
		right, wrong := b.noise(frame.YUV420P, oddSize, 1), b.noise(frame.YUV420P, image.Pt(2, 2), 1)
		step, err := NewOverlay(b.device, right.Format(), right.Format())
		require.NoError(b, err)
		defer step.Close()
		for _, pair := range [][2]*frame.Frame{{right, wrong}, {wrong, right}} {
			_, err := step.Apply(pair[0], pair[1], 0, 0)
			assert.ErrorContains(b, err, fmt.Sprint("was given ", wrong.Format()))
		}
	})
}

func TestSampleChromaReadsTheWholeOfASmallPicture(t *testing.T) {
	inEachMemory(t, func(b bench) {
		for _, pixel := range []frame.PixelFormat{frame.NV12, frame.P010} {
			source := b.noise(pixel, image.Pt(7, 5), 1)
			samples, err := SampleChroma(b.device, source)
			require.NoError(b, err)
			require.Len(b, samples, 4*3)
			pairs := b.planes(source)[1]
			size := len(pairs) / len(samples) / 2
			for i, sample := range samples {
				assert.Equal(b, [2]uint8{pairs[(2*i+1)*size-1], pairs[(2*i+2)*size-1]}, sample)
			}
		}
	})
}
