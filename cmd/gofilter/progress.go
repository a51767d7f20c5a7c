package main

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline"
)

const progressInterval = 500 * time.Millisecond

// progress shows how far a run has come: a bar for a terminal, and FFmpeg's lines for -progress.
type progress struct {
	console      *console
	summary, bar bool
	report       *report
}

// moment is the state of a run after some time.
type moment struct {
	pipeline.Stats
	elapsed time.Duration
}

func (c *command) newProgress(console *console, files *gate.Gate, fail func(error)) (p *progress, err error) {
	p = &progress{console: console, summary: !c.noStats && c.level <= slog.LevelInfo}
	p.bar = p.summary && term.IsTerminal(int(os.Stderr.Fd()))
	p.report, err = c.openReport(files, fail)
	return p, err
}

// follow reports until the run is done, and returns its error.
func (p *progress) follow(run *pipeline.Pipeline, done <-chan error) error {
	began := time.Now()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			now := moment{run.Stats(), time.Since(began)}
			p.report.send(now.block("continue"))
			if p.bar {
				p.console.setStatus(fitToTerminal(now.bar()))
			}
		case err := <-done:
			now := moment{run.Stats(), time.Since(began)}
			p.console.setStatus("")
			p.console.countRepeats()
			p.report.send(now.block("end"))
			if failure := p.report.close(); err == nil {
				err = failure
			}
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

func (m moment) block(state string) string {
	microseconds := m.Time.Microseconds()
	return fmt.Sprintf(
		"frame=%d\nfps=%.2f\ntotal_size=%d\nout_time_us=%d\nout_time_ms=%[4]d\nout_time=%s.%06d\n"+
			"drop_frames=%d\nspeed=%.3gx\nprogress=%s\n",
		m.Frames, float64(m.Frames)/m.elapsed.Seconds(), m.Bytes, microseconds,
		clockTime(m.Time), microseconds%1e6, m.Dropped, m.speed(), state)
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
