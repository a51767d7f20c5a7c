package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/bench"
	"github.com/gofilter/gofilter/internal/bench/gpubench"
)

type benchRequest struct {
	device hwctx.Kind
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
		return usageError{err}
	}
	if request.device != hwctx.CUDA {
		if err := benchCPU(ctx, stdout, request.cpu, request.gpu.Sizes); err != nil {
			return err
		}
	}
	if request.device == hwctx.CPU {
		return nil
	}
	if _, err := hwctx.Cards(); err != nil {
		if request.device == hwctx.CUDA {
			return err
		}
		_, err = fmt.Fprintf(stdout, "\nThe GPU kernels were not timed: %v\n", err)
		return err
	}
	return gpubench.Run(ctx, stdout, request.gpu)
}

// benchCPU ends by comparing the last two sizes.
func benchCPU(ctx context.Context, stdout io.Writer, options bench.Options, sizes []image.Point) error {
	at := func(size image.Point) bench.Options {
		options.Width, options.Height = size.X, size.Y
		return options
	}
	for _, size := range sizes {
		if err := bench.CPU(ctx, stdout, at(size)); err != nil {
			return err
		}
	}
	if last := len(sizes) - 1; last > 0 {
		return bench.Growth(ctx, stdout, at(sizes[last-1]), sizes[last])
	}
	return nil
}

// flags also gives the request its defaults.
func (r *benchRequest) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("gofilter bench", pflag.ContinueOnError)
	flags.SortFlags = false
	choice(flags, &r.device, "device", "the `DEVICE` to time: cpu, cuda, or by default auto, for all that there are", deviceKinds)
	r.gpu.Sizes = []image.Point{{1280, 720}, {1920, 1080}, {3840, 2160}}
	parsed(flags, &r.gpu.Sizes, "size", "frame `SIZES`, separated by commas (default 1280x720,1920x1080,3840x2160)", parseBenchSizes)
	parsed(flags, &r.cpu.Only, "only", "CPU: time only the work with this `TEXT` in its name",
		func(text string) (string, error) { return text, bench.CheckOnly(text) })
	r.cpu.Rounds, r.cpu.RotatedMiB = 15, 256
	parsed(flags, &r.cpu.Rounds, "rounds", "CPU: give each contender `N` turns (default 15)", atLeast(1))
	parsed(flags, &r.cpu.RotatedMiB, "rotate", "CPU: defeat the cache with `N` MiB of frames (default 256)", atLeast(0))
	flags.StringVar(&r.gpu.Reference, "reference", "", "GPU: also time the reference kernels' PTX in this `FOLDER`")
	flags.BoolVar(&r.gpu.Sweep, "sweep", false, "GPU: also time other shapes of thread block")
	return flags
}

func parseBench(args []string, help io.Writer) (benchRequest, error) {
	var r benchRequest
	flags := r.flags()
	flags.SetOutput(help)
	err := flags.Parse(args)
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("bench takes no argument %q; choose work with --only", flags.Arg(0))
	}
	return r, err
}

func parseBenchSizes(list string) ([]image.Point, error) {
	var sizes []image.Point
	for text := range strings.SplitSeq(list, ",") {
		width, height, err := parseSize(text)
		if err != nil {
			return nil, err
		}
		if err := av.CheckPictureSize(width, height); err != nil {
			return nil, err
		}
		sizes = append(sizes, image.Pt(width, height))
	}
	return sizes, nil
}
