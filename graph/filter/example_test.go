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
	return filter.Traits{Inputs: []filter.Pad{{Pixels: []frame.PixelFormat{"gray"}}}}
}

func (*threshold) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

func (t *threshold) Open(filter.Setup) (filter.Processor, error) { return &thresholder{t}, nil }

type thresholder struct{ options *threshold }

func (p *thresholder) Process(in filter.Input, emit filter.Emit) error {
	if changed, is := in.Changed.(*threshold); is {
		p.options = changed
	}
	source := in.Frames[0]
	result, err := frame.New(source.Format())
	if err != nil {
		return err
	}
	if err := result.CopyProperties(source); err != nil {
		result.Release()
		return err
	}
	for y := range source.Format().Height {
		row := result.Plane(0).Row(y)
		for x, gray := range source.Plane(0).Row(y) {
			if row[x] = 0; int(gray) >= p.options.level {
				row[x] = 255
			}
		}
	}
	emit(result)
	return nil
}

func (*thresholder) Flush(filter.Emit) error { return nil }
func (*thresholder) Close() error            { return nil }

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
