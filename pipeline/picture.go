package pipeline

import (
	"context"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"math"
	"time"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// ErrPastEnd is matched, with errors.Is, by what PictureAt returns for a time at which the video has ended.
var ErrPastEnd = errors.New("the time is past the end of the video")

// PictureAt returns the picture that a player shows at a time, counted from the input's Start. It is upright, has square
// pixels, and is tone-mapped if the video is HDR. It is an *image.NRGBA that belongs to the caller.
//
// It decodes the first video stream on the CPU, with the default Limits, and logs to slog.Default() at the level Debug.
func PictureAt(ctx context.Context, in Input, at time.Duration) (image.Image, error) {
	in, err := in.startingAt(at)
	if err != nil {
		return nil, err
	}
	var finder pictureFinder
	defer func() { finder.latest.Release() }()
	p, err := Open(ctx, Job{
		Inputs: []Input{in}, DeviceConfig: hwctx.Config{Kind: hwctx.CPU},
		Logger:  slog.New(debugHandler{slog.Default().Handler()}), // a seek may land among pictures that cannot be decoded
		Outputs: []Output{{Streams: []string{"0:v:0"}, Frames: finder.see, NoChapters: true}},
	})
	if errors.Is(err, errNoStream) {
		return nil, stage.Invalid("there is no picture in the input, because it has no video")
	}
	if err != nil {
		return nil, err
	}
	defer p.Close()
	opened, stream := p.inputs[0], p.tracks[0].pick.stream
	// The start was rounded to a tick of the stream, which in some formats is a whole frame.
	start := opened.startTime()
	finder.due = start - timeline.ToTime(timeline.ToTicks(start, stream.TimeBase), stream.TimeBase) + roundingOfTimestamps
	switch err := p.Run(ctx); {
	case errors.Is(err, errPictureFound):
	case err != nil:
		return nil, err
	case !finder.isLatestShown():
		return nil, p.discreet(fmt.Errorf("%s has no picture at %v: %w", opened, at, ErrPastEnd))
	}
	return toImage(ctx, p.job.Device, finder.latest)
}

// startingAt returns an input that gives the frames from the keyframe before a time, which becomes zero.
func (in Input) startingAt(at time.Duration) (Input, error) {
	switch {
	case in.Source != nil:
		return in, stage.Invalid("a Source has no pictures to look for")
	case at < 0:
		return in, stage.Invalid("there is no picture at %v, since a time cannot be negative", at)
	case in.Duration > 0 && at >= in.Duration, in.StartFrom == FromEnd && at >= in.Start, at > timeline.Never/2:
		return in, fmt.Errorf("there is no picture at %v: %w", at, ErrPastEnd)
	case in.StartFrom == FromEnd:
		in.Start -= at
	default:
		in.Start += at
	}
	in.NoAccurateSeek, in.Duration, in.Offset, in.Realtime, in.ReadRate = true, 0, 0, false, 0
	return in, nil
}

// roundingOfTimestamps lets 2/30 s find the frame that Matroska has stored at 67 ms.
const roundingOfTimestamps = time.Millisecond / 2

var errPictureFound = errors.New("the picture has been found")

// pictureFinder keeps the last frame that starts by a time. None is converted until it is known to be the one.
type pictureFinder struct {
	due    time.Duration
	latest *frame.Frame
}

func (p *pictureFinder) see(_ context.Context, f *frame.Frame) error {
	at, _ := f.Time()
	if at <= p.due || p.latest == nil { // a video that starts late shows its first picture until then
		p.latest.Release()
		p.latest = f.Ref()
	}
	if at >= p.due-roundingOfTimestamps {
		return errPictureFound
	}
	return nil
}

// isLatestShown is for a video that has ended.
func (p *pictureFinder) isLatestShown() bool {
	if p.latest == nil {
		return false
	}
	at, _ := p.latest.Time()
	return at+timeline.ToTime(p.latest.Duration(), p.latest.Format().TimeBase) > p.due
}

func toImage(ctx context.Context, device *hwctx.Device, picture *frame.Frame) (image.Image, error) {
	format, text := picture.Format(), "null"
	if aspect := format.Aspect; aspect.Num > 0 && aspect.Num != aspect.Den {
		text = fmt.Sprintf("scale=%.0f:%d", max(math.Round(float64(format.Width)*aspect.Float()), 1), format.Height)
	}
	description, err := graph.Parse(text, filters.All())
	if err != nil {
		return nil, err
	}
	g, err := graph.New(description, graph.Config{
		Device: device, Logger: slog.New(slog.DiscardHandler),
		Inputs: []graph.Input{{Format: format}}, Outputs: []graph.Output{{Pixels: []frame.PixelFormat{frame.RGBA}}},
	})
	if err != nil {
		return nil, err
	}
	defer g.Close()
	if err := g.Send(0, picture); err != nil {
		return nil, err
	}
	g.CloseInput(0)
	converted, err := g.Receive(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer converted.Release()
	result, err := converted.Image()
	if err != nil {
		return nil, err
	}
	return result, nil
}
