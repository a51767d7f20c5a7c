package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/pipeline"
)

// packageVersion is set by the linker for a Debian package.
var packageVersion string

func ownVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok && packageVersion == "" {
		return build.Main.Version
	}
	return packageVersion
}

func printVersions(stdout io.Writer) error {
	release, libraries := av.Versions()
	var parts []string
	for _, library := range libraries {
		parts = append(parts, library.Name+" "+library.Version)
	}
	_, err := fmt.Fprintf(stdout, "gofilter %s\nFFmpeg %s (%s)\n", ownVersion(), release, strings.Join(parts, ", "))
	return err
}

// runDoctor reports what this machine can do. What it lacks is a finding, not a failure.
func runDoctor(ctx context.Context, args []string, stdout io.Writer) error {
	if slices.ContainsFunc(args, func(arg string) bool { return !strings.Contains(arg, "/") }) {
		return usage("doctor takes no arguments but the paths of render nodes")
	}
	av.SetLogger(slog.New(slog.DiscardHandler))
	if err := printVersions(stdout); err != nil {
		return err
	}
	device, err := hwctx.Open(hwctx.Config{})
	if err != nil {
		return err
	}
	defer device.Close()
	var report strings.Builder
	fmt.Fprintf(&report, "\nSIMD: %v\n%sFilters run on: %s\n\nEncoders:\n", device.SIMD(), describeCards(device), device.Name())
	for _, name := range []string{"h264_nvenc", "hevc_nvenc", "av1_nvenc", "libx264", "libx265", "libsvtav1"} {
		fmt.Fprintf(&report, "  %-11s %s\n", name, tryEncoder(ctx, device, name))
	}
	report.WriteString(describeOpenCL() + describeVAAPI(ctx, args))
	_, err = io.WriteString(stdout, report.String())
	return err
}

func describeCards(device *hwctx.Device) string {
	cards, err := hwctx.Cards()
	if err != nil {
		return fmt.Sprintf("GPU: none. %v\n", err)
	}
	var text strings.Builder
	for index, card := range cards {
		fmt.Fprintf(&text, "GPU %d: %s, compute capability %s, %d MiB, driver for CUDA %s\n",
			index, card.Name, card.Capability, card.MemoryBytes>>20, card.Driver)
		problem := card.Problem
		if index == 0 && problem == nil {
			problem = device.Fallback()
		}
		if problem != nil {
			fmt.Fprintf(&text, "  cannot be used: %v\n", problem)
		}
	}
	return text.String()
}

// tryEncoder really opens the encoder, since libav lists NVENC whether or not it can work.
func tryEncoder(ctx context.Context, device *hwctx.Device, name string) string {
	codec, found := av.FindEncoder(name)
	switch {
	case !found:
		return "not in this build of FFmpeg"
	case codec.IsNVENC() && !device.HasCUDA():
		return "needs a GPU"
	}
	err := pipeline.Run(fault.WithWording(ctx, fault.Flags), pipeline.Job{
		Graphs:  []string{"color=size=256x256"},
		Outputs: []pipeline.Output{{URL: "-", Format: "null", Video: pipeline.Video{Codec: name, Frames: 1}}},
		Device:  device, Logger: slog.New(slog.DiscardHandler),
	})
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the name of the output
	}
	if err != nil {
		return err.Error()
	}
	return "works"
}
