// Mandelbrot adds two filters of its own to gofilter's, and encodes a graph that uses them: on the GPU and
// with NVENC where there is one, and otherwise on the CPU.
//
//	go run . out.mp4
//	go run . --graph 'fractal=640x360:2400:5900:dx=4:d=2,hflip' out.mp4
//	go run . --graph 'fractal=x=2000:y=5800:dx=8:d=2:counts=1,palette=shift=40' out.mp4
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/pipeline"
)

func main() {
	graph := pflag.String("graph", "fractal=x=2000:y=5800:dx=8:duration=4", "the filter graph")
	overwrite := pflag.BoolP("overwrite", "y", false, "replace OUTPUT")
	pflag.Usage = func() {
		fmt.Fprint(os.Stderr, "usage: mandelbrot [flags] OUTPUT\n", pflag.CommandLine.FlagUsages())
	}
	if pflag.Parse(); pflag.NArg() != 1 {
		pflag.Usage()
		os.Exit(2)
	}
	if err := render(newJob(*graph, pipeline.Output{URL: pflag.Arg(0), Overwrite: *overwrite})); err != nil {
		fmt.Fprintln(os.Stderr, "mandelbrot:", err)
		os.Exit(1)
	}
}

func newJob(graph string, output pipeline.Output) pipeline.Job {
	return pipeline.Job{
		Filters: append(filters.All(), fractalDefinition, paletteDefinition),
		Graphs:  []string{graph},
		Outputs: []pipeline.Output{output},
	}
}

// render finishes the file at Ctrl-C, since a graph need not end. One that would have ended replaces no file.
func render(job pipeline.Job) error {
	p, err := pipeline.Open(context.Background(), job)
	if err != nil {
		return err
	}
	defer p.Close()
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	defer context.AfterFunc(interrupted, p.Interrupt)()
	return p.Run(context.Background())
}
