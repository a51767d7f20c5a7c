package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// connect joins the streams of the inputs, the graphs and the tracks of the outputs.
func (p *Pipeline) connect() error {
	for _, g := range p.graphs {
		if len(g.tracks) == 0 {
			return stage.Invalid("a graph has no output, so nothing would run it; leave its sink out, and write to %s", p.env.Say(`the Format "null"`, "-f null -"))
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
			return output.Reject(fmt.Sprintf("nothing uses [%s]; add %s, or remove the label", output.Label,
				p.env.Say("it to the Streams of an Output", "-map '["+output.Label+"]' before an output")))
		}
	}
	for _, out := range p.outputs {
		p.followTimecodes(out)
	}
	for _, in := range p.inputs {
		if in.settings.isOptional() && len(in.Used) == 0 {
			p.addSpare(inputStream{in, in.Streams[0]})
		}
		if err := p.checkOptions(in); err != nil {
			return err
		}
	}
	p.warnOfUnused()
	return nil
}

// attach makes a stream the next input of a graph.
func (p *Pipeline) attach(g *filterGraph, s inputStream) error {
	g.streams = append(g.streams, s)
	if queue := g.Connect(s.scheduled()); queue != nil {
		return p.addDecoder(s, queue)
	}
	return nil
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
	if len(out.tracks) == 0 && !out.takesOnlyTags() {
		return out.failure(stage.Invalid("the inputs have no stream that would go into it"))
	}
	if err := p.checkSettingsUsed(out); err != nil {
		return err
	}
	steps := slices.Concat([]func() error{func() error { return p.offerOptions(out) }}, out.unopened,
		[]func() error{out.addAttachments, func() error { return p.describeContents(out) }})
	for _, step := range steps {
		if err := step(); err != nil {
			return out.failure(err)
		}
	}
	return nil
}

// filterSetting names the setting that filters video or audio.
func (p *Pipeline) filterSetting(kind av.StreamKind) string {
	if kind == av.AudioStream {
		return p.env.Say("Audio.Filter", "-af")
	}
	return p.env.Say("Video.Filter", "-vf")
}

func (p *Pipeline) graphsSetting() string { return p.env.Say("Job.Graphs", "-filter_complex") }

func (p *Pipeline) addTrack(out *output, k pick, all []pick) error {
	var kinds []av.StreamKind
	for _, t := range out.tracks {
		kinds = append(kinds, t.Kind)
	}
	kind := k.kind()
	settings, err := out.settingsOfLast(append(kinds, kind)...)
	switch {
	case err != nil:
		return out.failure(err)
	case kind != av.VideoStream && kind != av.AudioStream:
		return p.addSideTrack(out, k, settings)
	case k.graph != nil && settings.Filter != "":
		return stage.Invalid("the %v of %s comes from %s, so %s cannot be used; add its filters to that graph", kind, out, p.graphsSetting(), p.filterSetting(kind))
	case settings.Codec == Copy && k.graph == nil && k.input.isSource():
		return stage.Invalid("%s gives frames, which cannot be copied; name an encoder", k.input)
	case k.graph == nil && k.stream.Cover && out.keepsCover(all, settings):
		return p.addCopiedTrack(out, k, settings)
	case settings.Codec == Copy && (k.graph != nil || settings.Filter != ""):
		return p.changedAndCopied(out, kind)
	case settings.Codec == Copy:
		return p.addCopiedTrack(out, k, settings)
	case k.graph == nil:
		if k.graph, err = p.addSimpleGraph(out, settings.Filter, k.inputStream); err != nil {
			return err
		}
	}
	return p.addFilteredTrack(out, k, settings)
}

func (p *Pipeline) changedAndCopied(out *output, kind av.StreamKind) error {
	return stage.Invalid("the %v of %s cannot be both changed and copied; remove %s, or name an encoder",
		kind, out, p.env.Say("Copy from ", "")+stage.CodecSetting(p.env.Wording, kind)+p.env.Say("", " copy"))
}

func (p *Pipeline) keepTrack(out *output, k pick, settings StreamSettings, scheduled *schedule.Track) *track {
	t := &track{Track: scheduled, output: out, index: len(p.tracks), pick: k, settings: settings, options: av.Options{}, keys: av.Options{}}
	t.MaxFrames, t.Timing = settings.Frames, p.timing(out, settings.Video)
	out.writer.FinishStream(t.Stream, settings.BitstreamFilters, t.amend)
	out.tracks, p.tracks = append(out.tracks, t), append(p.tracks, t)
	return t
}

func (p *Pipeline) addFilteredTrack(out *output, k pick, settings StreamSettings) error {
	stream, err := out.writer.AddStream(k.kind())
	if err != nil {
		return err
	}
	k.graph.tracks[k.port] = p.keepTrack(out, k, settings, out.scheduled.AddTrack(k.kind(), stream, k.graph.Graph, k.port))
	if k.stream == nil {
		return nil
	}
	return stream.Inherit(k.stream, !k.settings().NoAutorotate)
}

func (p *Pipeline) addCopiedTrack(out *output, k pick, settings StreamSettings) error {
	switch kind := k.kind(); {
	case k.stream.IsTiled():
		return stage.Invalid("%s is stored in tiles, which cannot be copied; name an encoder", k.input)
	case kind == av.VideoStream && k.input.Renumbers && !p.job.AllowUnused:
		return stage.Invalid("%s cannot be copied with a FrameRate; name an encoder", k.input)
	case (out.Frames != nil || out.Packets != nil) && (k.stream.Cover || kind != av.VideoStream && kind != av.AudioStream):
		return p.leaveOut(k, "an application gets only moving pictures and sound")
	case k.stream.Cover && out.writer.Fragmented:
		return p.leaveOut(k, fmt.Sprintf("the fragments of %s have no place for cover art", out))
	}
	stream, err := out.writer.AddStream(k.kind())
	if err != nil {
		return err
	}
	how := &schedule.Copy{Leading: settings.CopyLeading, SkipsEarly: settings.SkipEarly}
	t := p.keepTrack(out, k, settings, out.scheduled.AddCopy(stream, k.scheduled(), how))
	if !out.writer.Format.Holds(k.stream.Codec) && !t.IsSparse() {
		out.writer.SetHeaderHint("; a stream that is not copied is encoded to suit the format")
	}
	if t.Kind == av.VideoStream && !k.stream.Cover {
		how.Rate = p.rateOfCopy(k.inputStream)
	}
	out.unopened = append(out.unopened, func() error { return t.Describe(func() error { return t.describeCopy(how.Rate) }) })
	return stream.Inherit(k.stream, false)
}

// rateOfCopy returns the input's FrameRate if the stream is a bare one.
func (p *Pipeline) rateOfCopy(s inputStream) frame.Rational {
	rate := s.input.settings.FrameRate
	switch {
	case rate.Num == 0 || s.input.Format.Captures():
		return frame.Rational{}
	case !s.input.Renumbers:
		return rate
	case rate.Float() != frame.Rational(s.stream.FrameRate).Float():
		p.env.Warnf("%s is copied, so it keeps its timestamps; %s changes its speed", s.input, p.env.Say("TimeScale", "-itsscale"))
	}
	return frame.Rational{}
}

// leaveOut is for a stream that the output has no place for. That is an error if a map named it.
func (p *Pipeline) leaveOut(k pick, reason string) error {
	stream := fmt.Sprintf("stream %d:%d (%v, %v)", k.input.index, k.stream.Index, k.stream.Kind, k.stream.Codec)
	if k.demand != "" {
		return stage.Invalid("%s: %s cannot be written, because %s; %s would go on without it", p.nameMap(k.demand), stream, reason, p.nameMap(k.demand+"?"))
	}
	p.env.Warnf("%s is left out, because %s", stream, reason)
	return nil
}

// keepsCover reports whether cover art goes along as it is. It does not if it is what the output is made from, or
// has a codec or a filter of its own.
func (out *output) keepsCover(all []pick, settings StreamSettings) bool {
	film := slices.IndexFunc(all, func(k pick) bool { return k.kind() == av.VideoStream && (k.graph != nil || !k.stream.Cover) })
	if film < 0 {
		return len(all) > 1 && settings.Codec == "" && settings.Filter == "" && settings.Frames == 0 && settings.Video == Video{Timing: settings.Video.Timing}
	}
	general := out.Output
	general.PerStream = slices.DeleteFunc(slices.Clone(out.PerStream), func(s StreamSettings) bool { return s.Specifier != "" && s.Specifier != "v" })
	usual := general.usualSettings(av.VideoStream)
	return settings.Codec == usual.Codec && settings.Filter == usual.Filter
}

// takesOnlyTags is for FFmpeg's own format for tags and chapters.
func (out *output) takesOnlyTags() bool { return out.writer.Format.Name() == "ffmetadata" }

// addSimpleGraph makes the graph of Video.Filter or Audio.Filter, which may be empty.
func (p *Pipeline) addSimpleGraph(out *output, text string, s inputStream) (*filterGraph, error) {
	kind := s.stream.Kind
	g, err := p.addGraph(cmp.Or(text, map[av.StreamKind]string{av.VideoStream: "null", av.AudioStream: "anull"}[kind]), out.scaleOptions())
	if err != nil {
		return nil, err
	}
	for _, ports := range [][]graph.Port{g.description.Inputs(), g.description.Outputs()} {
		problem := fmt.Sprintf("%s takes a graph with one %v input and one %[2]v output; for any other, use %s", p.filterSetting(kind), kind, p.graphsSetting())
		if len(ports) == 0 {
			return nil, stage.Invalid("%s", problem)
		}
		switch last := ports[len(ports)-1]; {
		case len(ports) > 1:
			return nil, last.Reject(problem)
		case kindOf(last.Media) != kind:
			return nil, last.Reject(fmt.Sprintf("this filter works on %v, which %s does not carry; use %s, or %s",
				last.Media, p.filterSetting(kind), p.filterSetting(kindOf(last.Media)), p.graphsSetting()))
		}
	}
	return g, p.attach(g, s)
}

// warnOfUnused is for whole inputs, and for sound that the user may not know is lost.
func (p *Pipeline) warnOfUnused() {
	for _, in := range p.inputs {
		if len(in.Used) == 0 && !in.isDescribing && !slices.ContainsFunc(p.outputs, (*output).takesOnlyTags) {
			p.env.Warnf("no stream of %s is used; %s%s asks for them", in, p.nameMap(strconv.Itoa(in.index)), p.env.Say("", " before an output"))
		}
	}
	audio := p.streamsOfKind(av.AudioStream)
	used := func(s inputStream) bool { return slices.Contains(s.input.Used, s.stream) }
	if len(audio) == 0 || slices.ContainsFunc(audio, used) || slices.ContainsFunc(p.tracks, func(t *track) bool { return t.Kind == av.AudioStream }) {
		return
	}
	for _, out := range p.outputs {
		if out.hasPlaceFor(av.AudioStream) && !out.Audio.Disabled && out.writer.Format.Name() != "null" && !out.givesOnlyToApplication() {
			p.env.Warnf(p.env.Say(`the audio of %s is discarded; add "%d:a" to the Streams of %s to keep it, or set Audio.Disabled if that is meant`,
				"the audio of %s is discarded; add -map %d:a before %s to keep it, or -an if that is meant"), audio[0].input, audio[0].input.index, out)
			return
		}
	}
}
