package colorconv_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gofilter/gofilter/filters/colorconv"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// Red becomes BT.709 limited, and is tagged so.
func Example() {
	description, err := graph.Parse("color=red:s=16x16, format=bgra, colorconv=format=nv12",
		[]filter.Definition{colorconv.Definition()})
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
	fmt.Printf("%v %d %d\n", picture.Format(), picture.Plane(0).Row(0)[0], picture.Plane(1).Row(0)[:2])
	// Output: 16x16 nv12 bt709 tv host 63 [102 240]
}
