package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/encode"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/subtitle"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// track is one stream of an output, with the stages that serve it.
type track struct {
	*schedule.Track
	output *output
	// index is its place in the job.
	index int
	// pick is what it is made from. It has no graph if it is copied or converted, and no stream if it is from one of
	// the job's Graphs.
	pick     pick
	settings StreamSettings
	// options are those of the Output that may be meant for it, and keys has the key that each was given under.
	options, keys av.Options
	// encoder is nil unless frames are encoded, and converter unless subtitles are.
	encoder   *encode.Encoder
	converter *subtitle.Converter
	// hasUsersTimecode says that the Output's StreamMetadata has set or removed it.
	hasUsersTimecode bool
	// keepsFormat says that an earlier chunk has had its first picture.
	keepsFormat bool
}

func (t *track) encodesVideo() bool { return t.encoder != nil && t.Kind == av.VideoStream }

func (p *Pipeline) timing(out *output, video Video) timeline.Timing {
	if video.Timing == AutoTiming && out.writer.NeedsEveryFrame() {
		video.Timing = ConstantTiming
	}
	numbersFrames := out.writer.ShowsTicks() && video.TimeBase.Num == 0
	return timeline.Timing{
		Rate: video.FrameRate, MaxRate: video.MaxFrameRate, TimeBase: video.TimeBase, CountsFrames: out.writer.CountsFrames() || numbersFrames,
		Constant: video.Timing == ConstantTiming, Variable: video.Timing == VariableTiming, Renumbers: video.Timing == RenumberedTiming,
		KeepsStart: p.job.Timestamps != ZeroAtStart,
	}
}

// addConsumer gives a track that is not copied its encoder, or else hands its frames to the application.
func (p *Pipeline) addConsumer(t *track) (err error) {
	out, device, video := t.output, p.job.Device, t.settings.Video
	if out.Frames != nil {
		t.Consume = func(ctx context.Context) error { return p.encoding.Claim(func() error { return t.lendFrames(ctx) }) }
		if video.Memory != frame.Host && video.Memory != device.Memory() {
			return stage.Invalid("its frames are wanted in %s memory, and the device is %s", strings.ToUpper(video.Memory.String()), device.Name())
		}
		return nil
	}
	config := encode.Config{
		Env: p.env, Device: device, VAAPI: p.openVAAPI, Codec: t.settings.Codec, Options: t.options,
		URL: out.URL, Format: out.writer.Format, GlobalHeader: out.writer.GlobalHeader, Live: out.writer.Live,
		LowDelay:   slices.ContainsFunc(out.tracks, (*track).isUrgent) || out.writer.Live && out.URL != "", // a live input can fall silent at any time
		RealTime:   p.job.RealTime,
		LowLatency: video.LowLatency, BitRate: video.BitRate, KeyframeInterval: video.KeyframeInterval, Refresh: video.Refresh,
		Forced: t.forcedKeyframes(), Pass: p.pass(t), Pixel: video.Pixel, FieldOrder: video.FieldOrder, AnySize: video.AnySize,
		SourceProfile: t.pick.graph.sourceProfile(), SourceHDR: t.pick.graph.sourceHDR(),
		SampleRate: t.settings.Audio.SampleRate, Sample: t.settings.Audio.Sample,
	}
	config.Scope = p.encoding
	config.Timecode, _ = timecodeIn(out.Metadata)
	t.encoder, err = encode.New(config, t.Track)
	if t.Consume = t.encoder.Run; err == nil && out.Packets == nil {
		t.Discard = t.encoder.Discarder()
	}
	return err
}

func (t *track) isUrgent() bool { return t.settings.Video.LowLatency }

func (t *track) forcedKeyframes() encode.ForcedKeyframes {
	asked := t.settings.Video.ForcedKeyframes
	if asked == nil {
		return encode.ForcedKeyframes{}
	}
	forced := encode.ForcedKeyframes{At: slices.Clone(asked.At), Expression: asked.Expression, AtSource: asked.AtSource, AtScenes: asked.AtScenes}
	for _, chapter := range t.output.chapters {
		for _, distance := range asked.AtChapters {
			forced.At = append(forced.At, time.Duration(chapter.Start)*time.Microsecond+distance)
		}
	}
	return forced
}

func (p *Pipeline) pass(t *track) encode.Pass {
	video := t.settings.Video
	return encode.Pass{
		Number: video.Pass, Path: fmt.Sprintf("%s-%d.log", cmp.Or(video.PassLog, "ffmpeg2pass"), t.index),
		Create: func(path string) (io.WriteCloser, error) { return p.files.encoders.Create(path, gate.Replacing) },
	}
}

func (t *track) lendFrames(ctx context.Context) error {
	lend := func(f *frame.Frame) error {
		defer f.Release()
		call := func() error { return fault.Foreign(t.output.Frames(ctx, f)) }
		if t.output.Concurrent {
			defer t.NoteConsumed()
			return call()
		}
		return t.output.writer.Locked(call)
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case f, open := <-t.Frames(ctx):
			if !open {
				return nil
			}
			if err := lend(f); err != nil {
				return err
			}
		}
	}
}

// needs returns what the graph must give: what the encoder takes, narrowed to what the user has asked for.
func (t *track) needs() (needs graph.Output, err error) {
	video := t.settings.Video
	if t.encoder != nil {
		needs, err = t.encoder.Needs()
	}
	if t.Kind == av.AudioStream {
		if options := optionsFor(t.options, av.IsResamplerOption); len(options) > 0 {
			needs.Filters = []graph.Filter{graph.Use("aresample", options...)}
		}
		return t.settings.Audio.narrow(needs), err
	}
	if t.encoder == nil {
		if needs.Memory, needs.AnySize = video.Memory, video.AnySize; video.Pixel != "" {
			needs.Pixels, needs.DefaultRange = []frame.PixelFormat{video.Pixel}, frame.RangeLimited
		}
	}
	if !t.output.writer.Live && !t.keepsFormat { // or the stream may have to be described before its first picture
		needs.Keeps = t.Keeps
	}
	if video.Width != 0 {
		size := []graph.Option{graph.Set("w", video.Width), graph.Set("h", video.Height)}
		needs.Filters = []graph.Filter{graph.Use("scale", append(size, t.output.scaleOptions()...)...)}
	}
	if video.Aspect.Num != 0 {
		const largestTerm = 1 << 16 // the filter's own would round the shape of a pixel
		needs.Filters = append(needs.Filters, graph.Use("setdar", graph.Set("dar", video.Aspect.String()), graph.Set("max", largestTerm)))
	}
	return needs, err
}

// narrow replaces each list of choices with what the user has asked for, if anything.
func (a Audio) narrow(needs graph.Output) graph.Output {
	if a.SampleRate > 0 {
		needs.SampleRates = []int{a.SampleRate}
	}
	if a.Channels > 0 || a.Layout != "" {
		needs.Channels = []frame.ChannelLayout{cmp.Or(a.Layout, frame.ChannelLayout(av.DefaultChannels(a.Channels)))}
	}
	if a.Sample != "" {
		needs.Samples = []frame.SampleFormat{a.Sample}
	}
	return needs
}

// copyLabels are the options of an encoder that a copy can follow, in its container.
var copyLabels = []string{"color_primaries", "color_trc", "colorspace", "color_range", "chroma_sample_location", "field_order"}

// describeCopy is given the rate that replaces the source's, or zero.
func (t *track) describeCopy(rate frame.Rational) error {
	source, writer := t.pick.stream, t.output.writer
	timeBase := source.TimeBase
	if t.Kind == av.VideoStream && writer.CountsFrames() {
		timeBase = av.Rational(timeline.Period(timeline.KnownRate(cmp.Or(rate, frame.Rational(source.FrameRate)))))
	}
	if err := t.Stream.Copied(source, writer.Format, timeBase); err != nil || t.Kind != av.VideoStream {
		return err
	}
	if rate.Num != 0 {
		t.Stream.SetFrameRate(av.Rational(rate))
	}
	labels := maps.Clone(t.options)
	maps.DeleteFunc(labels, func(name, _ string) bool { return !slices.Contains(copyLabels, name) })
	if err := t.Stream.Relabel(labels); err != nil {
		return stage.Invalid("%w", err)
	}
	return nil
}

// amend has the last word on the description of the track's stream.
func (t *track) amend() error {
	s, stream := t.settings, t.Stream
	if tag, _ := av.ParseTag(s.Tag); tag != 0 {
		stream.SetTag(tag)
	}
	if s.ID != 0 {
		stream.SetID(s.ID)
	}
	if s.TimeBase.Num != 0 {
		stream.SetTimeBase(av.Rational(s.TimeBase))
	}
	if s.Video.Aspect.Num != 0 && t.encoder == nil {
		stream.SetDisplayAspect(av.Rational(s.Video.Aspect))
	}
	if s.Orientation != nil && t.Kind == av.VideoStream && t.encoder == nil {
		return stream.SetDisplayMatrix(av.TurnBy(s.Orientation.Degrees, s.Orientation.Mirrored))
	}
	return nil
}

func (t *track) close() {
	if t.encoder != nil {
		t.encoder.Close()
	}
	if t.converter != nil {
		t.converter.Close()
	}
}
