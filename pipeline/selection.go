package pipeline

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// pick is something chosen for an output: a stream of an input, or else an output of a graph.
type pick struct {
	inputStream
	graph *filterGraph
	port  int
	// demand is the map that named the stream, unless that was optional or for a whole input.
	demand string
}

func (p pick) kind() av.StreamKind {
	if p.graph != nil {
		return kindOf(p.graph.description.Outputs()[p.port].Media)
	}
	return p.stream.Kind
}

// streamName is an input's number and a specifier, either of which may be left out.
var streamName = regexp.MustCompile(`^(?:(\d+)(?::(.*))?|:?([vVasdtu](?::.*)?|(?:#|[ipm]:|disp:).+))$`)

// findStreams returns the streams that a name such as "1", "0:v", "0:a:1" or "v:0" stands for.
func (p *Pipeline) findStreams(name string) ([]inputStream, error) {
	parts := streamName.FindStringSubmatch(name)
	if parts == nil {
		return nil, fmt.Errorf("%q is not a stream such as 0:v or 1:a:0", name)
	}
	index, _ := strconv.Atoi(parts[1]) // one that is too large stays so
	in, err := p.inputAt(index)
	if err != nil {
		return nil, err
	}
	match := in.match
	if p.opened {
		match = in.matchByPlace
	}
	streams, err := match(parts[2] + parts[3])
	var found []inputStream
	for _, stream := range streams {
		found = append(found, inputStream{in, stream})
	}
	return found, err
}

func (p *Pipeline) streamsOfKind(kind av.StreamKind) []inputStream {
	var found []inputStream
	for _, in := range p.inputs {
		for _, stream := range in.Streams {
			if stream.Kind == kind {
				found = append(found, inputStream{in, stream})
			}
		}
	}
	return found
}

// pickStreams returns what goes into an output, in order.
func (p *Pipeline) pickStreams(out *output) ([]pick, error) {
	var picks []pick
	if out == p.outputs[0] {
		picks = p.graphOutputs("")
	}
	if len(out.Streams) == 0 {
		return append(picks, p.bestStreams(out, picks)...), nil
	}
	for _, name := range out.Streams {
		var err error
		if picks, err = p.applyMap(picks, name); err != nil {
			return nil, stage.Invalid("%s: %w", p.nameMap(name), err)
		}
	}
	return slices.DeleteFunc(picks, func(k pick) bool { return k.graph == nil && out.leavesOut(k.kind()) }), nil
}

// nameMap is what messages call one of an Output's Streams.
func (p *Pipeline) nameMap(name string) string {
	return p.env.Say(strconv.Quote(name)+" in Streams", "-map "+name)
}

func (p *Pipeline) graphOutputs(label string) []pick {
	var picks []pick
	for _, g := range p.graphs {
		for port, output := range g.description.Outputs() {
			if output.Label == label && g.tracks[port] == nil {
				picks = append(picks, pick{graph: g, port: port})
			}
		}
	}
	return picks
}

var errNoStream = errors.New("there is no such stream")

func (p *Pipeline) applyMap(picks []pick, name string) ([]pick, error) {
	if label, isLabel := strings.CutPrefix(name, "["); isLabel {
		found := p.graphOutputs(strings.TrimSuffix(label, "]"))
		if len(found) == 0 || slices.Contains(picks, found[0]) {
			return nil, fmt.Errorf("no graph has an unused output of that name%s", p.listLabels())
		}
		return append(picks, found[0]), nil
	}
	name, takeBack := strings.CutPrefix(name, "-")
	name, optional := strings.CutSuffix(name, "?")
	name = strings.TrimSuffix(name, ":")
	if first, leader, _ := strings.Cut(name, ","); streamName.MatchString(leader) {
		name = first // older versions of FFmpeg keep it in step with the leader
	}
	streams, err := p.findStreams(name)
	switch {
	case err != nil:
		return nil, err
	case takeBack:
		return slices.DeleteFunc(picks, func(k pick) bool { return slices.Contains(streams, k.inputStream) }), nil
	case len(streams) == 0 && !optional:
		return nil, fmt.Errorf("%w; %s would go on without it", errNoStream, p.nameMap(name+"?"))
	}
	var demand string
	if _, err := strconv.Atoi(name); err != nil && !optional {
		demand = name
	}
	for _, stream := range streams {
		picks = append(picks, pick{inputStream: stream, demand: demand})
	}
	return picks, nil
}

func (p *Pipeline) listLabels() string {
	var labels []string
	for _, g := range p.graphs {
		for _, output := range g.description.Outputs() {
			if output.Label != "" {
				labels = append(labels, "["+output.Label+"]")
			}
		}
	}
	if len(labels) == 0 {
		return ""
	}
	return "; the outputs are " + strings.Join(labels, ", ") + ", and each can be used once"
}

func (out *output) leavesOut(kind av.StreamKind) bool {
	return map[av.StreamKind]bool{
		av.VideoStream: out.Video.Disabled, av.AudioStream: out.Audio.Disabled,
		av.SubtitleStream: out.NoSubtitles, av.DataStream: out.NoData,
	}[kind]
}

func (out *output) hasPlaceFor(kind av.StreamKind) bool {
	return out.writer.Format.DefaultCodec(kind, out.URL) != av.NoCodec
}

// bestStreams chooses as FFmpeg does, for each kind that the graphs have not supplied.
func (p *Pipeline) bestStreams(out *output, supplied []pick) []pick {
	var picks []pick
	for _, kind := range []av.StreamKind{av.VideoStream, av.AudioStream} {
		if out.leavesOut(kind) || !out.hasPlaceFor(kind) ||
			slices.ContainsFunc(supplied, func(k pick) bool { return k.kind() == kind }) {
			continue
		}
		candidates := slices.DeleteFunc(p.streamsOfKind(kind), func(s inputStream) bool { return !out.suits(s.stream) })
		if len(candidates) > 0 {
			best := slices.MaxFunc(candidates, func(a, b inputStream) int { return merit(a.stream) - merit(b.stream) })
			picks = append(picks, pick{inputStream: best})
		}
	}
	return append(picks, p.bestSubtitles(out)...)
}

// suits keeps cover art from being taken for the film, and a film for the cover art.
func (out *output) suits(stream *av.Stream) bool {
	switch {
	case stream.Kind != av.VideoStream:
		return true
	case out.writer.Format.HoldsOnlyCovers():
		return stream.Cover
	case stream.Cover:
		return !out.hasPlaceFor(av.AudioStream) || out.writer.Format.Name() == "ipod"
	default:
		return true
	}
}

// merit prefers a stream marked as the default, and then the largest or that with most channels.
func merit(stream *av.Stream) int {
	const defaultBonus = 5_000_000
	score := stream.Width*stream.Height + stream.Channels
	switch {
	case stream.Cover:
		return 0
	case stream.Default:
		return score + defaultBonus
	}
	return score
}

// streamForPort returns the stream that feeds an open input of a graph.
func (p *Pipeline) streamForPort(port graph.Port) (inputStream, error) {
	kind := kindOf(port.Media)
	if port.Label == "" {
		for _, s := range p.streamsOfKind(kind) {
			if !slices.Contains(s.input.Used, s.stream) {
				return s, nil
			}
		}
		return inputStream{}, port.Reject(fmt.Sprintf("no %v stream is left for this input; add an %s, or label it", kind, p.env.Say("Input", "-i")))
	}
	if (port.Label[0] < '0' || port.Label[0] > '9') && !streamName.MatchString(port.Label) {
		problem := fmt.Sprintf("nothing gives [%s]: it is neither a filter's output nor a stream", port.Label)
		return inputStream{}, port.Reject(problem, p.streamNames(kind)...)
	}
	streams, err := p.findStreams(port.Label)
	if err != nil {
		return inputStream{}, port.Reject(err.Error(), p.streamNames(kind)...)
	}
	if kind == av.VideoStream && len(streams) > 0 && !slices.ContainsFunc(streams, func(s inputStream) bool { return s.stream.Kind != av.SubtitleStream }) {
		if bitmaps := slices.IndexFunc(streams, func(s inputStream) bool { return !s.stream.Codec.IsText() }); bitmaps >= 0 {
			return streams[bitmaps], nil
		}
		return inputStream{}, port.Reject(fmt.Sprintf("[%s] is text, which the filter subtitles draws; only bitmap subtitles enter a graph", port.Label))
	}
	streams = slices.DeleteFunc(streams, func(s inputStream) bool { return s.stream.Kind != kind })
	if len(streams) == 0 {
		problem := fmt.Sprintf("[%s] matches no %v stream, which the filter needs", port.Label, kind)
		return inputStream{}, port.Reject(problem, p.streamNames(kind)...)
	}
	return streams[max(slices.IndexFunc(streams, func(s inputStream) bool { return !s.stream.Cover }), 0)], nil
}

func (p *Pipeline) streamNames(kind av.StreamKind) []string {
	var names []string
	for _, s := range p.streamsOfKind(kind) {
		names = append(names, fmt.Sprintf("%d:%.1v", s.input.index, kind))
	}
	return slices.Compact(names)
}
