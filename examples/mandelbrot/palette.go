package main

import (
	"encoding/binary"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

var paletteDefinition = filter.Definition{
	Name: "palette", Summary: "Colour escape counts.", New: func() filter.Filter { return &palette{} },
}

type palette struct{ shift int }

func (p *palette) Options() []filter.Option {
	return []filter.Option{filter.Int(&p.shift, "shift", 0, maxSteps, "How many counts to move the colours by.").Changeable()}
}

func (*palette) Traits() filter.Traits {
	counts := filter.Pad{Pixels: []frame.PixelFormat{countPixel}}
	return filter.Traits{Inputs: []filter.Pad{counts}, CUDA: true, Work: 1, TimeInvariant: true, Bands: true}
}

func (*palette) Output(inputs []filter.Stream) (frame.Format, error) {
	in := inputs[0].Format
	return frame.Format{Width: in.Width, Height: in.Height, Pixel: frame.BGRX, Aspect: in.Aspect, TimeBase: in.TimeBase}, nil
}

func (p *palette) Open(setup filter.Setup) (filter.Processor, error) {
	return filter.OpenKernel(setup, p)
}

func (p *palette) Kernel(filter.Setup) (filter.Kernel, error) {
	colors := colorsOfCounts(p.shift)
	return filter.Kernel{CUDA: colorOnGPU, PTX: ptx, Table: filter.Bytes(colors), CPU: func(s filter.Strip) {
		for y := s.From; y < s.To; y++ {
			in, out := s.In.Plane(0).Row(y), s.Out.Plane(0).Row(y)
			for x := range len(in) / 2 {
				binary.LittleEndian.PutUint32(out[4*x:], colors[min(binary.LittleEndian.Uint16(in[2*x:]), 1+maxSteps)])
			}
		}
	}}, nil
}

func colorOnGPU(s filter.Strip) hwctx.Launch {
	in, out := s.In.Plane(0), s.Out.Plane(0)
	return hwctx.Launch{Entry: "color_counts", Arguments: []hwctx.Argument{
		hwctx.Arg(in.Address), hwctx.Arg(int64(in.Stride)), hwctx.Arg(out.Address), hwctx.Arg(int64(out.Stride)), hwctx.Arg(s.Table),
		hwctx.Arg(int32(s.Out.Format().Width)), hwctx.Arg(int32(s.From)), hwctx.Arg(int32(s.To)),
	}}
}

// colorsOfCounts gives each count a colour of its own, as 0xFFRRGGBB. The last is the set itself, which is black.
func colorsOfCounts(shift int) []uint32 {
	const opaque = 0xFF << 24
	var colors []uint32
	for n := shift; n <= shift+maxSteps; n++ {
		colors = append(colors, opaque|wave(n, 149)<<16|wave(n, 97)<<8|wave(n, 61))
	}
	return append(colors, opaque)
}

// wave falls from 255 and rises again.
func wave(n, period int) uint32 {
	phase := 2*(n%period) - period
	return uint32(255 * max(phase, -phase) / period)
}
