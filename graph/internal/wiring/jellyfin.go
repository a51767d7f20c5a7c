package wiring

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/syntax"
)

// Jellyfin's build of FFmpeg burns in subtitles by drawing them on alphasrc, and laying that over the video.

// plainCanvas returns a transparent color, which setpts moves to any start.
func plainCanvas(f syntax.Filter) ([]syntax.Filter, error) {
	give(&f, "color", "black@0", f.Name.At)
	start, isGiven := take(&f, "start")
	delay, ok := av.ParseDuration(start.Text)
	switch {
	case isGiven && !ok:
		return nil, start.At.Errorf("alphasrc: start: %q is not a time", start.Text)
	case delay == 0:
		return []syntax.Filter{f}, nil
	}
	move := syntax.Filter{Name: syntax.Word{Text: "setpts", At: start.At}}
	give(&move, "expr", fmt.Sprintf("PTS+round(%f/TB)", delay.Seconds()), start.At)
	return []syntax.Filter{f, move}, nil
}

// settleSubtitleAlpha changes chains in place. There, sub2video may premultiply the text, and alpha_format then tells
// overlay_cuda so. Here text always has straight alpha.
func settleSubtitleAlpha(chains [][]syntax.Filter) {
	drawsOnCanvas := false
	for _, f := range named(chains, "subtitles", "ass") {
		_, found := take(f, "sub2video")
		drawsOnCanvas = drawsOnCanvas || found
	}
	for _, f := range named(chains, "overlay_cuda", "overlay_opencl") {
		if mode, found := take(f, "alpha_format"); found && !drawsOnCanvas {
			give(f, "alpha", mode.Text, mode.At)
		}
	}
}

func named(chains [][]syntax.Filter, names ...string) (found []*syntax.Filter) {
	for _, chain := range chains {
		for i := range chain {
			if slices.Contains(names, chain[i].Name.Text) {
				found = append(found, &chain[i])
			}
		}
	}
	return found
}
