// Command jobs times whole jobs of gofilter beside the same jobs of ffmpeg, on clips that it generates.
package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
)

type settings struct {
	gofilter, ffmpeg, device string
	frames, rounds           int
}

func main() {
	var s settings
	pflag.StringVar(&s.gofilter, "gofilter", "bin/gofilter", "the program to time")
	pflag.StringVar(&s.ffmpeg, "ffmpeg", "ffmpeg", "its peer, which also makes the inputs")
	pflag.StringVar(&s.device, "device", "cpu", "gofilter's --device")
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
	inputs, jobs := s.jobs(size, func(name string) string { return filepath.Join(folder, name) })
	for _, input := range inputs {
		if _, err := measure(input); err != nil {
			return err
		}
	}
	for _, j := range jobs {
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

// jobs returns the commands that make the inputs, and the jobs.
func (s settings) jobs(size string, path func(string) string) (inputs []command, jobs []job) {
	quiet := []string{"-v", "error", "-nostdin", "-y"}
	ffmpeg := func(name string, args ...string) command {
		return command{name, append(append([]string{s.ffmpeg}, quiet...), args...)}
	}
	gofilter := func(args ...string) command {
		return command{"gofilter", append(append([]string{s.gofilter, "--device", s.device}, quiet...), args...)}
	}
	encode := func(output string, args ...string) []string {
		return append(args, "-c:v", "libx264", "-preset", "ultrafast", path(output))
	}
	key := func(output string) []string {
		return encode(output, "-i", path("fg.mp4"), "-framerate", "30", "-i", path("bg.png"),
			"-filter_complex", "[0:v]chromakey=0x34AA48:0.08:0.05[k];[1:v][k]overlay")
	}
	idle := func(filters string) []string {
		return encode("idle.mp4", "-filter_complex", fmt.Sprintf(
			"testsrc2=s=%s:r=30,format=bgr0,trim=end_frame=1,loop=%d:1,setpts=N/30/TB,%s", size, s.frames-1, filters))
	}
	subject := fmt.Sprintf("color=0x34AA48:s=%[1]s:r=30[wall];testsrc2=s=%[1]s:r=30,scale=iw/3:ih*2/3[subject];"+
		"[wall][subject]overlay=x=(W-w)/2*(1+sin(t)):y=H-h", size)

	inputs = []command{
		ffmpeg("foreground", "-filter_complex", subject, "-frames:v", fmt.Sprint(s.frames), "-preset", "veryfast", path("fg.mp4")),
		ffmpeg("background", "-filter_complex", "mandelbrot=s="+size+",format=rgb24", "-frames:v", "1", path("bg.png")),
	}
	return inputs, []job{
		{"Keying", []command{
			gofilter(key("ours.mp4")...),
			ffmpeg("ffmpeg", key("theirs.mp4")...),
			ffmpeg("ffmpeg, its result with no filter", encode("plain.mp4", "-i", path("theirs.mp4"))...),
		}},
		{"Unchanged frames", []command{
			gofilter(idle("band_hash=drop=1,colorconv=format=nv12")...),
			ffmpeg("ffmpeg", idle("format=yuv420p")...),
		}},
	}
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
