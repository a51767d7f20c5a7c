package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/bench"
)

// runBench times the kernels beside their peers.
func runBench(ctx context.Context, args []string, stdout io.Writer) error {
	options, err := parseBenchFlags(args, stdout)
	if errors.Is(err, pflag.ErrHelp) {
		return nil
	}
	if err != nil {
		return err
	}
	return bench.CPU(ctx, options, stdout)
}

func parseBenchFlags(args []string, help io.Writer) (bench.Options, error) {
	var options bench.Options
	flags := pflag.NewFlagSet("gofilter bench", pflag.ContinueOnError)
	flags.SetOutput(help)
	size := flags.String("size", "1920x1080", "the frames' `WIDTHxHEIGHT`")
	mebibytes := flags.Uint16("rotate", 256, "rotate through this many `MiB` of frames, to defeat the cache")
	flags.IntVar(&options.Rounds, "rounds", 15, "the number of turns that each contender gets")
	flags.StringVar(&options.Only, "only", "", "run only the benchmarks with this `text` in their names")
	if err := flags.Parse(args); err != nil {
		return options, err
	}
	if flags.NArg() > 0 {
		return options, fmt.Errorf("bench takes no argument %q; choose benchmarks with --only", flags.Arg(0))
	}
	if options.Rounds < 1 {
		return options, fmt.Errorf("--rounds must be at least 1, not %d", options.Rounds)
	}
	options.RotatedBytes = int(*mebibytes) << 20
	if _, err := fmt.Sscanf(*size+"\n", "%dx%d\n", &options.Width, &options.Height); err != nil {
		return options, fmt.Errorf("--size %q is not WIDTHxHEIGHT", *size)
	}
	return options, av.CheckPictureSize(options.Width, options.Height)
}
