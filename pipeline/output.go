package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
)

// output is an Output that has been checked and given its streams.
type output struct {
	Output
	writer    *mux.Writer
	scheduled *schedule.Output
	tracks    []*track
	chapters  []av.Chapter
	// taken marks the keys of Options that a codec takes.
	taken map[string]bool
	// unopened has what must wait until the tracks have their options.
	unopened []func() error
}

// confineOutputs leaves files and pipes to the application, which alone can name them.
func (p *Pipeline) confineOutputs() error {
	for _, out := range p.job.Outputs {
		for _, url := range mux.URLs(out.Format, out.URL) {
			if place := endpoint.Locate(url); p.job.Confinement != nil && place.IsRemote() {
				if err := endpoint.CheckListed(p.job.Confinement, "protocol", place.Protocol()); err != nil {
					return endpoint.WriteFailure(url, err)
				}
			}
		}
	}
	return nil
}

func (p *Pipeline) openOutputs() error {
	for _, settings := range p.job.Outputs {
		settings = settings.withoutMuxersShortest()
		writer, err := p.openWriter(&settings)
		if err != nil {
			return endpoint.Named(mux.Name(settings.Format, settings.URL), err)
		}
		out := &output{Output: settings, writer: writer, taken: map[string]bool{}, scheduled: &schedule.Output{
			Name: writer.Name, Muxer: writer, OnePicture: writer.OnePicture, Recording: writer.Recording,
			Start: settings.Start, Duration: settings.Duration, Shortest: settings.Shortest,
			Concurrent: settings.Concurrent && settings.Frames != nil,
		}}
		p.scheduler.AddOutput(out.scheduled)
		p.outputs = append(p.outputs, out)
	}
	return nil
}

var muxersShortest = regexp.MustCompile(`(^|\+)shortest\b`)

// withoutMuxersShortest puts Shortest in place of that flag, which goes by decoding times and so cuts too much.
func (out Output) withoutMuxersShortest() Output {
	if flags := out.Options["fflags"]; muxersShortest.MatchString(flags) {
		out.Options, out.Shortest = maps.Clone(out.Options), true
		if out.Options["fflags"] = muxersShortest.ReplaceAllString(flags, ""); out.Options["fflags"] == "" {
			delete(out.Options, "fflags")
		}
	}
	return out
}

// openWriter completes the Output: the name of a Writer stands for its URL from then on.
func (p *Pipeline) openWriter(out *Output) (*mux.Writer, error) {
	err := out.validate()
	if out.Writer != nil {
		out.URL = fmt.Sprintf("the Writer of output %d", len(p.outputs))
	}
	if err != nil {
		return nil, err
	}
	sound := out.usualSettings(av.AudioStream).Codec
	config := mux.Config{
		URL: out.URL, Format: out.Format, Options: av.Options(out.Options), Overwrite: out.Overwrite, MaxBytes: out.MaxBytes,
		Writer: out.Writer, Create: out.Create, Remove: out.Remove,
		Snapshot: out.usualSettings(av.VideoStream).Frames == 1, SoundCodecs: []string{sound},
	}
	copiesVideo := out.hasSettings(func(s StreamSettings) bool { return s.Video.Codec == Copy || s.Codec == Copy && !s.isOnlyForOthers() })
	countsFrames := out.hasSettings(func(s StreamSettings) bool { return s.Frames+s.Video.Frames > 0 })
	isCut := func(in Input) bool { return in.Duration > 0 }
	config.CutsCopy = out.MaxBytes > 0 || copiesVideo && (out.Duration > 0 || countsFrames || out.Shortest || slices.ContainsFunc(p.job.Inputs, isCut))
	if sound == Copy {
		config.SoundCodecs = nil
		for _, s := range p.streamsOfKind(av.AudioStream) {
			config.SoundCodecs = append(config.SoundCodecs, s.stream.Codec.String())
		}
	}
	if lend := out.Frames; lend != nil {
		out.Frames = func(ctx context.Context, f *frame.Frame) error {
			return asApplication(func() error { return lend(ctx, f) })
		}
	}
	if out.Packets != nil {
		config.Tap = packetTap(p.life, out.Packets)
	}
	return p.muxers.Open(config)
}

func (out *output) String() string { return out.writer.Name }

func (out *output) failure(err error) error { return endpoint.Named(out.writer.Name, err) }

// checkFilled is for an output that has ended.
func (p *Pipeline) checkFilled(out *output) error {
	empty := slices.IndexFunc(out.tracks, func(t *track) bool { return t.Count() == 0 && t.Kind != av.AttachmentStream })
	switch {
	case p.job.FailOnEmptyStream && empty >= 0:
		return fmt.Errorf("nothing reached its stream %d (%v)", empty, out.tracks[empty].Kind)
	case p.job.FailOnEmptyOutput && !slices.ContainsFunc(out.tracks, func(t *track) bool { return t.Count() > 0 }):
		return errors.New("nothing reached it")
	}
	return nil
}
