// Command jobs times whole jobs of gofilter beside the same jobs of ffmpeg, on clips that it generates.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/internal/bench/assets"
)

type settings struct {
	gofilter, ffmpeg, device string
	// nvenc and excusePeers apply to CUDA.
	nvenc, excusePeers bool
	frames, rounds     int
	only               []string
}

func main() {
	var s settings
	pflag.StringVar(&s.gofilter, "gofilter", "bin/gofilter", "the program to time")
	pflag.StringVar(&s.ffmpeg, "ffmpeg", "ffmpeg", "its peer, which also makes the inputs")
	pflag.StringVar(&s.device, "device", "cpu", "cpu, cuda to race FFmpeg's CUDA filters, opencl[:N] to race the CPU, or vaapi:NODE")
	pflag.BoolVar(&s.nvenc, "nvenc", true, "on CUDA, encode with NVENC and not with libx264")
	pflag.BoolVar(&s.excusePeers, "excuse-peers", false, "leave out a peer that fails, as FFmpeg's CUDA filters do on the simulator")
	pflag.IntVar(&s.frames, "frames", 300, "the length of most jobs; an everyday graph gets half, in whole seconds")
	pflag.IntVar(&s.rounds, "rounds", 3, "how many times each command runs")
	pflag.StringSliceVar(&s.only, "only", nil, "run only the jobs and tables that have one of these in their names")
	sizes := pflag.StringSlice("size", []string{"1920x1080"}, "frame sizes")
	pflag.Parse()
	for _, size := range *sizes {
		if err := s.compare(os.Stdout, size); err != nil {
			fmt.Fprintln(os.Stderr, "jobs:", err)
			os.Exit(1)
		}
	}
}

func (s settings) compare(out io.Writer, size string) error {
	if s.frames < 2 || s.rounds < 1 {
		return fmt.Errorf("%d frames in %d rounds is too few", s.frames, s.rounds)
	}
	all := suite{settings: s, needs: map[string]*command{}}
	_, err := fmt.Sscanf(size, "%dx%d", &all.width, &all.height)
	if err != nil {
		return fmt.Errorf("%q is not a size such as 1280x720", size)
	}
	if all.folder, err = os.MkdirTemp("", "gofilter-jobs"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(all.folder) }()
	if err := errors.Join(assets.Write(all.folder), all.writeClipList()); err != nil {
		return err
	}
	sections := s.chosen(all.sections())
	if len(sections) == 0 {
		return fmt.Errorf("no job or table has any of %q in its name", s.only)
	}
	for _, section := range sections {
		if err := all.report(out, section); err != nil {
			return err
		}
	}
	return nil
}

// chosen leaves what --only asks for.
func (s settings) chosen(all []section) (sections []section) {
	isAsked := func(name string) bool {
		return len(s.only) == 0 || slices.ContainsFunc(s.only, func(part string) bool {
			return strings.Contains(strings.ToLower(name), strings.ToLower(part))
		})
	}
	for _, section := range all {
		section.jobs = slices.DeleteFunc(section.jobs, func(j job) bool { return !isAsked(section.name) && !isAsked(j.name) })
		if len(section.jobs) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}

func (s suite) report(out io.Writer, section section) error {
	var results []result
	for _, j := range section.jobs {
		if err := s.makeInputs(j); err != nil {
			return err
		}
		if s.excusePeers && s.device == "cuda" {
			j.commands = withoutFailingPeers(out, j.commands)
		}
		costs, err := race(j.commands, s.rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		results = append(results, result{j, costs})
	}
	return writeTable(out, fmt.Sprintf("%s, %s, --frames %d, median of %d", section.name, s.size(), s.frames, s.rounds), section.layout(results))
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
