package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

// connect joins the streams of the inputs, the graphs and the tracks of the outputs.
func (p *Pipeline) connect() error {
	for _, g := range p.graphs {
		if len(g.tracks) == 0 {
			return invalid("a graph has no output, so nothing would run it; leave its sink out, and write to -f null -")
		}
		for _, port := range g.description.Inputs() {
			stream, err := p.streamForPort(port)
			if err != nil {
				return err
			}
			if err := p.attach(g, stream); err != nil {
				return err
			}
		}
	}
	for _, out := range p.outputs {
		if err := p.fill(out); err != nil {
			return err
		}
	}
	for _, g := range p.graphs {
		if port := slices.Index(g.tracks, nil); port >= 0 {
			output := g.description.Outputs()[port]
			return output.Reject(fmt.Sprintf("nothing uses [%s]; add -map '[%[1]s]' before an output, or remove the label", output.Label))
		}
	}
	for _, in := range p.inputs {
		if err := in.checkOptions(); err != nil {
			return err
		}
	}
	p.warnOfUnusedInputs()
	p.warnOfLostAudio()
	return nil
}

// attach makes a stream the next input of a graph. A stream is decoded once, however many use it.
func (p *Pipeline) attach(g *filterGraph, s inputStream) error {
	index := slices.IndexFunc(p.inlets, func(other *inlet) bool { return other.inputStream == s })
	if index < 0 {
		inlet, err := p.newInlet(s)
		if err != nil {
			return err
		}
		index, p.inlets = len(p.inlets), append(p.inlets, inlet)
	}
	inlet := p.inlets[index]
	inlet.users = append(inlet.users, graphInput{g, len(g.inlets)})
	g.inlets = append(g.inlets, inlet)
	return nil
}

// frameRate returns a stream's rate. A looped picture that was given none takes the moving input's.
func (p *Pipeline) frameRate(s inputStream) frame.Rational {
	if s.input.loopsPicture() && s.input.Options["framerate"] == "" && s.input.FrameRate.Num == 0 {
		streams := p.streamsOfKind(av.VideoStream)
		moves := func(other inputStream) bool {
			return !other.input.holdsPictures() && !other.input.isSwappable() && !other.stream.Cover
		}
		if moving := slices.IndexFunc(streams, moves); moving >= 0 {
			s = streams[moving]
		}
	}
	return knownRate(cmp.Or(s.input.FrameRate, frame.Rational(s.stream.FrameRate)))
}

// fill gives an output its tracks.
func (p *Pipeline) fill(out *output) error {
	picks, err := p.pickStreams(out)
	if err != nil {
		return err
	}
	for _, pick := range picks {
		if err := p.addTrack(out, pick, picks); err != nil {
			return err
		}
	}
	if len(out.tracks) == 0 {
		return out.failure(invalid("the inputs have no stream that would go into it"))
	}
	for kind, filter := range map[av.StreamKind]string{av.VideoStream: out.Video.Filter, av.AudioStream: out.Audio.Filter} {
		if filter != "" && !slices.ContainsFunc(out.tracks, func(t *track) bool { return t.kind == kind }) {
			p.job.Logger.Warn(fmt.Sprintf("%s has no %v, so -%.1[2]vf is not used", out, kind))
		}
	}
	if err := errors.Join(out.offerOptions(), out.describeContents(p.inputs)); err != nil {
		return out.failure(err)
	}
	return nil
}

func (p *Pipeline) addTrack(out *output, k pick, all []pick) error {
	kind := k.kind()
	codec, filter := out.Video.Codec, out.Video.Filter
	if kind == av.AudioStream {
		codec, filter = out.Audio.Codec, out.Audio.Filter
	}
	switch {
	case kind != av.VideoStream && kind != av.AudioStream:
		return p.addSideTrack(out, k)
	case k.graph != nil && filter != "":
		return invalid("the %v of %s comes from -filter_complex, so -%.1[1]vf cannot be used; add its filters to that graph", kind, out)
	case codec == Copy && k.graph == nil && k.input.Source != nil:
		return invalid("%s gives frames, which cannot be copied; name an encoder", k.input)
	case codec == Copy && (k.graph != nil || out.changes(kind)):
		return invalid("the %v of %s cannot be both changed and copied; remove -c:%.1[1]v copy, or name an encoder", kind, out)
	case codec == Copy || k.graph == nil && k.stream.Cover && out.keepsCover(all):
		return out.addCopiedTrack(k)
	case k.graph == nil:
		g, err := p.addSimpleGraph(filter, k.inputStream)
		if err != nil {
			return err
		}
		k.graph = g
	}
	return out.addEncodedTrack(k, codec)
}

// changes reports whether the output asks for anything that needs the frames of a kind of stream.
func (out *output) changes(kind av.StreamKind) bool {
	if kind == av.AudioStream {
		return out.Audio != Audio{Codec: out.Audio.Codec}
	}
	return out.Video != Video{Codec: out.Video.Codec, Frames: out.Video.Frames, Timing: out.Video.Timing}
}

// keepsCover reports whether cover art goes along as it is, and is not what the output is made from.
func (out *output) keepsCover(all []pick) bool {
	isFilm := func(k pick) bool { return k.kind() == av.VideoStream && (k.graph != nil || !k.stream.Cover) }
	return slices.ContainsFunc(all, isFilm) || len(all) > 1 && out.Video == Video{}
}

// addSideTrack copies subtitles, data or an attachment if the format has a place for them.
func (p *Pipeline) addSideTrack(out *output, k pick) error {
	stream := k.stream
	fits := stream.Codec != av.NoCodec && !out.format.Refuses(stream.Codec) &&
		(len(out.Streams) > 0 || out.format.Holds(stream.Codec))
	if stream.Kind == av.AttachmentStream {
		fits = out.format.Name() == "matroska"
	}
	if fits {
		return out.addCopiedTrack(k)
	}
	return out.leaveOut(k, fmt.Sprintf("the format of %s (%s) cannot hold it as it is", out, out.format.Name()))
}

// addSimpleGraph makes the graph of -vf or -af, which may be empty.
func (p *Pipeline) addSimpleGraph(text string, s inputStream) (*filterGraph, error) {
	kind := s.stream.Kind
	g, err := p.addGraph(cmp.Or(text, map[av.StreamKind]string{av.VideoStream: "null", av.AudioStream: "anull"}[kind]))
	if err != nil {
		return nil, err
	}
	for _, ports := range [][]graph.Port{g.description.Inputs(), g.description.Outputs()} {
		problem := fmt.Sprintf("-%.1vf takes a graph with one %[1]v input and one %[1]v output; for any other, use -filter_complex", kind)
		if len(ports) == 0 {
			return nil, invalid("%s", problem)
		}
		switch last := ports[len(ports)-1]; {
		case len(ports) > 1:
			return nil, last.Reject(problem)
		case kindOf(last.Media) != kind:
			return nil, last.Reject(fmt.Sprintf(
				"this filter works on %v, which -%.1vf does not carry; use -%.1[1]vf, or -filter_complex", last.Media, kind))
		}
	}
	return g, p.attach(g, s)
}

func (p *Pipeline) warnOfLostAudio() {
	audio := p.streamsOfKind(av.AudioStream)
	used := func(s inputStream) bool { return slices.Contains(s.input.kept, s.stream) }
	if len(audio) == 0 || slices.ContainsFunc(audio, used) || slices.ContainsFunc(p.tracks(), (*track).isAudio) {
		return
	}
	for _, out := range p.outputs {
		if out.hasPlaceFor(av.AudioStream) && !out.Audio.Disabled && out.format.Name() != "null" && !out.givesOnlyToApplication() {
			p.job.Logger.Warn(fmt.Sprintf("the audio of %s is discarded; add -map %d:a before %s to keep it, or -an if that is meant",
				audio[0].input, audio[0].input.index, out))
			return
		}
	}
}
