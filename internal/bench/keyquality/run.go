package main

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/bench/plates"
)

// run passes clips of yuv420p through a graph, and returns the frames that come out, with no padding.
func run(text string, result frame.PixelFormat, spec plates.Spec, clips ...[]byte) ([]byte, error) {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU})
	if err != nil {
		return nil, err
	}
	defer device.Close()
	description, err := graph.Parse(text, filters.All())
	if err != nil {
		return nil, err
	}
	format := frame.Format{
		Width: spec.Width, Height: spec.Height, Pixel: frame.YUV420P, TimeBase: frame.Rational{Num: 1, Den: plates.FrameRate},
		Matrix: frame.MatrixBT709, Range: frame.RangeLimited, Transfer: frame.TransferBT709, Siting: frame.SitingLeft,
	}
	config := graph.Config{
		Device: device, Outputs: []graph.Output{{Pixels: []frame.PixelFormat{result}}}, Logger: slog.New(slog.DiscardHandler),
	}
	for range clips {
		config.Inputs = append(config.Inputs, graph.Input{Format: format})
	}
	g, err := graph.New(description, config)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	for input, clip := range clips {
		if err := send(g, input, format, clip); err != nil {
			return nil, err
		}
	}
	return receive(g)
}

func send(g *graph.Graph, input int, format frame.Format, clip []byte) error {
	defer g.CloseInput(input)
	size := format.Width * format.Height * 3 / 2
	for pts := range len(clip) / size {
		f, err := frame.Wrap(format, nil, frame.Buffer{Data: clip[pts*size:][:size]})
		if err != nil {
			return err
		}
		f.SetPTS(int64(pts))
		err = g.Send(input, f)
		f.Release()
		if err != nil {
			return err
		}
	}
	return nil
}

func receive(g *graph.Graph) (clip []byte, err error) {
	for {
		f, err := g.Receive(context.Background(), 0)
		if errors.Is(err, io.EOF) {
			return clip, nil
		} else if err != nil {
			return nil, err
		}
		for index := range f.Planes() {
			for y := range f.Plane(index).Rows {
				clip = append(clip, f.Plane(index).Row(y)...)
			}
		}
		f.Release()
	}
}
