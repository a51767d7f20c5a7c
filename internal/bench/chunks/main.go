// Command chunks measures what --resume costs: the CPU time and the size of a long job in chunks, beside the plain job's.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

var (
	gofilter = pflag.String("gofilter", "bin/gofilter", "the program to time")
	length   = pflag.Duration("length", 10*time.Minute, "the length of the input")
	chunk    = pflag.Float64("chunk-length", 0, "in seconds, or 0 for the command's default")
	rounds   = pflag.Int("rounds", 3, "how many runs each median is of")
	jobs     = pflag.StringArray("job", []string{"-vf eq=contrast=1.1 -c:v libx264 -preset veryfast -c:a aac"}, "the options of a job")
)

// The input has libx264's usual 250 frames between keyframes, and at this rate they do not fall on the cuts.
const makeInput = "-v error -f lavfi -i testsrc2=640x360:r=30 -f lavfi -i sine=r=48000 -c:v libx264 -preset superfast -g 251 -c:a aac -t %g in.mp4"

func main() {
	pflag.Parse()
	if err := compare(); err != nil {
		fmt.Fprintln(os.Stderr, "chunks:", err)
		os.Exit(1)
	}
}

// cpuTime runs a command in a folder.
func cpuTime(folder, program, arguments string) (time.Duration, error) {
	cmd := exec.Command(program, strings.Fields(arguments)...)
	cmd.Dir, cmd.Stderr = folder, os.Stderr
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("%s %s: %w", program, arguments, err)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

func compare() error {
	if *rounds < 1 {
		return errors.New("it needs at least one round")
	}
	program, err := filepath.Abs(*gofilter)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "gofilter-chunks")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if _, err := cpuTime(folder, "ffmpeg", fmt.Sprintf(makeInput, length.Seconds())); err != nil {
		return err
	}
	fmt.Printf("%v of 640x360 at 30 fps, medians of %d runs\n\n| Job | Plain, CPU s | In chunks | Ratio | Ratio of sizes |\n|---|---|---|---|---|\n", *length, *rounds)
	for _, job := range *jobs {
		if err := measure(folder, program, job); err != nil {
			return err
		}
	}
	return nil
}

// measure takes turns, so that a change in the machine's load falls on both.
func measure(folder, program, job string) error {
	var seconds [2][]float64
	var sizes [2]float64
	resumed := "--resume kept"
	if *chunk != 0 {
		resumed += fmt.Sprint(" --chunk-length ", *chunk)
	}
	for range *rounds {
		for i, how := range [...]string{"", resumed} {
			spent, err := cpuTime(folder, program, "-v warning -y --device cpu "+how+" -i in.mp4 "+job+" out.mp4")
			if err != nil {
				return err
			}
			info, err := os.Stat(filepath.Join(folder, "out.mp4"))
			if err != nil {
				return err
			}
			seconds[i], sizes[i] = append(seconds[i], spent.Seconds()), float64(info.Size())
		}
	}
	plain, chunked := median(seconds[0]), median(seconds[1])
	fmt.Printf("| `%s` | %.1f | %.1f | %.3f | %.3f |\n", job, plain, chunked, chunked/plain, sizes[1]/sizes[0])
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
