package filter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// threshold makes a grey picture black and white.
type threshold struct{ level int }

func (t *threshold) Options() []filter.Option {
	return []filter.Option{filter.Int(&t.level, "level", 0, 255, "The darkest grey that becomes white.").Changeable()}
}

// Traits has the graph convert any other format to grey.
func (*threshold) Traits() filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Pixels: []frame.PixelFormat{"gray"}}}, Enable: true, TimeInvariant: true, Bands: true}
}

func (*threshold) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

func (t *threshold) Open(setup filter.Setup) (filter.Processor, error) {
	return filter.OpenKernel(setup, t)
}

func (t *threshold) Kernel(filter.Setup) (filter.Kernel, error) {
	return filter.Kernel{CPU: func(s filter.Strip) {
		for y := s.From; y < s.To; y++ {
			row := s.Out.Plane(0).Row(y)
			for x, gray := range s.In.Plane(0).Row(y) {
				if row[x] = 0; int(gray) >= t.level {
					row[x] = 255
				}
			}
		}
	}}, nil
}

// A filter of the application's is used by name among libavfilter's, and changed while it runs.
func Example() {
	definition := filter.Definition{Name: "my_threshold", New: func() filter.Filter { return &threshold{level: 128} }}
	description, err := graph.Parse("color=s=4x2, format=gray, geq=lum=80*X, my_threshold", []filter.Definition{definition})
	if err != nil {
		log.Fatal(err)
	}
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	g, err := graph.New(description, graph.Config{Device: device, Outputs: []graph.Output{{}}})
	if err != nil {
		panic(err)
	}
	defer g.Close()

	for _, level := range []int{128, 50} {
		if err := g.SetOptions("my_threshold", graph.Set("level", level)); err != nil {
			panic(err)
		}
		picture, err := g.Receive(context.Background(), 0)
		if err != nil {
			panic(err)
		}
		fmt.Printf("%d\n", picture.Plane(0).Row(0))
		picture.Release()
	}
	// Output:
	// [0 0 255 255]
	// [0 255 255 255]
}

// A Processor of your own redoes only the changed bands through a Canvas.
func ExampleCanvas() {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	format := frame.Format{Width: 16, Height: 80, Pixel: "gray"}
	canvas, err := filter.NewCanvas(filter.Setup{Device: device, Output: format})
	if err != nil {
		panic(err)
	}
	defer canvas.Close()
	source, err := frame.New(format)
	if err != nil {
		panic(err)
	}
	defer source.Release()

	for _, found := range []frame.Bands{ // as band_hash finds them
		{Rows: 16, Changed: []int{0, 1, 2, 3, 4}, Versions: []uint64{1, 1, 1, 1, 1}},
		{Rows: 16, Changed: []int{1}, Versions: []uint64{1, 2, 1, 1, 1}},
		{Rows: 16, Changed: []int{}, Versions: []uint64{1, 2, 1, 1, 1}},
	} {
		source.SetBands(found)
		const reach = 2 // as for a 5x5 blur
		result, err := canvas.Draw(source, reach, func(_ *frame.Frame, from, to int) error {
			fmt.Printf("draw rows %d to %d; ", from, to)
			return nil
		})
		if err != nil {
			panic(err)
		}
		fmt.Println("changed:", result.Bands().Changed)
		result.Release()
	}
	// Output:
	// draw rows 0 to 80; changed: [0 1 2 3 4]
	// draw rows 0 to 48; changed: [0 1 2]
	// changed: []
}

// A Processor of your own makes a Table in Open, and sets it again after a live change.
func ExampleTable() {
	device, err := hwctx.Open(hwctx.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	setup := filter.Setup{Device: device, Output: frame.Format{Memory: device.Memory()}}

	table, err := filter.NewTable(setup, filter.Bytes([]float32{0, 0.25, 1}))
	if err != nil {
		panic(err)
	}
	defer table.Close()
	if err := table.Set(filter.Bytes([]float32{0, 0.75, 1})); err != nil {
		panic(err)
	}
	argument := hwctx.Arg(table.Address()) // for a parameter such as const float *curve
	fmt.Println(len(argument), "bytes")
	// Output: 8 bytes
}
