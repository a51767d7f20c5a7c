package main

import (
	"image"
	"math"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

// libavfilter already has a "mandelbrot", with other options.
var definition = filter.Definition{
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
	}
}

// Traits has no Inputs, which makes the filter a source. Its Work is far above the 2 that pays for the GPU.
func (*fractal) Traits() filter.Traits { return filter.Traits{CUDA: true, Work: 500} }

func (f *fractal) Output([]filter.Stream) (frame.Format, error) {
	tick := frame.Rational{Num: f.rate.Den, Den: f.rate.Num}
	return frame.Format{Width: f.size.X, Height: f.size.Y, Pixel: frame.BGRX, TimeBase: tick}, nil
}

func (f *fractal) Open(setup filter.Setup) (filter.Processor, error) {
	if setup.Output.Memory == frame.CUDA {
		if err := setup.Device.Compile(ptx); err != nil {
			return nil, err
		}
	}
	pool, err := setup.Device.NewPool(setup.Output)
	if err != nil {
		return nil, err
	}
	return &renderer{options: f, device: setup.Device, pool: pool}, nil
}

func (f *fractal) hasEndedAt(number int64) bool {
	return f.duration > 0 && float64(number) >= math.Round(f.duration.Seconds()*f.rate.Float())
}
