// Command grid measures the CPU time of package compose for nine moving inputs in a grid, beside FFmpeg's scale and
// xstack, and the delay that it adds. Both run in real time, on pictures that are in memory already.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"
)

const (
	fps, side = 30, 3
	period    = time.Second / fps
	// Each input goes round so many pictures, which together are far more than a cache holds.
	ring = 8
)

type settings struct {
	ffmpeg string
	// width and height are those of the grid. Each input is two thirds of that.
	width, height  int
	frames, rounds int
}

func main() {
	var s settings
	pflag.StringVar(&s.ffmpeg, "ffmpeg", "ffmpeg", "the peer")
	pflag.IntVar(&s.width, "width", 1920, "the grid's width")
	pflag.IntVar(&s.height, "height", 1080, "the grid's height")
	pflag.IntVar(&s.frames, "frames", 300, "the frames of each round")
	pflag.IntVar(&s.rounds, "rounds", 3, "how many times each is run")
	pflag.Parse()
	if err := s.compare(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "grid:", err)
		os.Exit(1)
	}
}

func (s settings) source() string {
	return fmt.Sprintf("testsrc2=s=%dx%d:r=%d,format=yuv420p,trim=end_frame=%d", s.width*2/side, s.height*2/side, fps, ring)
}

func (s settings) compare(ctx context.Context, out io.Writer) error {
	var ours, theirs, making, waiting []time.Duration
	var skipped int64
	for round := range s.rounds {
		r, err := s.compose(ctx, uint64(round))
		if err != nil {
			return err
		}
		peer, err := s.ffmpegCPU(ctx)
		if err != nil {
			return err
		}
		ours, theirs, skipped = append(ours, r.cpu), append(theirs, peer), skipped+r.skipped
		making, waiting = append(making, r.making...), append(waiting, r.waiting...)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	milliseconds := func(samples []time.Duration, percent int) float64 {
		return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1].Seconds() * 1000
	}
	fmt.Fprintf(table, "\nNine moving inputs in a %dx%d grid at %d frames a second\n", s.width, s.height, fps)
	fmt.Fprintf(table, "CPU time for a frame, ms\tcompose %.2f\tFFmpeg %.2f\tratio %.2f\n",
		milliseconds(ours, 50), milliseconds(theirs, 50), milliseconds(ours, 50)/milliseconds(theirs, 50))
	fmt.Fprintf(table, "From a frame's time to its output, ms\tmedian %.2f\t99%% %.2f\tskipped %d\n", milliseconds(making, 50), milliseconds(making, 99), skipped)
	fmt.Fprintf(table, "From a push to its output, ms\tmedian %.2f\t99%% %.2f\tone frame %.2f\n", milliseconds(waiting, 50), milliseconds(waiting, 99), period.Seconds()*1000)
	return table.Flush()
}
