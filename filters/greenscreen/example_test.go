package greenscreen_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gofilter/gofilter/filters/greenscreen"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// The screen is found and removed, and then a margin is cleared while the graph runs.
func Example() {
	description, err := graph.Parse("color=0x4C8862:s=160x90, drawbox=60:30:40:60:tan:fill, greenscreen",
		[]filter.Definition{greenscreen.Definition()})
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

	for _, bottom := range []int{0, 20} {
		if err := g.SetOptions("greenscreen", graph.Set("bottom", bottom)); err != nil {
			panic(err)
		}
		picture, err := g.Receive(context.Background(), 0)
		if err != nil {
			panic(err)
		}
		alpha := picture.Plane(3).Row(80)
		fmt.Println("screen", alpha[20], "subject", alpha[80])
		picture.Release()
	}
	// Output:
	// screen 0 subject 255
	// screen 0 subject 0
}
