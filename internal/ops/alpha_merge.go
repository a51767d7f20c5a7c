package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
)

const gray frame.PixelFormat = "gray"

// CanMask reports whether AlphaMerge takes the brightness of a format.
func CanMask(pixel frame.PixelFormat) bool { return pixel == gray || CanReshape(pixel) }

// AlphaMerge gives pictures the brightness of others as their alpha. Its results have the format that Keyed gives, and
// share with their sources each plane that they can.
type AlphaMerge struct {
	keying
	mask       frame.Format
	brightness kernel.Brightness
	// isAlpha says that the first plane of a mask needs no conversion.
	isAlpha bool
}

// NewAlphaMerge opens a merge. Grey has full range, whatever its tag says.
func NewAlphaMerge(device *hwctx.Device, in, mask frame.Format) (*AlphaMerge, error) {
	if !CanMask(mask.Pixel) || mask.Width != in.Width || mask.Height != in.Height || mask.Memory != in.Memory {
		return nil, fmt.Errorf("cannot mask %v with %v", in, mask)
	}
	base, err := newKeying(device, in, kernel.BrightnessPTX, kernel.RepackPTX, kernel.PlacePTX)
	if err != nil {
		return nil, err
	}
	m := &AlphaMerge{keying: base, mask: mask}
	if channels := descriptorOf(mask.Pixel).Components; mask.Pixel.IsRGB() {
		m.brightness = kernel.RGBBrightness([3]int{channels[0].Offset, channels[1].Offset, channels[2].Offset})
	} else {
		luma, isFull := kernel.Layout{Depth: channels[0].Depth, TopAligned: channels[0].Shift > 0}, mask.Pixel == gray || mask.Range == frame.RangeFull
		m.brightness, m.isAlpha = kernel.LumaBrightness(luma, isFull), isFull && luma == kernel.Layout{Depth: m.to.Depth}
	}
	return m, nil
}

// Apply masks one picture. With a nil mask it keeps its own alpha, or is opaque.
func (m *AlphaMerge) Apply(source, mask *frame.Frame) (*frame.Frame, error) {
	if mask == nil && m.from.Alpha {
		return source.Ref(), nil
	}
	return m.produce(source, func(result *frame.Frame) error {
		KeepTags(result, source)
		if err := m.copyColors(result, source); err != nil {
			return err
		}
		alpha := kernel.Raster{Plane: planeOf(result, alphaPlane), Width: m.in.Width, Height: m.in.Height}
		if mask == nil {
			return m.run(kernel.Place{Dst: alpha, PixelBytes: m.to.SampleBytes(), Fill: 1<<m.to.Depth - 1})
		}
		if err := m.accept(mask, m.mask); err != nil {
			return err
		}
		if m.isAlpha {
			return av.FrameAt(result.AVFrame()).SharePlane(alphaPlane, av.FrameAt(mask.AVFrame()), 0)
		}
		return m.run(kernel.ToAlpha{Src: planeOf(mask, 0), Brightness: m.brightness, Dst: alpha, Depth: m.to.Depth})
	})
}

func (m *AlphaMerge) copyColors(result, source *frame.Frame) error {
	if err := m.passThrough(result, source); err != nil || !m.from.Interleaved {
		return err
	}
	chroma := imageOf(result, m.to)
	chroma.Y, chroma.Alpha = kernel.Plane{}, false
	return m.run(kernel.Repack{Src: imageOf(source, m.from), Dst: chroma})
}
