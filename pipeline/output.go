package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/pipeline/internal/encode"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// output is an Output that has been checked and given its streams.
type output struct {
	Output
	writer    *mux.Writer
	scheduled *schedule.Output
	tracks    []*track
	// taken marks the keys of Options that a codec takes.
	taken map[string]bool
}

// track is one stream of an output, with the stages that serve it.
type track struct {
	*schedule.Track
	output *output
	// pick is what it is made from. It has no graph if it is copied, and no stream if it is from one of the job's Graphs.
	pick pick
	// options are those of the Output that may be meant for it, and keys has the key that each was given under.
	options, keys av.Options
	// encoder is nil if it is copied, or the application takes its frames.
	encoder *encode.Encoder
	// hasUsersTimecode says that the Output's StreamMetadata has set or removed it.
	hasUsersTimecode bool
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
		writer, err := p.openWriter(settings)
		if err != nil {
			return endpoint.Named(mux.Name(settings.Format, settings.URL), err)
		}
		video := settings.Video
		if video.Timing == AutoTiming && writer.NeedsEveryFrame() {
			video.Timing = ConstantTiming
		}
		out := &output{Output: settings, writer: writer, taken: map[string]bool{}, scheduled: &schedule.Output{
			Name: writer.Name, Muxer: writer, OnePicture: writer.OnePicture, Recording: writer.Recording,
			Start: settings.Start, Duration: settings.Duration, Frames: video.Frames, Shortest: settings.Shortest,
			Timing: timeline.Timing{
				Rate: video.FrameRate, Constant: video.Timing == ConstantTiming, Variable: video.Timing == VariableTiming,
				CountsFrames: writer.CountsFrames(),
			},
		}}
		p.scheduler.AddOutput(out.scheduled)
		p.outputs = append(p.outputs, out)
	}
	return nil
}

func (p *Pipeline) openWriter(out Output) (*mux.Writer, error) {
	if err := out.validate(); err != nil {
		return nil, err
	}
	config := mux.Config{
		URL: out.URL, Format: out.Format, Options: av.Options(out.Options), Overwrite: out.Overwrite,
		Snapshot: out.Video.Frames == 1, SoundCodecs: []string{out.Audio.Codec},
	}
	isCut := func(in Input) bool { return in.Duration > 0 }
	config.CutsCopy = out.Video.Codec == Copy && (out.Duration > 0 || out.Video.Frames > 0 || out.Shortest || slices.ContainsFunc(p.job.Inputs, isCut))
	if out.Audio.Codec == Copy {
		config.SoundCodecs = nil
		for _, s := range p.streamsOfKind(av.AudioStream) {
			config.SoundCodecs = append(config.SoundCodecs, s.stream.Codec.String())
		}
	}
	if out.Packets != nil {
		config.Tap = packetTap(p.life, out.Packets)
	}
	return p.muxers.Open(config)
}

func (out *output) String() string { return out.writer.Name }

func (out *output) failure(err error) error { return endpoint.Named(out.writer.Name, err) }

// offerOptions gives each track the options that may be meant for it. Of two with one name, that
// with the longer specifier wins.
func (p *Pipeline) offerOptions(out *output) error {
	keys := av.Options(out.Options).Names()
	slices.SortStableFunc(keys, func(a, b string) int { return len(a) - len(b) })
	for _, key := range keys {
		name, specifier, _ := strings.Cut(key, ":")
		if key == "b" {
			specifier = "v" // as in FFmpeg
		}
		indices, err := out.writer.Match(specifier)
		if err != nil {
			return fmt.Errorf("%s: %w", p.env.Option(key), err)
		}
		// A script may set the bit rate of audio that one of its files happens not to have.
		out.taken[key] = out.taken[key] || name == "threads" || specifier != "" && len(indices) == 0
		for _, index := range indices {
			out.tracks[index].options[name], out.tracks[index].keys[name] = out.Options[key], key
		}
	}
	return p.setTags(out)
}

// setTags follows the option "tag", which belongs to FFmpeg's command and not to libav.
func (p *Pipeline) setTags(out *output) error {
	for key, tag := range out.Options {
		if name, _, _ := strings.Cut(key, ":"); name == "tag" && len(tag) != 4 {
			return stage.Invalid("%s takes four characters, such as hvc1", p.env.Option(key))
		} else if name == "tag" {
			out.taken[key] = true
		}
	}
	for _, t := range out.tracks {
		if tag, given := t.options["tag"]; given {
			out.writer.SetTag(t.Stream, av.TagOf(tag))
		}
	}
	return nil
}

func (p *Pipeline) checkOptionsTaken(out *output) error {
	var takers []string
	if !out.givesOnlyToApplication() {
		takers = append(takers, "the format "+out.writer.Format.Name())
	}
	for _, t := range out.tracks {
		if t.encoder == nil {
			continue
		}
		takers = append(takers, t.encoder.Name())
		for name, key := range t.keys {
			out.taken[key] = out.taken[key] || t.encoder.Takes(name)
		}
	}
	for _, key := range av.Options(out.Options).Names() {
		switch {
		case out.taken[key] || out.writer.Takes(key):
		case len(takers) == 0:
			return stage.Invalid("nothing takes %s: there is neither a file nor an encoder", p.env.Option(key))
		default:
			return stage.Invalid("nothing takes %s: not %s", p.env.Option(key), strings.Join(takers, ", nor "))
		}
	}
	return nil
}

// addConsumer gives a track that is not copied its encoder, or else hands its frames to the application.
func (p *Pipeline) addConsumer(t *track) (err error) {
	out, device := t.output, p.job.Device
	t.Consume = func(ctx context.Context) error { return p.encoding.Claim(func() error { return t.lendFrames(ctx) }) }
	if out.Frames == nil {
		config := encode.Config{
			Env: p.env, Device: device, Codec: out.Video.Codec, Options: t.options,
			URL: out.URL, Format: out.writer.Format, GlobalHeader: out.writer.GlobalHeader, Live: out.writer.Live,
			LowDelay:   out.Video.LowLatency || out.writer.Live && out.URL != "", // a live input can fall silent at any time
			LowLatency: out.Video.LowLatency, BitRate: out.Video.BitRate, KeyframeInterval: out.Video.KeyframeInterval,
			Refresh: out.Video.Refresh, Pixel: out.Video.Pixel, SourceProfile: t.pick.graph.sourceProfile(),
			SourceHDR:  t.pick.graph.sourceHDR(),
			SampleRate: out.Audio.SampleRate, Sample: out.Audio.Sample,
		}
		if config.Scope = p.encoding; t.Kind == av.AudioStream {
			config.Codec = out.Audio.Codec
		}
		t.encoder, err = encode.New(config, t.Track)
		if t.Consume = t.encoder.Run; err == nil && out.Packets == nil {
			t.Discard = t.encoder.Discarder()
		}
	} else if t.Kind == av.VideoStream && out.Video.Memory != frame.Host && out.Video.Memory != device.Memory() {
		err = stage.Invalid("its frames are wanted in CUDA memory, and the device is %s", device.Name())
	}
	return err
}

func (t *track) lendFrames(ctx context.Context) error {
	lend := func(f *frame.Frame) error {
		defer f.Release()
		return t.output.writer.Locked(func() error { return fault.Foreign(t.output.Frames(ctx, f)) })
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
	video := t.output.Video
	if t.encoder != nil {
		needs, err = t.encoder.Needs()
	}
	if t.Kind == av.AudioStream {
		return t.output.Audio.narrow(needs), err
	}
	if t.encoder == nil {
		if needs.Memory = video.Memory; video.Pixel != "" {
			needs.Pixels, needs.DefaultRange = []frame.PixelFormat{video.Pixel}, frame.RangeLimited
		}
	}
	if !t.output.writer.Live { // or the stream may have to be described before its first picture
		needs.Keeps = t.Keeps
	}
	if video.Width != 0 {
		needs.Filters = []graph.Filter{graph.Use("scale", graph.Set("w", video.Width), graph.Set("h", video.Height))}
	}
	return needs, err
}

// narrow replaces each list of choices with what the user has asked for, if anything.
func (a Audio) narrow(needs graph.Output) graph.Output {
	if a.SampleRate > 0 {
		needs.SampleRates = []int{a.SampleRate}
	}
	if a.Channels > 0 {
		needs.Channels = []frame.ChannelLayout{frame.ChannelLayout(av.DefaultChannels(a.Channels))}
	}
	if a.Sample != "" {
		needs.Samples = []frame.SampleFormat{a.Sample}
	}
	return needs
}

func (t *track) encodesVideo() bool { return t.encoder != nil && t.Kind == av.VideoStream }
