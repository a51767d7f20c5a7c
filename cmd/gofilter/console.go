package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/internal/av"
)

// console writes messages above a status line, which it redraws in place.
type console struct {
	level slog.Level

	mu     sync.Mutex
	out    io.Writer
	status string
}

const eraseLine = "\r\x1b[K"

func (c *console) draw(message, status string) {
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
	if isChatter(source, record.Level) && h.console.level > slog.LevelDebug {
		return nil
	}
	line := record.Message + details
	if source != "" {
		line = fmt.Sprintf("[%s] %s", source, line)
	}
	if record.Level >= slog.LevelWarn {
		line = "warning: " + line
	}
	h.console.println("gofilter: " + line)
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
