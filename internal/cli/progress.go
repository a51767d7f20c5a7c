package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline"
	"github.com/gofilter/gofilter/pipeline/resume"
)

// progress shows how far a run has come: a bar for a terminal, and FFmpeg's lines for -progress.
type progress struct {
	console      *console
	period       time.Duration
	summary, bar bool
	benchmark    bool
	report       *report
}

// moment is the state of a run after some time.
type moment struct {
	pipeline.Stats
	elapsed time.Duration
	// kept is how much an earlier run has made.
	kept time.Duration
}

func momentOf(run runner, began time.Time) moment {
	m := moment{Stats: run.Stats(), elapsed: time.Since(began)}
	if resumed, is := run.(*resume.Job); is {
		m.kept = min(resumed.Kept(), m.Time)
	}
	return m
}

func (c *command) newProgress(console *console, files *gate.Gate, fail func(error)) (p *progress, err error) {
	p = &progress{console: console, period: c.statsPeriod, summary: c.level <= slog.LevelInfo, benchmark: c.benchmark}
	if c.noStats != nil {
		p.summary = !*c.noStats
	}
	p.bar = p.summary && term.IsTerminal(int(os.Stderr.Fd()))
	p.report, err = c.openReport(files, fail)
	return p, err
}

// follow reports until the run is done, and returns its error.
func (p *progress) follow(run runner, done <-chan error) error {
	began := time.Now()
	ticker := time.NewTicker(p.period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			p.show(momentOf(run, began))
		case err := <-done:
			return p.end(momentOf(run, began), err)
		}
	}
}

func (p *progress) show(now moment) {
	p.report.send(now.block("continue"))
	switch {
	case p.summary && p.console.speaksFFmpeg:
		p.console.printStatus(now.ffmpegStatus(false))
	case p.bar:
		p.console.setStatus(fitToTerminal(now.bar()))
	}
}

func (p *progress) end(now moment, err error) error {
	p.console.setStatus("")
	p.console.countRepeats()
	p.report.send(now.block("end"))
	err = cmp.Or(err, p.report.close())
	if p.console.level <= slog.LevelDebug {
		p.console.println(now.filterTimes())
	}
	switch {
	case p.summary && p.console.speaksFFmpeg:
		p.console.println(now.ffmpegStatus(true))
	case p.summary && err == nil:
		p.console.println("gofilter: " + now.summary())
	}
	if p.benchmark {
		p.console.println(resourcesUsed(now.elapsed))
	}
	return err
}

func (m moment) block(state string) string {
	microseconds := m.Time.Microseconds()
	return fmt.Sprintf(
		"frame=%d\nfps=%.2f\nbitrate=%s\ntotal_size=%d\nout_time_us=%d\nout_time_ms=%[5]d\nout_time=%s.%06d\n"+
			"drop_frames=%d\nspeed=%.3gx\nprogress=%s\n",
		m.Frames, m.fps(), m.bitRate(), m.FileBytes, microseconds,
		clockTime(m.Time), microseconds%1e6, m.Dropped, m.speed(), state)
}

func (m moment) fps() float64 { return float64(m.Frames) / m.elapsed.Seconds() }

func (m moment) bitRate() string {
	if m.Time <= 0 {
		return "N/A"
	}
	return fmt.Sprintf("%6.1fkbits/s", float64(m.FileBytes)*8/1000/m.Time.Seconds())
}

func (m moment) speed() float64 { return (m.Time - m.kept).Seconds() / m.elapsed.Seconds() }

func (m moment) bar() string {
	const width = 20
	status := fmt.Sprintf("%s  frame %d  %.1fx", clockTime(m.Time), m.Frames, m.speed())
	if m.Dropped > 0 {
		status += fmt.Sprintf("  %d dropped", m.Dropped)
	}
	if m.Time <= m.kept || m.Time > m.Length {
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
