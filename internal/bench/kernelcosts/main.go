// Command kernelcosts prints the instructions and memory sectors that each workload of the GPU benchmark
// takes for 1,024 pixels. `make kernel-costs` runs it on the simulated driver, with kernels that count.
// It fails if a kernel is over its budget.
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
	costs := map[string]simdriver.Cost{}
	record := func(workload string, pixels int) error {
		profile, err := simdriver.TakeProfile(path)
		if err != nil {
			return fmt.Errorf("nothing was counted; use `make kernel-costs`: %w", err)
		}
		costs[workload] = profile.Cost
		_, err = fmt.Fprintln(out, row(workload, profile, pixels))
		return err
	}
	if err := gpubench.RunOnce(size, func(workload string) error { return record(workload, size.X*size.Y) }); err != nil {
		return err
	}
	if err := keyDemo(); err != nil {
		return err
	}
	if err := record(demoWork, demoPixels); err != nil {
		return err
	}
	return checkBudgets(out, costs, size.X*size.Y)
}

const demoWork = "greenscreen and overlay, the demo's clip"

func checkBudgets(out io.Writer, costs map[string]simdriver.Cost, pixels int) (err error) {
	fmt.Fprintln(out, "\n| Budget | Count | At most |\n|---|---|---|")
	for _, budget := range []struct {
		name        string
		count, most float64
	}{
		{"Sectors read by overlay at x=2, over those at x=0", float64(costs["overlay at x=2"].SectorsRead) / float64(costs["overlay"].SectorsRead), 1.5},
		{"Loads of scale for 1,024 pixels", 1024 * float64(costs["scale NV12 to two thirds"].Loads) / float64(pixels), 79},
		{"Instructions of greenscreen for 1,024 pixels of the demo's clip", 1024 * float64(costs[demoWork].Instructions) / demoPixels, 4500},
	} {
		fmt.Fprintf(out, "| %s | %.2f | %g |\n", budget.name, budget.count, budget.most)
		if !(budget.count > 0 && budget.count <= budget.most) {
			err = errors.Join(err, fmt.Errorf("over budget: %s", budget.name))
		}
	}
	return err
}

func row(workload string, p simdriver.Profile, pixels int) string {
	share := func(count int64) float64 { return 1024 * float64(count) / float64(pixels) }
	entries := slices.Compact(slices.Sorted(slices.Values(p.Entries)))
	return fmt.Sprintf("| %s | `%s` | %.0f | %.1f | %.0f | %.1f | %.0f |", workload, strings.Join(entries, "`, `"),
		share(p.Instructions), share(p.Loads), share(p.SectorsRead), share(p.Stores), share(p.SectorsWritten))
}
