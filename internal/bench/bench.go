// Package bench times gofilter's kernels beside their peers. Machines are noisy, so the contenders for
// a piece of work take turns in one run, and what counts is the ratio of their medians.
package bench

import (
	"context"
	"fmt"
	"io"
	"strings"
)

// Options say what to measure.
type Options struct {
	Width, Height int
	// Rounds is the number of turns that each contender gets.
	Rounds int
	// Only, unless it is empty, selects the work whose name contains it.
	Only string
	// RotatedMiB is how much memory the frames of one piece of work take together. Unless it is
	// several times the size of the last cache, the figures are those of the cache.
	RotatedMiB int
}

// CPU times every SIMD tier and the peers on one thread, and writes a table for each piece of work.
func CPU(ctx context.Context, out io.Writer, options Options) error {
	works, err := selectWorks(options.Only)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nCPU, one thread, %dx%d: median CPU time of %d rounds, frames rotated through %d MiB or %d sets.\n",
		options.Width, options.Height, options.Rounds, options.RotatedMiB, maxSets)
	fmt.Fprintln(out, "GB/s counts the bytes that our kernel must read and write. A ratio above 1 is faster than that peer.")
	fmt.Fprint(out, missingPeers)
	for _, w := range works {
		result, err := timeOnCPU(ctx, w, options)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		if err := result.write(out); err != nil {
			return err
		}
	}
	return nil
}

// CheckOnly returns an error that lists the names of the work, if a value of Options.Only selects none.
func CheckOnly(only string) error {
	_, err := selectWorks(only)
	return err
}

func selectWorks(only string) ([]work, error) {
	var selected []work
	var names []string
	for _, w := range allWorks() {
		names = append(names, w.name)
		if strings.Contains(w.name, only) {
			selected = append(selected, w)
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("no benchmark has %q in its name; there are: %s", only, strings.Join(names, "; "))
	}
	return selected, nil
}
