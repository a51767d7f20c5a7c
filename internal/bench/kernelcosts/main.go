// Command kernelcosts prints the instructions and memory sectors that each workload of the GPU benchmark
// takes for 1,024 pixels. `make kernel-costs` runs it on the simulated driver, with kernels that count.
package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/bench/gpubench"
	"github.com/gofilter/gofilter/internal/testkit/simdriver"
)

func main() {
	if err := writeTable(os.Stdout, image.Pt(1920, 1080)); err != nil {
		fmt.Fprintln(os.Stderr, "kernelcosts:", err)
		os.Exit(1)
	}
}

func writeTable(out io.Writer, size image.Point) (err error) {
	scratch, err := os.MkdirTemp("", "kernelcosts")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	path := filepath.Join(scratch, "profile")
	if err := os.Setenv(simdriver.ProfileSetting, path); err != nil {
		return err
	}
	fmt.Fprintln(out, "| Work | Entries | Instructions | Loads | Sectors read | Stores | Sectors written |\n|---|---|---|---|---|---|---|")
	return gpubench.RunOnce(size, func(workload string) error {
		profile, err := simdriver.TakeProfile(path)
		if err != nil {
			return fmt.Errorf("nothing was counted; use `make kernel-costs`: %w", err)
		}
		_, err = fmt.Fprintln(out, row(workload, profile, size.X*size.Y))
		return err
	})
}

func row(workload string, p simdriver.Profile, pixels int) string {
	share := func(count int64) float64 { return 1024 * float64(count) / float64(pixels) }
	entries := slices.Compact(slices.Sorted(slices.Values(p.Entries)))
	return fmt.Sprintf("| %s | `%s` | %.0f | %.1f | %.0f | %.1f | %.0f |", workload, strings.Join(entries, "`, `"),
		share(p.Instructions), share(p.Loads), share(p.SectorsRead), share(p.Stores), share(p.SectorsWritten))
}
