package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/subtitle"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// inputStream is one stream of one input.
type inputStream struct {
	input  *input
	stream *av.Stream
}

func (s inputStream) settings() InputStreamSettings { return s.input.perStream[s.stream] }

func (s inputStream) scheduled() schedule.Stream {
	return schedule.Stream{Input: s.input.Input, Stream: s.stream}
}

// prepare follows the settings that change a stream before anything uses it.
func (in *input) prepare(stream *av.Stream) (err error) {
	settings := in.perStream[stream]
	if settings.Decoder != "" && !settings.Disabled {
		if _, err := decode.Choose(settings.Decoder, stream); err != nil {
			return err
		}
	}
	if tag, _ := av.ParseTag(settings.Tag); tag != 0 {
		stream.SetTag(tag)
	}
	if o := settings.Orientation; o != nil && stream.Kind == av.VideoStream {
		stream.SetDisplayMatrix(av.TurnBy(o.Degrees, o.Mirrored))
	}
	if settings.TimeScale != 0 {
		stream.Stretch(settings.TimeScale)
	}
	if settings.KeyframesOnly {
		in.demuxer.Treatment(stream).KeyframesOnly = true
	}
	if settings.BitstreamFilters != "" {
		if in.demuxer.Treatment(stream).Filter, err = stream.Filter(settings.BitstreamFilters); err != nil {
			return stage.Invalid("%w", err)
		}
	}
	return nil
}

// namedCodec returns that of the decoder that is named for all streams of a kind, if any.
func (in Input) namedCodec(kind av.StreamKind) (id av.CodecID) {
	for _, s := range append([]InputStreamSettings{{Decoder: in.VideoDecoder}}, in.PerStream...) {
		if codec, found := decode.Find(s.Decoder); found && codec.Kind() == kind && len(s.Specifier) <= 1 {
			id = codec.ID()
		}
	}
	return id
}

// decoderOptions returns those that may be meant for the stream. Of two with one name, that with the longer specifier wins.
func (s inputStream) decoderOptions() (av.Options, error) {
	options := av.Options{}
	for _, key := range bySpecificity(s.input.DecoderOptions) {
		name, specifier, _ := strings.Cut(key, ":")
		matches, err := s.input.match(specifier)
		if err != nil {
			return nil, stage.Invalid("%w", err)
		}
		if slices.Contains(matches, s.stream) {
			options[name] = s.input.DecoderOptions[key]
		}
	}
	return options, nil
}

func bySpecificity(options av.Options) []string {
	return slices.SortedFunc(maps.Keys(options), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
}

// addDecoder has the frames of a stream sent to a queue.
func (p *Pipeline) addDecoder(s inputStream, queue *schedule.FrameQueue) error {
	if s.stream.Kind == av.SubtitleStream {
		return p.addPainter(s, queue)
	}
	in, settings := s.input, s.settings()
	options, err := s.decoderOptions()
	if err != nil {
		return in.Failure(err)
	}
	isUrgent := func(out Output) bool {
		return out.hasSettings(func(s StreamSettings) bool { return s.Video.LowLatency })
	}
	d, err := decode.New(decode.Config{
		Env: p.env, Input: in.Input.Input, Stream: s.stream, Rate: p.frameRate(s), MarksOrigin: s.hasTimecode(), Options: options,
		Requested: settings.Decoder, NoNVDEC: settings.NoNVDEC, VAAPI: settings.VAAPI, NoAutorotate: settings.NoAutorotate, Reoriented: settings.Orientation != nil,
		LowLatency: slices.ContainsFunc(p.job.Outputs, isUrgent), MaxErrorRate: p.job.MaxErrorRate,
	}, queue)
	if err != nil {
		return fmt.Errorf("cannot decode %s: %w", in, err)
	}
	in.decoders, in.takers = append(in.decoders, d), append(in.takers, d.Takes)
	return nil
}

func (p *Pipeline) addPainter(s inputStream, queue *schedule.FrameQueue) error {
	in, settings := s.input, s.settings()
	config, err := p.subtitleConfig(s)
	if err != nil {
		return err
	}
	rate := timeline.KnownRate(frame.Rational{})
	if films := p.films(in); len(films) > 0 {
		rate = p.frameRate(films[0])
	}
	painter, err := subtitle.NewPainter(config, queue, av.Size{Width: settings.CanvasWidth, Height: settings.CanvasHeight}, rate)
	if err != nil {
		return err
	}
	in.painters, in.takers = append(in.painters, painter), append(in.takers, painter.Takes)
	in.demuxer.Treatment(s.stream).Ticks = true
	return nil
}

// subtitleConfig places subtitles that state no size on the video of their file, or else on a PAL screen.
func (p *Pipeline) subtitleConfig(s inputStream) (config subtitle.Config, err error) {
	settings := s.settings()
	config = subtitle.Config{Env: p.env, Stream: s.scheduled(), Screen: av.Size{Width: settings.CanvasWidth, Height: settings.CanvasHeight}}
	if s.stream.Codec.IsBitmap() || s.stream.Codec.IsTeletext() {
		for _, film := range p.films(s.input) {
			config.Screen = cmp.Or(config.Screen, av.Size{Width: film.stream.Width, Height: film.stream.Height})
		}
		config.Screen = cmp.Or(config.Screen, av.Size{Width: 720, Height: 576})
	}
	if config.Codec, err = decode.Choose(settings.Decoder, s.stream); err == nil {
		config.Options, err = s.decoderOptions()
	}
	if err != nil {
		err = fmt.Errorf("cannot decode %s: %w", s.input, err)
	}
	return config, err
}

// films returns the moving pictures of an input.
func (p *Pipeline) films(in *input) []inputStream {
	return slices.DeleteFunc(p.streamsOfKind(av.VideoStream), func(s inputStream) bool { return s.input != in || s.stream.Cover })
}

// frameRate returns a stream's rate. A looped picture that was given none takes the moving input's.
func (p *Pipeline) frameRate(s inputStream) frame.Rational {
	if s.input.LoopsPicture && s.input.settings.Options["framerate"] == "" && s.input.settings.FrameRate.Num == 0 {
		streams := p.streamsOfKind(av.VideoStream)
		moves := func(other inputStream) bool {
			return !other.input.Pictures && other.input.Kind != endpoint.StillSource && !other.stream.Cover
		}
		if moving := slices.IndexFunc(streams, moves); moving >= 0 {
			s = streams[moving]
		}
	}
	return timeline.KnownRate(cmp.Or(s.input.settings.FrameRate, frame.Rational(s.stream.FrameRate)))
}

// extract writes an attachment. Its own name comes from the file, and so must lead nowhere but to the working folder.
func (p *Pipeline) extract(s inputStream) error {
	path := s.settings().ExtractTo
	if path == "" {
		name := s.stream.Metadata["filename"]
		if path = "./" + name; name == "" || name != filepath.Base(name) || strings.HasPrefix(name, ".") {
			return s.input.Failure(fmt.Errorf("its attachment %d has the name %q, which is no plain file's; give it one", s.stream.Index, name))
		}
	}
	file, err := p.files.create(path)
	if err == nil {
		_, err = file.Write(s.stream.Attachment())
		err = errors.Join(err, file.Close())
	}
	return endpoint.GateFailure(err)
}
