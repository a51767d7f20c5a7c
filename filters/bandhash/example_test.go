package bandhash_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gofilter/gofilter/filters/bandhash"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/pipeline"
)

// Of twenty frames pass the first, the one in which a dot appears in row 40, and the last.
func ExampleDefinition() {
	const screen = "color=size=64x96:rate=10:duration=2,drawbox=8:40:2:2:white:enable='gte(t,0.5)'"
	err := pipeline.Run(context.Background(), pipeline.Job{
		Filters: []filter.Definition{bandhash.Definition()},
		Inputs:  []pipeline.Input{{URL: screen, Format: "lavfi"}},
		Outputs: []pipeline.Output{{
			Video: pipeline.Video{Filter: "band_hash=rows=32:drop=1:keepalive=0"},
			Frames: func(_ context.Context, f *frame.Frame) error {
				at, _ := f.Time()
				fmt.Println(at, f.Bands().Changed)
				return nil
			},
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0s [0 1 2]
	// 500ms [1]
	// 1.9s []
}
