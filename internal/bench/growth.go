package bench

import (
	"context"
	"fmt"
	"image"
	"io"
	"runtime"
	"text/tabwriter"

	"github.com/gofilter/gofilter/internal/kernel"
)

// Growth times the best tier at the size of the options and at a larger one, in turns, and writes how
// many times as long the larger takes.
func Growth(ctx context.Context, out io.Writer, options Options, larger image.Point) error {
	works, err := selectWorks(options.Only)
	if err != nil {
		return err
	}
	grown := options
	grown.Width, grown.Height = larger.X, larger.Y
	fmt.Fprintf(out, "\nCPU, one thread, %v: %dx%d against %dx%d, which is %.2f times the pixels.\n", kernel.Best(),
		larger.X, larger.Y, options.Width, options.Height, float64(larger.X*larger.Y)/float64(options.Width*options.Height))
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "work\tms\tms, larger\ttimes as long")
	for _, w := range works {
		timings, err := timeAtSizes(ctx, w, options, grown)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		small, large := timings[0].median.Seconds(), timings[1].median.Seconds()
		fmt.Fprintf(columns, "%s\t%.3f\t%.3f\t%.2f\n", w.name, 1e3*small, 1e3*large, large/small)
	}
	return columns.Flush()
}

func timeAtSizes(ctx context.Context, w work, sizes ...Options) ([]timing, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var contenders []contender
	for _, options := range sizes {
		frames, err := newHostRing(w, options)
		if err != nil {
			return nil, err
		}
		defer frames.release()
		contenders = append(contenders, onTier(w, frames, kernel.Best()))
	}
	return race(ctx, contenders, sizes[0].Rounds)
}
