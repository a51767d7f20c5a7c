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
	for pts := int64(0); len(clip) > 0; pts++ {
		f, err := frame.New(format)
		if err != nil {
			return err
		}
		eachRow(f, func(row []byte) { clip = clip[copy(row, clip):] })
		f.SetPTS(pts)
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
		eachRow(f, func(row []byte) { clip = append(clip, row...) })
		f.Release()
	}
}

func eachRow(f *frame.Frame, visit func(row []byte)) {
	for index := range f.Planes() {
		plane := f.Plane(index)
		for y := range plane.Rows {
			visit(plane.Row(y))
		}
	}
}
