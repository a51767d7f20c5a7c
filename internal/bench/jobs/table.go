package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
)

// result is a job with the cost of each of its commands.
type result struct {
	job
	costs []cost
}

// A section is jobs that are reported together.
type section struct {
	name   string
	jobs   []job
	layout func([]result) (lines []string)
}

// inDetail has a line for each command of one job.
func inDetail(results []result) []string {
	lines := []string{"\tseconds\tCPU seconds\tpeak MiB\tx our time\tx our CPU\tx our memory"}
	r := results[0]
	ours := r.costs[0]
	for i, c := range r.costs {
		lines = append(lines, fmt.Sprintf("%s\t%.2f\t%.2f\t%.0f\t%.2f\t%.2f\t%.2f", r.commands[i].name,
			c.seconds, c.cpuSeconds, c.peakMiB, c.seconds/ours.seconds, c.cpuSeconds/ours.cpuSeconds, c.peakMiB/ours.peakMiB))
	}
	if last := len(r.costs) - 1; r.commands[last].name == unfiltered {
		lines = append(lines, fmt.Sprintf("Our CPU time is %.2f times that with no filter (target: at most 1.25)", ours.cpuSeconds/r.costs[last].cpuSeconds))
	}
	return lines
}

// bySpeed has a line for each job, with FFmpeg's CPU time over ours.
func bySpeed(results []result) []string {
	lines := []string{"\tCPU seconds\tffmpeg's\ttimes as fast"}
	var logs float64
	for _, r := range results {
		ours, theirs := r.costs[0].cpuSeconds, r.costs[1].cpuSeconds
		lines = append(lines, fmt.Sprintf("%s\t%.2f\t%.2f\t%.2f", r.name, ours, theirs, theirs/ours))
		logs += math.Log(theirs / ours)
	}
	return append(lines, fmt.Sprintf("geometric mean (target: 2.5)\t\t\t%.2f", math.Exp(logs/float64(len(results)))))
}

// byCost has a line for each job, with our costs over FFmpeg's.
func byCost(results []result) []string {
	lines := []string{"\tseconds\tffmpeg's\tCPU seconds\tffmpeg's\tratio\tpeak MiB\tffmpeg's\tratio"}
	for _, r := range results {
		ours, theirs := r.costs[0], r.costs[1]
		lines = append(lines, fmt.Sprintf("%s\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%.0f\t%.0f\t%.2f", r.name, ours.seconds, theirs.seconds,
			ours.cpuSeconds, theirs.cpuSeconds, ours.cpuSeconds/theirs.cpuSeconds, ours.peakMiB, theirs.peakMiB, ours.peakMiB/theirs.peakMiB))
	}
	return append(lines, "target: at most\t\t\t\t\t1.05\t\t\t1.10")
}

func writeTable(out io.Writer, title string, lines []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(table, "\n%s\n%s\n", title, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return table.Flush()
}
