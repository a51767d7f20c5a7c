package mux

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

const streamSegment = "stream_segment,ssegment"

// segmenting has the formats that make the names of their segments from their own.
var segmenting = []string{"hls", "dash", "segment", streamSegment, "hds", "smoothstreaming", "webm_chunk"}

// checkSegmentsHaveNames refuses a pipe to such a format. libav would take pipe:10.ts for standard output.
func (c *container) checkSegmentsHaveNames() error {
	t, format := c.target, c.format
	if t.URL != "" && t.Protocol() != "pipe" && t.Protocol() != "fd" && !gate.IsBorrowed(t.Path) {
		return nil
	}
	if inner, found := av.FindOutputFormat(c.config.Options["fifo_format"], t.URL); found && format.Name() == "fifo" {
		format = inner
	}
	hasSubtitles := slices.ContainsFunc(c.streams, func(s containerStream) bool { return s.kind == av.SubtitleStream })
	switch name := format.Name(); {
	case name == "hls" && t.URL != "" && c.config.Options["hls_segment_filename"] != "" && !hasSubtitles:
		return nil // only the playlist goes there
	case slices.Contains(segmenting, name), name == "image2" && av.IsSequence(t.URL):
		return stage.Invalid("the format %s writes several files, and names them after its output; give it a path%s, or use a format "+
			"that is one stream, such as mpegts", name, c.group.Say(" or a name for Create", ""))
	}
	return nil
}

// trySegments stands in for the header of a format that would write its files by itself.
func (c *container) trySegments() error {
	segments := newTarget(c.config.Options["hls_segment_filename"], false)
	if segments.Path == "" || c.config.isForApplication() || c.takes("strftime_mkdir") || strings.Contains(filepath.Dir(segments.Path), "%") {
		return nil
	}
	return c.locked(func() error { return c.access.Admit(segments.Path) })
}
