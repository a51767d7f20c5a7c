package mux

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// application is the way from a container to an application's Writer, or to the files that it makes.
type application struct {
	caller *endpoint.Caller
	// files is nil for a Writer, and once they have been abandoned.
	files *endpoint.Files
}

func (c Config) isForApplication() bool { return c.Writer != nil || c.Create != nil }

// applicationTarget has no Path, since it is not on the disk.
func applicationTarget(config Config) target {
	t := target{Location: endpoint.Location{URL: config.URL}, descriptor: noDescriptor}
	if file, is := config.Writer.(*os.File); is {
		t.Info, _ = file.Stat() // so that it is not an input
	}
	return t
}

// divertible has the formats that open their own files, and need nothing else of the disk.
var divertible = []string{"hls", "dash", "segment", streamSegment, "image2"}

// checkApplication refuses what a Writer or Create cannot stand in for.
func (c *container) checkApplication() error {
	name, config := c.format.Name(), c.config
	isTemporary := func(name string) bool { return strings.HasSuffix(name, gate.TemporarySuffix) }
	switch {
	case config.Writer != nil && name == "image2":
		return stage.Invalid(`the format image2 makes a file of each picture; use Create and a URL for that, or the Format "image2pipe"`)
	case config.Writer != nil && slices.Contains(divertible, name):
		return stage.Invalid("the format %s writes several files, which one Writer cannot hold; use Create and a URL", name)
	case config.Writer != nil && c.format.OpensFiles():
		return stage.Invalid("the format %s opens its output by name, so it needs a URL", name)
	case config.Create == nil || name == teeFormat:
	case c.format.OpensFiles() && !slices.Contains(divertible, name):
		return stage.Invalid("the format %s cannot give its output to Create", name)
	case config.URL == "-" || av.Protocol(config.URL) != "file" || strings.HasPrefix(config.URL, "file:"):
		return stage.Invalid("with Create, the URL is a plain name such as live/index.m3u8")
	case isTemporary(config.URL) || slices.ContainsFunc(slices.Collect(maps.Values(config.Options)), isTemporary):
		return stage.Invalid("with Create, no name can end in %s, which formats use for unfinished files", gate.TemporarySuffix)
	case strings.Contains(config.Options["hls_flags"], "append_list"):
		return stage.Invalid("append_list reads the earlier playlist, which Create cannot give")
	}
	return nil
}

// openApplication returns what the gate needs for the files that the format opens itself, or nil.
func (c *container) openApplication() *gate.Diversion {
	if c.config.isForApplication() {
		c.application.caller = endpoint.NewCaller(c.patience, 0)
	}
	if c.config.Create == nil {
		return nil
	}
	files := endpoint.NewFiles(c.application.caller, c.config.Create, c.config.Remove)
	c.application.files = files
	return &gate.Diversion{
		Create: func(name string) (io.WriteCloser, error) {
			file, err := files.Create(name)
			if err != nil {
				return nil, err
			}
			return file, nil
		},
		Remove: files.Remove, IsSequential: c.isSequential,
	}
}

// isSequential is false for pictures and for segments that are not MPEG-TS, whose formats may go back to their headers.
func (c *container) isSequential(file string) bool {
	switch c.format.Name() {
	case "hls", "dash":
		return true
	case "image2":
		return false
	}
	inner, found := av.FindOutputFormat(c.formatOptions["segment_format"], c.config.URL)
	return found && inner.Name() == "mpegts" || file == filepath.Clean(c.formatOptions["segment_list"])
}

var faststart = regexp.MustCompile(`(^|\+)faststart\b`)

// connectApplication is for a format that writes one file.
func (c *container) connectApplication() (err error) {
	writer := endpoint.NewWriter(c.application.caller, c.config.Writer)
	if c.config.Create != nil {
		if writer, err = c.application.files.Create(c.config.URL); err != nil {
			return err
		}
	}
	output, err := writer.Seeking()
	if err != nil {
		return err
	}
	if _, seeks := output.(io.Seeker); seeks && !writer.CanReread() && !c.config.Live && faststart.MatchString(c.formatOptions["movflags"]) {
		return stage.Invalid("for faststart, %w", endpoint.ErrCannotReread)
	}
	return c.muxer.OpenOn(c.config.URL, output)
}

// abandonFiles is for a container that has stopped.
func (c *container) abandonFiles() {
	if files := c.application.files; files != nil {
		c.application.files = nil
		c.giveUp(c.failure) // or libav would complete them as it is freed
		files.Abandon(cmp.Or(context.Cause(c.group.Life), c.failure))
	}
}
