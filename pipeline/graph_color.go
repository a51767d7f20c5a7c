package pipeline

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
)

// videos returns those that feed the graph, once each.
func (g *filterGraph) videos() (videos []inputStream) {
	for _, s := range g.streams {
		if s.stream.Kind != av.AudioStream && !slices.Contains(videos, s) {
			videos = append(videos, s)
		}
	}
	return videos
}

// videoDecoders returns those that feed the graph. They know of their first frames once they have been primed.
func (g *filterGraph) videoDecoders() (decoders []*decode.Decoder) {
	for _, video := range g.videos() {
		for _, d := range video.input.decoders {
			if d.Stream == video.stream {
				decoders = append(decoders, d)
			}
		}
	}
	return decoders
}

// sourceProfile returns the ICC profile of the graph's video, if it has only one.
func (g *filterGraph) sourceProfile() []byte {
	if decoders := g.videoDecoders(); len(g.videos()) == 1 && len(decoders) == 1 && len(g.filtersNamed("movie")) == 0 {
		return decoders[0].Profile
	}
	return nil
}

// sourceHDR returns the HDR10 metadata that the graph's videos start with, by transfer function. It returns none
// if the user may remove it, or if it may belong to another output.
func (g *filterGraph) sourceHDR() map[frame.Transfer]av.StaticHDR {
	if len(g.filtersNamed("sidedata")) > 0 {
		return nil
	}
	videoOutputs := slices.DeleteFunc(slices.Clone(g.description.Outputs()), func(port graph.Port) bool { return port.Media != frame.Video })
	sources := map[frame.Transfer]av.StaticHDR{}
	for _, d := range g.videoDecoders() {
		switch {
		case !d.Transfer.IsHDR():
		case d.HDR.IsZero() && len(videoOutputs) > 1:
			return nil
		default:
			sources[d.Transfer] = sources[d.Transfer].Or(d.HDR)
		}
	}
	return sources
}
