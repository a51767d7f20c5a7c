package cli

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/cli/listing"
)

// This file has what programs that spawn ffmpeg expect to read, for when gofilter is started through a link of that name.

func isNamedFFmpeg() bool { return filepath.Base(os.Args[0]) == "ffmpeg" }

const (
	ffmpegNoOutput = "At least one output file must be specified"
	ffmpegStarted  = "Press [q] to stop"
)

// greet prints the banner, from which some programs take the version.
func (c *command) greet() {
	if isNamedFFmpeg() && c.level <= slog.LevelInfo && !c.hidesBanner {
		fmt.Fprintln(os.Stderr, strings.ReplaceAll(strings.TrimSpace(listing.Banner(ownVersion())), "\n", "\n  "))
	}
}

// ffmpegLine gives a message of libav's the form in which FFmpeg prints it. Programs expect an address there.
func ffmpegLine(source, text string) string {
	if strings.Contains(source, "loudnorm") && strings.Contains(text, "\n") { // its report starts on a line of its own
		text = "\n" + text
	}
	return fmt.Sprintf("[%s @ 0x0] %s", source, text)
}

// ffmpegStatus is FFmpeg's line of progress. To it, a quality of -1 is an unknown one.
func (m moment) ffmpegStatus(isLast bool) string {
	const namesKibibytes = 61 // the version of libavformat from which on FFmpeg does
	status, size, unit := "", "size", "kB"
	if m.Frames > 0 {
		status = fmt.Sprintf("frame=%5d fps=%3.0f q=-1.0 ", m.Frames, m.fps())
	}
	if isLast && m.Frames > 0 {
		size = "Lsize"
	}
	if av.FormatVersion >= namesKibibytes {
		unit = "KiB"
	}
	hundredths := m.Time % time.Second / (10 * time.Millisecond)
	return status + fmt.Sprintf("%s=%8d%s time=%s.%02d bitrate=%s speed=%4.3gx    ", size, m.FileBytes>>10, unit, clockTime(m.Time), hundredths, m.bitRate(), m.speed())
}

// resourcesUsed is FFmpeg's answer to -benchmark.
func resourcesUsed(elapsed time.Duration) string {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // which cannot fail
	seconds := func(t syscall.Timeval) float64 { return time.Duration(t.Nano()).Seconds() }
	return fmt.Sprintf("bench: utime=%.3fs stime=%.3fs rtime=%.3fs\nbench: maxrss=%dkB", seconds(used.Utime), seconds(used.Stime), elapsed.Seconds(), used.Maxrss)
}
