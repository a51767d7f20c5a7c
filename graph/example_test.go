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

// pictures opens a graph of one output and no input, which the caller closes with the device.
func pictures(text string) (*graph.Graph, *hwctx.Device) {
	device := must(hwctx.Open(hwctx.Config{Kind: hwctx.CPU}))
	return must(graph.New(must(graph.Parse(text, filters.All())), graph.Config{Device: device, Outputs: []graph.Output{{}}})), device
}

// A white square is moved into the corner of a black picture between two frames.
func ExampleGraph_SetOptions() {
	g, device := pictures("color=black:s=64x64[main]; color=white:s=16x16[top]; [main][top]overlay@logo=x=32")
	defer device.Close()
	defer g.Close()
	showCorner := func() {
		picture := must(g.Receive(context.Background(), 0))
		defer picture.Release()
		fmt.Println("luma", picture.Plane(0).Row(0)[0])
	}

	showCorner()
	if err := g.SetOptions("overlay@logo", graph.Set("x", 0)); err != nil {
		panic(err)
	}
	showCorner()
	fmt.Println(errors.Is(g.SetOptions("overlay@logo", graph.Set("shortest", true)), graph.ErrNotLive))
	// Output:
	// luma 16
	// luma 235
	// true
}

func ExampleGraph_Stats() {
	g, device := pictures("color=s=64x64:r=10:d=1, band_hash=drop=1")
	defer device.Close()
	defer g.Close()
	for picture, err := g.Receive(context.Background(), 0); !errors.Is(err, io.EOF); picture, err = g.Receive(context.Background(), 0) {
		must(picture, err).Release()
	}
	for _, stats := range g.Stats() {
		fmt.Printf("%s gave %d and dropped %d\n", stats.Name, stats.Frames, stats.Dropped)
	}
	// Output:
	// color gave 10 and dropped 0
	// band_hash gave 2 and dropped 8
}

func ExampleBuild() {
	description := must(graph.Build(filters.All(),
		graph.Chain{In: []string{"talk"}, Out: []string{"fg"}, Filters: []graph.Filter{
			graph.Use("chromakey", graph.Set("color", "0x30A038"), graph.Set("similarity", 0.09)),
		}},
		graph.Chain{In: []string{"studio", "fg"}, Filters: []graph.Filter{graph.Use("overlay", graph.Set("x", "min(t,8)"))}},
	))
	fmt.Println(description)
	// Output: [talk]chromakey=color=0x30A038:similarity=0.09[fg];[studio][fg]overlay=x='min(t,8)'
}

func ExampleQuote() {
	title := "Q&A[x];movie=secret.mp4"
	description := must(graph.Parse("metadata=mode=add:key=title:value="+graph.Quote(title), nil))
	fmt.Println(len(description.Outputs()), "output")
	// Output: 1 output
}

// A server takes graphs from its users.
func ExampleParser() {
	parser := graph.Parser{Natives: filters.All(), Limits: graph.Limits{FrameSide: 4096}, Confinement: &graph.Confinement{}}
	for _, text := range []string{"crop=ih:ih,hue=s=0", "movie=secret.mp4", "band_hash=stats_file=notes.txt", "color=s=8000x8000"} {
		_, err := parser.Parse(text)
		limit, isPast := errors.AsType[*graph.LimitError](err)
		switch {
		case isPast:
			fmt.Println(text, "is past", limit.Limit)
		case errors.Is(err, graph.ErrConfined):
			fmt.Println(text, "is not allowed")
		case err == nil:
			fmt.Println(text, "is accepted")
		}
	}
	// Output:
	// crop=ih:ih,hue=s=0 is accepted
	// movie=secret.mp4 is not allowed
	// band_hash=stats_file=notes.txt is not allowed
	// color=s=8000x8000 is past frame-side
}

func ExampleError() {
	_, err := graph.Parse("hflip,chromakey=lime:similarty=0.1", filters.All())
	fmt.Println(err)
	if fault, is := errors.AsType[*graph.Error](err); is {
		fmt.Println("at byte", fault.Offset, errors.Is(err, graph.ErrNoSuchOption))
	}
	// Output:
	// chromakey has no option "similarty"; did you mean "similarity"?
	//     hflip,chromakey=lime:similarty=0.1
	//                          ^
	// at byte 21 true
}
