package pipeline

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
	"github.com/gofilter/gofilter/pipeline/internal/demux"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/subtitle"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// input is an Input with the stages that serve it.
type input struct {
	*schedule.Input
	settings Input
	index    int
	// demuxer is nil for a Source.
	demuxer  *demux.Demuxer
	decoders []*decode.Decoder
	painters []*subtitle.Painter
	// perStream has the settings of each stream, and takers asks each of their decoders whether it has an option.
	perStream map[*av.Stream]InputStreamSettings
	takers    []func(option string) bool
	// isDescribing says that an output takes tags or chapters from it.
	isDescribing bool
}

func (p *Pipeline) openInputs() error {
	var descriptions []*endpoint.Input
	for index, settings := range p.job.Inputs {
		in := &input{settings: settings, index: index}
		p.inputs = append(p.inputs, in)
		description, err := p.openInput(in)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", in, err)
		}
		descriptions = append(descriptions, description)
	}
	endpoint.Relate(descriptions)
	for index, in := range p.inputs {
		var queue *schedule.SourceQueue
		if source := in.settings.Source; source != nil {
			queue = &source.queue
		}
		in.Input = p.scheduler.AddInput(descriptions[index], queue)
		p.muxers.Live, p.muxers.RealTime = p.muxers.Live || in.Kind.IsLive(), p.muxers.RealTime || in.Kind.IsRealTime()
	}
	return nil
}

func (p *Pipeline) openInput(in *input) (*endpoint.Input, error) {
	s := in.settings
	if s.Source == nil {
		in.demuxer = s.newDemuxer(p.env)
		in.demuxer.Confinement, in.demuxer.Index, in.demuxer.CountsFromUsed = p.job.Confinement, in.index, p.job.Timestamps == ZeroAtBeginning
	}
	if err := s.validate(p.env.Limits); err != nil {
		return nil, err
	}
	if s.SyncTo != nil && (*s.SyncTo < 0 || *s.SyncTo >= len(p.job.Inputs) || p.job.Inputs[*s.SyncTo].SyncTo != nil) {
		return nil, stage.Invalid("it cannot follow input %d, which must exist and follow none itself", *s.SyncTo)
	}
	if s.Source != nil {
		return &endpoint.Input{Name: in.String(), Kind: s.Source.config.kind(), Streams: []*av.Stream{s.Source.config.stream()}}, nil
	}
	defer p.warnIfSlowToStart(in)()
	if p.job.Timestamps != ZeroAtStart {
		in.demuxer.MaxJump = timeline.Never
	}
	description, err := in.demuxer.Open(p.scheduler.Reading, p.files.gate)
	if err != nil {
		return nil, err
	}
	p.describe(in.demuxer.Describe)
	description.KeepsEarly, description.ReadRate, description.ReadBurst = s.NoAccurateSeek, s.ReadRate, s.ReadBurst
	description.Streams, err = in.settleStreams(description.Streams)
	for stream, settings := range in.perStream {
		description.Scales[stream] = settings.TimeScale
	}
	return description, err
}

func (in Input) newDemuxer(env stage.Env) *demux.Demuxer {
	return &demux.Demuxer{Config: demux.Config{
		Env: env, URL: in.URL, Reader: in.Reader, Format: in.Format, Options: av.Options(in.Options),
		Start: in.Start, Duration: in.Duration, Timeout: in.Timeout, FrameRate: in.FrameRate, Repeat: in.Repeat, Loop: in.Loop, Realtime: in.Realtime,
		FromEnd: in.StartFrom == FromEnd, FromZero: in.StartFrom == FromZero, MaxJump: in.MaxJump, Channels: in.Channels,
		Video: in.namedCodec(av.VideoStream), Audio: in.namedCodec(av.AudioStream),
	}}
}

// startTime returns the timestamp in the input that its Start stands for.
func (in *input) startTime() time.Duration {
	if in.isSource() {
		return 0
	}
	return in.demuxer.FirstTime(in.Used) + in.Start
}

// shiftOf returns where an input's Start lies on the job's timeline.
func (p *Pipeline) shiftOf(in *input) time.Duration {
	shift := in.settings.Offset
	switch {
	case p.job.Timestamps == AsStored:
		return shift + in.startTime()
	case in.settings.SyncTo != nil:
		leader := p.inputs[*in.settings.SyncTo]
		return shift + p.shiftOf(leader) + in.startTime() - leader.startTime()
	case p.job.Timestamps == ZeroAtBeginning:
		return shift + in.Start
	}
	return shift
}

func (p *Pipeline) inputAt(index int) (*input, error) {
	if index < 0 || index >= len(p.inputs) {
		return nil, fmt.Errorf("there is no input %d: the job has %d, counted from 0", index, len(p.inputs))
	}
	return p.inputs[index], nil
}

func (in *input) String() string {
	if in.isSource() {
		return fmt.Sprintf("the Source of input %d", in.index)
	}
	return in.demuxer.String()
}

func (in *input) isSource() bool { return in.demuxer == nil }

// match returns the streams that a specifier selects.
func (in *input) match(specifier string) ([]*av.Stream, error) {
	if !in.isSource() {
		streams, err := in.demuxer.Match(specifier)
		return slices.DeleteFunc(streams, func(s *av.Stream) bool { return in.perStream[s].Disabled }), err
	}
	if matches, err := mux.MatchesLast([]av.StreamKind{in.Streams[0].Kind}, specifier); !matches {
		return nil, err
	}
	return in.Streams, nil
}

// checkOptions accounts for the options that neither the format nor a decoder takes. As in FFmpeg, only those of
// other decoders and of converters can be let pass.
func (p *Pipeline) checkOptions(in *input) error {
	if in.isSource() && len(in.Used) == 0 {
		return stage.Invalid("nothing uses %s, so what is pushed would be lost", in)
	}
	for _, key := range in.DecoderOptions.Names() {
		switch name, _, _ := strings.Cut(key, ":"); {
		case slices.Contains(seldomTaken, name), slices.ContainsFunc(in.takers, func(takes func(string) bool) bool { return takes(name) }):
		case p.job.AllowUnused && (av.IsDecodingOption(name) || slices.Contains(decode.CuvidOptions, name) || isForConverter(name)):
			p.env.Warnf("%s has no effect on %s, because none of its decoders takes it", p.env.Option(key), in)
		default:
			return stage.Invalid("neither the format of %s (%s) nor its decoders take %s; options for an output go %s",
				in, in.Format.Name(), p.env.Option(key), p.env.Say("in Output.Options", "after the last -i"))
		}
	}
	return nil
}

func (p *Pipeline) startReading() error {
	for _, in := range p.inputs {
		in.Shift = p.shiftOf(in)
	}
	for _, in := range p.inputs {
		if !in.isSource() {
			in.demuxer.Read(in.Input)
		}
		for _, d := range in.decoders {
			d.KeepsHoles = slices.ContainsFunc(p.graphs, func(g *filterGraph) bool { return g.reads(in) && g.renumbersSound() })
			d.Start(p.job.Device, p.openVAAPI)
		}
		for _, painter := range in.painters {
			painter.Start()
		}
	}
	for _, in := range p.inputs {
		for _, d := range in.decoders {
			if d.IsIdle {
				continue
			}
			done := p.warnIfSlowToStart(in)
			err := d.Queue.Prime()
			if done(); err != nil {
				return err
			}
		}
	}
	return nil
}

// warnIfSlowToStart explains why a live job does not start: its graphs and its files' headers need the
// formats of all inputs. The caller calls done once the input has given what was wanted.
func (p *Pipeline) warnIfSlowToStart(in *input) (done func()) {
	others := slices.Concat(p.job.Inputs[:in.index], p.job.Inputs[in.index+1:])
	if !in.settings.looksLikePipe() || !slices.ContainsFunc(others, Input.looksRealTime) {
		return func() {}
	}
	warned := make(chan struct{})
	timer := time.AfterFunc(schedule.SuspectStall, func() {
		defer close(warned)
		p.env.Warnf("nothing is recorded yet, because %s has not sent enough to describe its streams; "+
			"a lower %s needs less", in, p.env.Say(`"analyzeduration"`, "-analyzeduration before its -i"))
	})
	return func() {
		if !timer.Stop() {
			<-warned
		}
	}
}

// looksLikePipe guesses at the input's kind before it is opened, as the next two do.
func (in Input) looksLikePipe() bool {
	_, isDescriptor := endpoint.Descriptor(in.URL)
	info := endpoint.Locate(in.URL).Info
	_, maySeek := in.Reader.(io.Seeker)
	return in.Reader != nil && !maySeek || isDescriptor || info != nil && info.Mode()&fs.ModeNamedPipe != 0
}

func (in Input) looksRealTime() bool {
	if in.Source != nil {
		return in.Source.config.kind().IsRealTime()
	}
	format, found := av.FindInputFormat(in.Format)
	return in.Realtime || found && format.Captures() || in.looksLikeLiveVideo()
}

// looksLikeLiveVideo is for a camera, a screen or a broadcast.
func (in Input) looksLikeLiveVideo() bool {
	format, found := av.FindInputFormat(in.Format)
	place := endpoint.Locate(in.URL)
	return found && format.CapturesVideo() || place.IsRemote() && !endpoint.IsDownload(place.Protocol())
}

func (in *input) close(deadline time.Time) {
	for _, d := range in.decoders {
		d.Close()
	}
	for _, painter := range in.painters {
		painter.Close()
	}
	if !in.isSource() {
		in.demuxer.Close(deadline)
	}
}
