package chromakey_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gofilter/gofilter/filters/chromakey"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// The green half of a picture becomes transparent.
func Example() {
	description, err := graph.Parse("color=0x30A038:s=32x16, drawbox=w=16:c=white:t=fill, chromakey=0x30A038:0.09",
		[]filter.Definition{chromakey.Definition()})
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
	alpha := picture.Plane(3).Row(8)
	fmt.Println("white", alpha[4], "green", alpha[28])
	// Output: white 255 green 0
}
