package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gofilter/gofilter/pipeline"
)

const progressInterval = 500 * time.Millisecond

// progress shows how far a run has come: a bar for a terminal, and FFmpeg's lines for -progress.
type progress struct {
	console      *console
	summary, bar bool
	report       io.WriteCloser
}

// moment is the state of a run after some time.
type moment struct {
	pipeline.Stats
	elapsed time.Duration
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

func (c *command) newProgress(console *console) (*progress, error) {
	p := &progress{console: console, summary: !c.noStats && c.level <= slog.LevelInfo}
	p.bar = p.summary && term.IsTerminal(int(os.Stderr.Fd()))
	switch url := c.progressURL; {
	case url == "":
		p.report = keptOpen{io.Discard}
	case url == "-" || url == "pipe:" || url == "pipe:1":
		p.report = keptOpen{os.Stdout}
	case url == "pipe:2":
		p.report = keptOpen{os.Stderr}
	case strings.Contains(url, "://") || strings.HasPrefix(url, "pipe:"):
		return nil, usage("-progress %s is not supported; give a file, pipe:1 or pipe:2", url)
	case c.namesFile(url):
		return nil, usage("-progress %s would overwrite an input or an output; give it a file of its own", url)
	default:
		file, err := os.Create(strings.TrimPrefix(url, "file:"))
		if err != nil {
			return nil, fmt.Errorf("cannot write progress to %s: %w", url, errors.Unwrap(err))
		}
		p.report = file
	}
	return p, nil
}

// namesFile reports whether url stands for the same ordinary file as an input or an output.
func (c *command) namesFile(url string) bool {
	path := strings.TrimPrefix(url, "file:")
	file, err := os.Stat(path)
	if err == nil && !file.Mode().IsRegular() {
		return false
	}
	isSame := func(otherURL string) bool {
		otherPath := strings.TrimPrefix(otherURL, "file:")
		other, _ := os.Stat(otherPath)
		return os.SameFile(file, other) || filepath.Clean(path) == filepath.Clean(otherPath)
	}
	return slices.ContainsFunc(c.job.Inputs, func(in pipeline.Input) bool { return isSame(in.URL) }) ||
		slices.ContainsFunc(c.job.Outputs, func(out pipeline.Output) bool { return isSame(out.URL) })
}

// follow reports until the run is done, and returns its error.
func (p *progress) follow(run *pipeline.Pipeline, done <-chan error) error {
	defer p.report.Close()
	began := time.Now()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			now := moment{run.Stats(), time.Since(began)}
			p.write(now, "continue")
			if p.bar {
				p.console.setStatus(fitToTerminal(now.bar()))
			}
		case err := <-done:
			now := moment{run.Stats(), time.Since(began)}
			p.console.setStatus("")
			p.console.countRepeats()
			p.write(now, "end")
			if p.console.level <= slog.LevelDebug {
				p.console.println(now.filterTimes())
			}
			if p.summary && err == nil {
				p.console.println("gofilter: " + now.summary())
			}
			return err
		}
	}
}

// write does not end a job because whoever watches it has gone.
func (p *progress) write(now moment, state string) {
	microseconds := now.Time.Microseconds()
	_, _ = fmt.Fprintf(p.report,
		"frame=%d\nfps=%.2f\ntotal_size=%d\nout_time_us=%d\nout_time_ms=%[4]d\nout_time=%s.%06d\n"+
			"drop_frames=%d\nspeed=%.3gx\nprogress=%s\n",
		now.Frames, float64(now.Frames)/now.elapsed.Seconds(), now.Bytes, microseconds,
		clockTime(now.Time), microseconds%1e6, now.Dropped, now.speed(), state)
}

func (m moment) speed() float64 { return m.Time.Seconds() / m.elapsed.Seconds() }

func (m moment) bar() string {
	const width = 20
	status := fmt.Sprintf("%s  frame %d  %.1fx", clockTime(m.Time), m.Frames, m.speed())
	if m.Dropped > 0 {
		status += fmt.Sprintf("  %d dropped", m.Dropped)
	}
	if m.Time <= 0 || m.Time > m.Length {
		return status
	}
	done := m.Time.Seconds() / m.Length.Seconds()
	left := time.Duration(float64(m.Length-m.Time) / m.speed())
	return fmt.Sprintf("[%-*s] %3.0f%%  %s  %s left", width, strings.Repeat("#", int(done*width)), done*100, status, clockTime(left))
}

func (m moment) summary() string {
	frames := ""
	switch {
	case m.Frames == 1:
		frames = "1 frame, "
	case m.Frames > 1:
		frames = fmt.Sprintf("%d frames, ", m.Frames)
	}
	return fmt.Sprintf("done: %s%.2f s, in %.2f s (%.1fx)", frames, m.Time.Seconds(), m.elapsed.Seconds(), m.speed())
}

// filterTimes lists the work of each step of the plan.
func (m moment) filterTimes() string {
	text := "gofilter: time in each step:"
	for _, step := range m.Filters {
		text += fmt.Sprintf("\n  %9.3f s  %7d frames  %s", step.Time.Seconds(), step.Frames, step.Name)
	}
	return text
}

func clockTime(d time.Duration) string {
	seconds := int(d.Seconds())
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// fitToTerminal cuts a line that would wrap, since only the last row can be redrawn.
func fitToTerminal(line string) string {
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 && len(line) >= width {
		return line[:width-1]
	}
	return line
}
