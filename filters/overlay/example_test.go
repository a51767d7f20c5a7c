package overlay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gofilter/gofilter/filters/overlay"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// A white square is put at the right edge of a black picture.
func Example() {
	description, err := graph.Parse("color=black:s=8x2[main]; color=white:s=2x2[top]; [main][top]overlay=x=W-w",
		[]filter.Definition{overlay.Definition()})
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

	picture, err := g.Receive(context.Background(), 0)
	if err != nil {
		panic(err)
	}
	defer picture.Release()
	fmt.Printf("%d\n", picture.Plane(0).Row(0))
	// Output: [16 16 16 16 16 16 235 235]
}
