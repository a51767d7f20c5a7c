package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/xvfb"
)

// contender is a way to record the screen.
type contender struct {
	name, program, options string
	// portal is the command of a stand-in portal to record through, or nil for X11.
	portal []string
	// target is how many times less CPU than ffmpeg it should take.
	target string
	// own and server are the CPU times of each round: the program's, and the X server's meanwhile.
	own, server []time.Duration
}

func (s settings) compareCPU(out io.Writer) error {
	if s.rounds < 1 {
		return nil
	}
	folder, err := os.MkdirTemp("", "gofilter-recording")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	recorder, serve := filepath.Join(folder, "screenrecorder"), filepath.Join(folder, "serve")
	module := filepath.Join(testenv.Root(), "examples/screenrecorder")
	if output, err := exec.Command("go", "build", "-C", module, "-o", folder, ".", "./internal/standin/serve").CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the recorder: %w\n%s", err, output)
	}
	server, err := xvfb.Start(s.width, s.height, 24)
	if err != nil {
		return err
	}
	defer server.Close()
	terminal, err := s.fillWithText(server)
	if err != nil {
		return err
	}
	defer func() { _, _ = terminal.Process.Kill(), terminal.Wait() }()

	ours := fmt.Sprintf("-y --fps %d --duration %v --codec libx264 --preset ultrafast", fps, s.length)
	theirs := fmt.Sprintf("-y -nostdin -f x11grab -framerate %d -i %s -t %g -c:v libx264 -preset ultrafast -pix_fmt yuv420p",
		fps, server.Display, s.length.Seconds())
	contenders := []*contender{
		{name: "ffmpeg -f x11grab", program: s.ffmpeg, options: theirs},
		{name: "screenrecorder", program: recorder, options: ours, target: "15"},
		{name: "screenrecorder --every-frame", program: recorder, options: ours + " --every-frame", target: "8"},
		{name: "screenrecorder, stand-in portal", program: recorder, options: ours, portal: []string{serve}},
		{name: "the same, sent every refresh", program: recorder, options: ours, portal: []string{serve, "--restless"}},
	}
	for range s.rounds {
		for _, c := range contenders {
			if err := c.record(server, filepath.Join(folder, "out.mp4"), s.length); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	lines := []string{"\tCPU seconds\ttimes less than ffmpeg\ttarget\tthe X server's CPU seconds"}
	for _, c := range contenders {
		own := percentile(c.own, 50).Seconds()
		lines = append(lines, fmt.Sprintf("%s\t%.3f\t%.1f\t%s\t%.3f",
			c.name, own, percentile(contenders[0].own, 50).Seconds()/own, c.target, percentile(c.server, 50).Seconds()))
	}
	return writeTable(out, fmt.Sprintf("An idle screen of text, %dx%d at %d fps for %v, libx264 ultrafast, median of %d",
		s.width, s.height, fps, s.length, s.rounds), lines)
}

// fillWithText covers the screen with a terminal, since a blank one is unusually cheap to encode.
func (s settings) fillWithText(server *xvfb.Server) (*exec.Cmd, error) {
	terminal := server.Command("xterm", "-fn", "6x13", "-geometry", fmt.Sprintf("%dx%d+0+0", s.width/6, s.height/13),
		"-e", "sh", "-c", "ls -l /usr/bin | head -n 500; exec sleep infinity")
	if err := terminal.Start(); err != nil {
		return nil, err
	}
	// The pause lets the terminal finish drawing.
	if err := server.Command("xdotool", "search", "--sync", "--onlyvisible", "--class", "xterm", "sleep", "1").Run(); err != nil {
		return nil, errors.Join(err, terminal.Process.Kill())
	}
	return terminal, nil
}

// record makes one recording, and refuses one that is cheap for being short.
func (c *contender) record(server *xvfb.Server, path string, length time.Duration) (err error) {
	run := server.Command(c.program, append(strings.Fields(c.options), path)...)
	if c.portal != nil {
		env, stop, serveErr := servePortal(server.Command(c.portal[0], c.portal[1:]...))
		if serveErr != nil {
			return serveErr
		}
		defer func() { err = errors.Join(err, stop()) }()
		run.Env = append(run.Env, env...)
	}
	before, err := cpuTime(server.PID())
	if err != nil {
		return err
	}
	if output, err := run.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	after, err := cpuTime(server.PID())
	if err != nil {
		return err
	}
	c.own, c.server = append(c.own, run.ProcessState.UserTime()+run.ProcessState.SystemTime()), append(c.server, after-before)

	text, err := exec.Command("ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", path).Output()
	if err != nil {
		return fmt.Errorf("ffprobe cannot read the recording: %w", err)
	}
	if got, err := time.ParseDuration(strings.TrimSpace(string(text)) + "s"); err != nil || got < length-3*time.Second/fps {
		return fmt.Errorf("the recording lasts %q seconds, and not %v", text, length)
	}
	return nil
}

// cpuTime returns how long the main thread of a process has run.
func cpuTime(pid int) (time.Duration, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", pid))
	if err != nil {
		return 0, err
	}
	first, _, _ := strings.Cut(string(text), " ")
	nanoseconds, err := strconv.ParseInt(first, 10, 64)
	return time.Duration(nanoseconds), err
}
