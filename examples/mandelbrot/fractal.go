package main

import (
	_ "embed"
	"encoding/binary"
	"image"
	"math"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

//go:generate clang-19 -x cuda --cuda-device-only -nocudainc -nocudalib -O2 -S -ffp-contract=off -fno-ident -Wno-unknown-cuda-version --cuda-gpu-arch=sm_52 --cuda-feature=+ptx60 fractal.cu -o fractal.ptx

//go:embed fractal.ptx
var ptx string

// countPixel is the format in which escape counts travel.
const countPixel frame.PixelFormat = "gray16le"

// libavfilter already has a "mandelbrot", with other options.
var fractalDefinition = filter.Definition{
	Name:    "fractal",
	Summary: "Pan over a detail of the Mandelbrot set.",
	New: func() filter.Filter {
		return &fractal{size: image.Pt(1280, 720), rate: frame.Rational{Num: 30, Den: 1}}
	},
}

// fractal holds the options. Graphs share it, so nothing changes it once they are set.
type fractal struct {
	size     image.Point
	corner   image.Point
	step     image.Point
	rate     frame.Rational
	duration time.Duration
	counts   bool
}

func (f *fractal) Options() []filter.Option {
	return []filter.Option{
		filter.Size(&f.size, "size", "The size of the window.").AlsoNamed("s"),
		filter.Int(&f.corner.X, "x", 0, pictureSide-1, "Its left edge in the picture, at the first frame.").Changeable(),
		filter.Int(&f.corner.Y, "y", 0, pictureSide-1, "Its top edge.").Changeable(),
		filter.Int(&f.step.X, "dx", -pictureSide, pictureSide, "How far it moves right at each frame."),
		filter.Int(&f.step.Y, "dy", -pictureSide, pictureSide, "How far it moves down."),
		filter.Rate(&f.rate, "rate", "The frame rate.").AlsoNamed("r"),
		filter.Duration(&f.duration, "duration", "When it ends. With 0 it never does.").AlsoNamed("d"),
		filter.Bool(&f.counts, "counts", "Give escape counts in place of colours."),
	}
}

// Traits has no Inputs, which makes the filter a source. Its Work is far above the 2 that pays for the GPU.
func (*fractal) Traits() filter.Traits { return filter.Traits{CUDA: true, Work: 500} }

func (f *fractal) Output([]filter.Stream) (frame.Format, error) {
	tick := frame.Rational{Num: f.rate.Den, Den: f.rate.Num}
	format := frame.Format{Width: f.size.X, Height: f.size.Y, Pixel: frame.BGRX, TimeBase: tick}
	if f.counts {
		format.Pixel = countPixel
	}
	return format, nil
}

func (f *fractal) Open(setup filter.Setup) (filter.Processor, error) {
	return filter.OpenKernel(setup, f)
}

func (f *fractal) Kernel(filter.Setup) (filter.Kernel, error) {
	var colors []uint32
	if !f.counts {
		colors = colorsOfCounts(0)
	}
	return filter.Kernel{
		CPU: func(s filter.Strip) { f.drawOnCPU(s, colors) }, CUDA: f.drawOnGPU,
		PTX: ptx, Table: filter.Bytes(colors), Ended: f.hasEndedAt,
	}, nil
}

func (f *fractal) drawOnCPU(s filter.Strip, colors []uint32) {
	corner := f.cornerAt(s.Number)
	for y := s.From; y < s.To; y++ {
		row := s.Out.Plane(0).Row(y)
		for x := range f.size.X {
			if n := count(float64(corner.X+x), float64(corner.Y+y)); f.counts {
				binary.LittleEndian.PutUint16(row[2*x:], uint16(n))
			} else {
				binary.LittleEndian.PutUint32(row[4*x:], colors[n])
			}
		}
	}
}

func (f *fractal) drawOnGPU(s filter.Strip) hwctx.Launch {
	out, corner := s.Out.Plane(0), f.cornerAt(s.Number)
	return hwctx.Launch{Entry: "draw_fractal", Arguments: []hwctx.Argument{
		hwctx.Arg(out.Address), hwctx.Arg(int64(out.Stride)), hwctx.Arg(s.Table),
		hwctx.Arg(int32(f.size.X)), hwctx.Arg(int32(s.From)), hwctx.Arg(int32(s.To)),
		hwctx.Arg(float64(corner.X)), hwctx.Arg(float64(corner.Y)),
	}}
}

func (f *fractal) cornerAt(number int64) image.Point { return f.corner.Add(f.step.Mul(int(number))) }

func (f *fractal) hasEndedAt(number int64) bool {
	return f.duration > 0 && float64(number) >= math.Round(f.duration.Seconds()*f.rate.Float())
}
