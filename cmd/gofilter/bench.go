package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/bench"
	"github.com/gofilter/gofilter/internal/bench/gpubench"
)

type benchRequest struct {
	device string
	cpu    bench.Options
	gpu    gpubench.Options
}

// runBench times the kernels beside their peers.
func runBench(ctx context.Context, args []string, stdout io.Writer) error {
	request, err := parseBench(args, stdout)
	if errors.Is(err, pflag.ErrHelp) {
		return nil
	}
	if err != nil {
		return err
	}
	if request.device != "cuda" {
		for _, size := range request.gpu.Sizes {
			request.cpu.Width, request.cpu.Height = size.X, size.Y
			if err := bench.CPU(ctx, stdout, request.cpu); err != nil {
				return err
			}
		}
	}
	if request.device == "cpu" {
		return nil
	}
	if _, err := hwctx.Cards(); err != nil {
		if request.device == "cuda" {
			return err
		}
		_, err = fmt.Fprintf(stdout, "\nThe GPU kernels were not timed: %v\n", err)
		return err
	}
	return gpubench.Run(ctx, stdout, request.gpu)
}

func parseBench(args []string, help io.Writer) (benchRequest, error) {
	var r benchRequest
	flags := pflag.NewFlagSet("gofilter bench", pflag.ContinueOnError)
	flags.SetOutput(help)
	flags.SortFlags = false
	flags.StringVar(&r.device, "device", "auto", "the `device` to time: cpu, cuda, or auto for all that there are")
	sizes := flags.StringSlice("size", []string{"1920x1080"}, "frame sizes, each `WIDTHxHEIGHT`")
	flags.StringVar(&r.cpu.Only, "only", "", "CPU: time only the work with this `text` in its name")
	flags.IntVar(&r.cpu.Rounds, "rounds", 15, "CPU: the `number` of turns that each contender gets")
	mebibytes := flags.Uint16("rotate", 256, "CPU: rotate through this many `MiB` of frames, to defeat the cache")
	flags.StringVar(&r.gpu.Reference, "reference", "", "GPU: also time the reference kernels' PTX in this `folder`")
	flags.BoolVar(&r.gpu.Sweep, "sweep", false, "GPU: also time other shapes of thread block")
	switch err := flags.Parse(args); {
	case err != nil:
		return r, err
	case flags.NArg() > 0:
		return r, fmt.Errorf("bench takes no argument %q; choose work with --only", flags.Arg(0))
	case !slices.Contains([]string{"auto", "cpu", "cuda"}, r.device):
		return r, fmt.Errorf("--device must be auto, cpu or cuda, not %q", r.device)
	case r.cpu.Rounds < 1:
		return r, fmt.Errorf("--rounds must be at least 1, not %d", r.cpu.Rounds)
	case len(*sizes) == 0:
		return r, errors.New("--size needs at least one size")
	}
	r.cpu.RotatedBytes = int(*mebibytes) << 20
	for _, text := range *sizes {
		var size image.Point
		if _, err := fmt.Sscanf(text+"\n", "%dx%d\n", &size.X, &size.Y); err != nil {
			return r, fmt.Errorf("--size %q is not WIDTHxHEIGHT", text)
		}
		if err := av.CheckPictureSize(size.X, size.Y); err != nil {
			return r, err
		}
		r.gpu.Sizes = append(r.gpu.Sizes, size)
	}
	return r, nil
}
