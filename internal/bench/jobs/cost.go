package main

import (
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

type cost struct{ seconds, cpuSeconds, peakMiB float64 }

func measure(c command) (cost, error) {
	child := exec.Command(c.args[0], c.args[1:]...)
	start := time.Now()
	if output, err := child.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", c.name, err, output)
	}
	state := child.ProcessState
	const kibPerMiB = 1024
	return cost{
		seconds:    time.Since(start).Seconds(),
		cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds(),
		peakMiB:    float64(state.SysUsage().(*syscall.Rusage).Maxrss) / kibPerMiB,
	}, nil
}

// race runs the commands in turn, so that a slow spell of the machine hits them all, and returns the
// medians of each.
func race(commands []command, rounds int) ([]cost, error) {
	samples := make([][]cost, len(commands))
	for range rounds {
		for i, c := range commands {
			sample, err := measure(c)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	medians := make([]cost, len(commands))
	for i, runs := range samples {
		medians[i] = cost{
			median(runs, func(c cost) float64 { return c.seconds }),
			median(runs, func(c cost) float64 { return c.cpuSeconds }),
			median(runs, func(c cost) float64 { return c.peakMiB }),
		}
	}
	return medians, nil
}

func median(runs []cost, figure func(cost) float64) float64 {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i] = figure(run)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
