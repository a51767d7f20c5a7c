package graph_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// An idle screen of five frames comes out as its first and its last.
func Example() {
	device := must(hwctx.Open(hwctx.Config{Kind: hwctx.CPU}))
	defer device.Close()
	format := frame.Format{Width: 64, Height: 64, Pixel: frame.BGRA, TimeBase: frame.Rational{Num: 1, Den: 60}}
	description := must(graph.Parse("band_hash=drop=1,colorconv=format=nv12", filters.All()))
	g := must(graph.New(description, graph.Config{Device: device, Inputs: []graph.Input{{Format: format}}, Outputs: []graph.Output{{}}}))
	defer g.Close()

	screen := must(frame.New(format))
	defer screen.Release()
	for sent := int64(0); ; {
		out, err := g.Receive(context.Background(), 0)
		var need *graph.NeedInputError
		switch {
		case errors.As(err, &need) && sent == 5:
			g.CloseInput(need.Input)
		case errors.As(err, &need):
			screen.SetPTS(sent)
			sent++
			if err := g.Send(need.Input, screen); err != nil {
				panic(err)
			}
		case errors.Is(err, io.EOF):
			return
		default:
			fmt.Println(must(out, err).PTS(), out.Format(), out.Bands().Changed)
			out.Release()
		}
	}
	// Output:
	// 0 64x64 nv12 bt709 tv host [0 1]
	// 4 64x64 nv12 bt709 tv host []
}
