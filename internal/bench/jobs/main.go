// Command jobs times whole jobs of gofilter beside the same jobs of ffmpeg, on clips that it generates.
package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
)

type settings struct {
	gofilter, ffmpeg, device string
	// nvenc and excusePeers apply to CUDA.
	nvenc, excusePeers bool
	frames, rounds     int
}

func main() {
	var s settings
	pflag.StringVar(&s.gofilter, "gofilter", "bin/gofilter", "the program to time")
	pflag.StringVar(&s.ffmpeg, "ffmpeg", "ffmpeg", "its peer, which also makes the inputs")
	pflag.StringVar(&s.device, "device", "cpu", "cpu, or cuda to race FFmpeg's CUDA filters")
	pflag.BoolVar(&s.nvenc, "nvenc", true, "on CUDA, encode with NVENC and not with libx264")
	pflag.BoolVar(&s.excusePeers, "excuse-peers", false, "leave out a peer that fails, as FFmpeg's CUDA filters do on the simulator")
	pflag.IntVar(&s.frames, "frames", 300, "the length of each job")
	pflag.IntVar(&s.rounds, "rounds", 3, "how many times each command runs")
	sizes := pflag.StringSlice("size", []string{"1920x1080"}, "frame sizes")
	pflag.Parse()
	for _, size := range *sizes {
		if err := s.compare(os.Stdout, size); err != nil {
			fmt.Fprintln(os.Stderr, "jobs:", err)
			os.Exit(1)
		}
	}
}

// A job's first command is ours, and the others are its peers.
type job struct {
	name     string
	commands []command
}

type command struct {
	name string
	args []string
}

func (s settings) compare(out io.Writer, size string) error {
	if s.frames < 2 || s.rounds < 1 {
		return fmt.Errorf("%d frames in %d rounds is too few", s.frames, s.rounds)
	}
	folder, err := os.MkdirTemp("", "gofilter-jobs")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	inputs, jobs := suite{s, size, func(name string) string { return filepath.Join(folder, name) }}.jobs()
	for _, input := range inputs {
		if _, err := measure(input); err != nil {
			return err
		}
	}
	for _, j := range jobs {
		if s.excusePeers {
			j.commands = withoutFailingPeers(out, j.commands)
		}
		costs, err := race(j.commands, s.rounds)
		if err != nil {
			return err
		}
		title := fmt.Sprintf("%s, %s, %d frames, median of %d", j.name, size, s.frames, s.rounds)
		if err := writeTable(out, title, j.commands, costs); err != nil {
			return err
		}
	}
	return nil
}

func withoutFailingPeers(out io.Writer, commands []command) []command {
	return slices.DeleteFunc(commands, func(c command) bool {
		if strings.HasPrefix(c.name, "gofilter") {
			return false
		}
		_, err := measure(c)
		if err != nil {
			lines := strings.SplitN(err.Error(), "\n", 3)
			_, _ = fmt.Fprintf(out, "\nNot timed: %s\n", strings.Join(lines[:2], "; "))
		}
		return err != nil
	})
}

func writeTable(out io.Writer, title string, commands []command, costs []cost) error {
	lines := []string{"\tseconds\tCPU seconds\tpeak MiB\tx our time\tx our CPU\tx our memory"}
	ours := costs[0]
	for i, c := range costs {
		lines = append(lines, fmt.Sprintf("%s\t%.2f\t%.2f\t%.0f\t%.2f\t%.2f\t%.2f", commands[i].name,
			c.seconds, c.cpuSeconds, c.peakMiB, c.seconds/ours.seconds, c.cpuSeconds/ours.cpuSeconds, c.peakMiB/ours.peakMiB))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(table, "\n%s\n%s\n", title, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return table.Flush()
}
