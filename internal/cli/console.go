package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gofilter/gofilter/internal/av"
)

// console writes messages above a status line, which it redraws in place.
type console struct {
	level        slog.Level
	speaksFFmpeg bool

	mu     sync.Mutex
	out    io.Writer
	status string
	// warned counts each warning, so that one that comes with every frame is printed once.
	warned map[string]int
}

func newConsole(out io.Writer, level slog.Level, speaksFFmpeg bool) *console {
	return &console{out: out, level: level, speaksFFmpeg: speaksFFmpeg, warned: map[string]int{}}
}

const eraseLine = "\r\x1b[K"

// printable disarms control characters, with which a file's name or tags could command the terminal.
func printable(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsControl(char) && char != '\n' && char != '\t' {
			return unicode.ReplacementChar
		}
		return char
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func (c *console) draw(message, status string) {
	message = printable(message)
	if c.status != "" {
		message = eraseLine + message
	}
	c.status = status
	_, _ = io.WriteString(c.out, message+status) // there is nowhere to report that this failed
}

func (c *console) println(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draw(line+"\n", c.status)
}

// describe prints what FFmpeg says of a job's files.
func (c *console) describe(text string) { c.println(strings.TrimRight(text, "\n")) }

// printStatus writes a line that the next will cover, for a program to read.
func (c *console) printStatus(status string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = io.WriteString(c.out, status+"\r")
}

func (c *console) warn(text string) {
	const maxRemembered = 1000
	c.mu.Lock()
	defer c.mu.Unlock()
	count := c.warned[text]
	if count > 0 || len(c.warned) < maxRemembered {
		c.warned[text]++
	}
	if count == 0 {
		c.draw("gofilter: warning: "+text+"\n", c.status)
	}
}

// countRepeats says how often each warning came that came more than once.
func (c *console) countRepeats() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, text := range slices.Sorted(maps.Keys(c.warned)) {
		if count := c.warned[text]; count > 1 {
			c.draw(fmt.Sprintf("gofilter: warning, %d times in all: %s\n", count, text), c.status)
		}
	}
}

func (c *console) setStatus(status string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draw("", status)
}

// logHandler prints records as plain lines for people.
type logHandler struct {
	console    *console
	attributes []slog.Attr
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= h.console.level
}

func (h logHandler) WithAttrs(attributes []slog.Attr) slog.Handler {
	return logHandler{h.console, slices.Concat(h.attributes, attributes)}
}

func (h logHandler) WithGroup(string) slog.Handler { return h }

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	var source, details string
	record = record.Clone()
	record.AddAttrs(h.attributes...)
	record.Attrs(func(attribute slog.Attr) bool {
		if attribute.Key == "source" {
			source = attribute.Value.String()
		} else {
			details += " " + attribute.String()
		}
		return true
	})
	if isChatter(source, record.Level) && h.console.level > slog.LevelDebug && !h.console.speaksFFmpeg {
		return nil
	}
	line := record.Message + details
	if source != "" && source != "NULL" { // as libav calls a parser
		if h.console.speaksFFmpeg {
			h.console.println(ffmpegLine(source, line))
			return nil
		}
		line = fmt.Sprintf("[%s] %s", source, line)
	}
	if record.Level >= slog.LevelWarn {
		h.console.warn(line)
	} else {
		h.console.println("gofilter: " + line)
	}
	return nil
}

// isChatter picks out the statistics of libav's encoders and muxers, and the complaints of its
// decoders, which the pipeline sums up. What filters print, as showinfo does, is their purpose.
func isChatter(source string, level slog.Level) bool {
	if source == "" {
		return false
	}
	_, isDecoder := av.FindDecoder(source)
	_, isEncoder := av.FindEncoder(source)
	_, isMuxer := av.FindOutputFormat(source, "")
	return isDecoder || level < slog.LevelWarn && (isEncoder || isMuxer)
}
