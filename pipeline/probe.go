package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/demux"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Info is what Probe has found. It belongs to the caller.
type Info struct {
	// Format has libav's names for the container, such as "matroska,webm".
	Format string
	// Duration is that of the whole input. It is zero if that is unknown, as it is for a live stream.
	Duration time.Duration
	Streams  []StreamInfo
	Metadata map[string]string
	Chapters []Chapter
}

// StreamInfo describes one stream of an input.
type StreamInfo struct {
	// Index is the number that follows the colon in "0:1".
	Index int
	Kind  StreamKind
	// Codec is libav's name for the codec, such as "h264" or "opus".
	Codec string
	// Format is set for video and audio. Its size is that of the pictures as they are stored, before Orientation.
	Format frame.Format
	// FrameRate is the usual rate of video.
	FrameRate   frame.Rational
	Orientation frame.Orientation
	// Default marks the stream that a player would choose, and Cover a picture that goes with audio.
	Default, Cover bool
	Metadata       map[string]string
}

// StreamKind says what a stream carries.
type StreamKind string

// The kinds of stream. One that libav does not know is "unknown".
const (
	VideoStream      StreamKind = "video"
	AudioStream      StreamKind = "audio"
	SubtitleStream   StreamKind = "subtitle"
	DataStream       StreamKind = "data"
	AttachmentStream StreamKind = "attachment"
)

// Chapter is a named span of an input. Its times count from the input's beginning, as Input.Start does.
type Chapter struct {
	Start, End time.Duration
	// Metadata usually has a "title".
	Metadata map[string]string
}

// Probe reads as much of an input as it takes to describe it. It has the default Limits, and logs to slog.Default().
// What it reads of a pipe, or of a Reader that cannot seek, is gone.
func Probe(ctx context.Context, in Input) (Info, error) {
	if in.Source != nil {
		return Info{}, stage.Invalid("a Source cannot be probed; its SourceConfig describes it")
	}
	secrets := secretsOf(Job{Inputs: []Input{in}})
	env := stage.Env{
		Logger: slog.New(discreetHandler{slog.Default().Handler(), secrets}),
		Scope:  av.NewScope(slog.Default(), secrets, nil), Limits: graph.Limits{}.WithDefaults(),
	}
	defer env.Scope.Close()
	probed := &input{settings: in, demuxer: in.newDemuxer(env)}
	defer func() { probed.close(time.Now().Add(demux.CloseTimeout)) }()
	var info Info
	err := env.Scope.Claim(func() (err error) {
		if err = cmp.Or(in.validate(env.Limits), av.GateFiles()); err == nil {
			info, err = probed.probe(ctx)
		}
		return err
	})
	if err != nil {
		return Info{}, secret.Error(fmt.Errorf("cannot read %s: %w", probed, cmp.Or(fault.Cause(ctx), err)), secrets.HideURLs)
	}
	return info, nil
}

func (in *input) probe(ctx context.Context) (Info, error) {
	opened, err := in.demuxer.Open(ctx, gate.New())
	if err != nil {
		return Info{}, err
	}
	streams, err := in.settleStreams(opened.Streams)
	if err != nil {
		return Info{}, err
	}
	info := Info{Format: opened.Format.Name(), Duration: in.demuxer.WholeLength(), Metadata: opened.Metadata}
	for _, stream := range streams {
		described, err := in.probeStream(opened, stream)
		if err != nil {
			return Info{}, err
		}
		info.Streams = append(info.Streams, described)
	}
	sinceBeginning := func(at int64) time.Duration {
		return max(time.Duration(at)*time.Microsecond-in.demuxer.FirstTime(nil), 0)
	}
	for _, chapter := range opened.Chapters {
		info.Chapters = append(info.Chapters, Chapter{sinceBeginning(chapter.Start), sinceBeginning(chapter.End), chapter.Metadata})
	}
	// libav describes what it can of an input whose reading was cut short.
	return info, cmp.Or(fault.Cause(ctx), in.demuxer.ReaderErr())
}

func (in *input) probeStream(opened *endpoint.Input, stream *av.Stream) (StreamInfo, error) {
	info := StreamInfo{
		Index: stream.Index, Kind: StreamKind(stream.Kind.String()), Codec: stream.Codec.String(),
		Default: stream.Default, Cover: stream.Cover, Metadata: stream.Metadata,
	}
	if stream.Kind != av.VideoStream && stream.Kind != av.AudioStream {
		return info, nil
	}
	parameters, err := stream.Parameters()
	if err != nil {
		return info, err
	}
	if info.Format = newStream(stream.Index, parameters).Format; stream.Kind == av.AudioStream {
		return info, nil
	}
	// The container has the last word on the shape of a pixel, and on the size of a picture that is made of tiles.
	if info.Format.Width, info.Format.Height = stream.Width, stream.Height; stream.Aspect.Num != 0 {
		info.Format.Aspect = frame.Rational(stream.Aspect)
	}
	if stream.FrameRate.Num > 0 && !stream.Cover {
		info.FrameRate = cmp.Or(in.settings.FrameRate, frame.Rational(stream.FrameRate))
	}
	matrix, found := stream.DisplayMatrix()
	if !found && opened.Pictures {
		matrix, found = in.demuxer.PhotographMatrix(stream)
	}
	if found {
		info.Orientation.Degrees, info.Orientation.Mirrored = matrix.Turn()
	}
	return info, nil
}
