package cli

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

func (r *benchRequest) options() optionTable {
	return optionTable{
		{usage: "device DEVICE", value: oneOf(&r.device, map[string]hwctx.Kind{"auto": hwctx.Auto, "cpu": hwctx.CPU, "cuda": hwctx.CUDA}),
			help: "the `DEVICE` to time: cpu, cuda, or by default auto, for all that there are"},
		{usage: "size SIZES", value: into(&r.gpu.Sizes, parseBenchSizes),
			help: "frame `SIZES`, separated by commas (default 1280x720,1920x1080,3840x2160)"},
		{usage: "only TEXT", value: into(&r.cpu.Only, func(text string) (string, error) { return text, bench.CheckOnly(text) }),
			help: "CPU: time only the work with this `TEXT` in its name"},
		{usage: "rounds N", value: into(&r.cpu.Rounds, atLeast(1)), help: "CPU: give each contender `N` turns (default 15)"},
		{usage: "rotate N", value: into(&r.cpu.RotatedMiB, atLeast(0)), help: "CPU: defeat the cache with `N` MiB of frames (default 256)"},
		{usage: "reference FOLDER", value: text(&r.gpu.Reference), help: "GPU: also time the reference kernels' PTX in this `FOLDER`"},
		{usage: "sweep", value: switches(&r.gpu.Sweep), help: "GPU: also time other shapes of thread block"},
	}
}

func parseBench(args []string, help io.Writer) (benchRequest, error) {
	var r benchRequest
	r.gpu.Sizes, r.cpu.Rounds, r.cpu.RotatedMiB = []image.Point{{1280, 720}, {1920, 1080}, {3840, 2160}}, 15, 256
	flags := r.options().flagSet("gofilter bench")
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
