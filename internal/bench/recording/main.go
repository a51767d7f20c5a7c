// Command recording measures the CPU time of examples/screenrecorder beside ffmpeg's on an idle screen,
// and the delay that the recorder's filters add.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"
)

const fps = 30

type settings struct {
	ffmpeg        string
	width, height int
	length        time.Duration
	rounds        int
	frames        int
}

func main() {
	var s settings
	pflag.StringVar(&s.ffmpeg, "ffmpeg", "ffmpeg", "the recorder's peer")
	pflag.IntVar(&s.width, "width", 1920, "the screen's width")
	pflag.IntVar(&s.height, "height", 1080, "the screen's height")
	pflag.DurationVar(&s.length, "length", 10*time.Second, "the length of each recording")
	pflag.IntVar(&s.rounds, "rounds", 3, "how many times each recording is made; 0 skips them")
	pflag.IntVar(&s.frames, "frames", 600, "how many frames are timed from push to packet; 0 skips them")
	pflag.Parse()
	if err := errors.Join(s.compareCPU(os.Stdout), s.compareDelay(os.Stdout)); err != nil {
		fmt.Fprintln(os.Stderr, "recording:", err)
		os.Exit(1)
	}
}

// percentile returns the least of the samples that so many per cent do not exceed.
func percentile(samples []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}

func writeTable(out io.Writer, title string, lines []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(table, "\n%s\n%s\n", title, strings.Join(lines, "\n"))
	return errors.Join(err, table.Flush())
}
