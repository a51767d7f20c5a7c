package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// DropPolicy says what Push does when the pipeline is behind and the Source's queue is full.
type DropPolicy int

const (
	// Wait makes Push block, so that nothing is lost.
	Wait DropPolicy = iota
	// DropOldest discards the frame that has waited longest, which keeps the delay short.
	DropOldest
	// DropNewest discards the frame that is being pushed.
	DropNewest
)

// SourceConfig describes a Source.
type SourceConfig struct {
	// Format is what the graphs are planned for. A frame takes from it the colour tags and the time
	// base that it lacks. One that still differs reaches the filters as it is, as in graph.Input.
	// With no TimeBase here either, timestamps count frames of video, or samples of audio.
	Format frame.Format
	// SoftwarePixel is as in graph.Input: the format that the frames would have had with no GPU.
	SoftwarePixel frame.PixelFormat
	// FrameRate is the usual rate of video. Frames may come at any spacing. The default is 25.
	FrameRate frame.Rational
	// WhenFull should drop for a screen or a camera, which cannot wait.
	WhenFull DropPolicy
	// Queue is how many frames may wait. The default is 2 for video and 64 for audio.
	Queue int
	// Still makes the Source a background: one picture, which lasts until a Push replaces it. Such a
	// Push never waits. The frames that need the picture wait for the first.
	Still bool
	// Optional lets the Job leave the Source unused, for the sake of outputs that are added later. Until then its frames
	// are discarded. A Job with such a Source may have no Output, and then runs until it is stopped.
	Optional bool

	// isDecoded is for a PacketSource.
	isDecoded bool
}

// Source is one stream, of video or audio, that the application pushes into a pipeline. It serves as
// one Input of one Job. Its methods may be called from any goroutine, also before Open.
//
// Timestamps are kept as they are, so count those of all Sources from the same zero. A Source that
// is silent for a while does not hold back the streams of other live inputs. But a graph that joins
// Sources takes from them in its own order, so push each that may Wait from a goroutine of its own.
//
// A mix of sound fills a gap in a Source's timestamps with silence. It also goes on without a Source that has stalled, if
// the job has a real-time input or another Source keeps to the clock. Sound for the time of that silence is then dropped.
type Source struct {
	config SourceConfig
	// fault is what is wrong with the config.
	fault error
	queue schedule.SourceQueue
	// packets is the PacketSource that it belongs to, or nil.
	packets *PacketSource
}

// NewSource returns a Source. If config is wrong, Open and Push say so.
func NewSource(config SourceConfig) *Source {
	s := &Source{}
	s.configure(config)
	return s
}

// configure comes before the first Push.
func (s *Source) configure(config SourceConfig) {
	s.fault = config.complete()
	s.config = config
	q, clock := &s.queue, config.newClock()
	q.Description, q.Limit = config.description(), config.Queue
	q.DropOldest, q.DropNewest = config.WhenFull == DropOldest, config.WhenFull == DropNewest
	q.Prepare = func(f *frame.Frame) *frame.Frame {
		f = config.label(f)
		clock.Stamp(f)
		return f
	}
	if s.fault != nil {
		q.Refuse(s.fault)
	}
}

// Push queues a frame, which is borrowed: the caller releases it, and no longer writes to it. A frame
// with no timestamp follows the one before. Push gives ErrClosed once the Source is closed or the
// pipeline takes no more, together with the pipeline's error if it failed.
func (s *Source) Push(ctx context.Context, f *frame.Frame) error {
	switch media := s.config.Format.Media; {
	case f == nil || f.AVFrame() == nil:
		return errors.New("the frame is nil or has been released")
	case f.Format().Media != media:
		return fmt.Errorf("the Source takes %v, not %v", media, f.Format().Media)
	}
	return s.queue.Push(ctx, f)
}

// PushBytes pushes one frame in the Source's Format, with no gaps between its rows or planes, to follow
// the one before. It makes no copy of a picture: see frame.Wrap, also for release, which may be nil.
func (s *Source) PushBytes(ctx context.Context, data []byte, release func()) error {
	f, err := frame.Wrap(s.config.Format, release, frame.Buffer{Data: data})
	if err != nil {
		return cmp.Or(s.fault, err)
	}
	defer f.Release()
	return s.Push(ctx, f)
}

// Close ends the stream after the frames that have been pushed. The stream ends with its last frame,
// so after an idle time, push the picture once more first. A Still keeps its picture.
func (s *Source) Close() { s.queue.Refuse(ErrClosed) }

// videoTick is the time base of pushed video that names none. The usual rates are whole numbers of it.
var videoTick = frame.Rational{Num: 1, Den: 360_000}

// isUsable reports whether a rate or a time base is unset, or one that libav can count in.
func isUsable(r frame.Rational) bool {
	return r == frame.Rational{} || min(r.Num, r.Den) > 0 && max(r.Num, r.Den) <= math.MaxInt32
}

// complete checks the config, fills in its defaults, and names its format as frames will.
func (c *SourceConfig) complete() error {
	switch {
	case !isUsable(c.FrameRate):
		return stage.Invalid("%v is not a frame rate", c.FrameRate)
	case !isUsable(c.Format.TimeBase):
		return stage.Invalid("%v is not a time base", c.Format.TimeBase)
	case c.WhenFull < Wait || c.WhenFull > DropNewest:
		return stage.Invalid("%d is not a DropPolicy", c.WhenFull)
	case c.Optional && c.Still:
		return stage.Invalid("a Still cannot be Optional, since no added output could take it")
	case c.Queue < 0:
		return stage.Invalid("a queue cannot hold %d frames", c.Queue)
	case c.Format.Media != frame.Video && c.Format.Media != frame.Audio:
		return stage.Invalid("%d is not a MediaType", c.Format.Media)
	case c.Format.Media == frame.Audio:
		return c.completeAudio()
	default:
		return c.completeVideo()
	}
}

func (c *SourceConfig) completeVideo() error {
	pixel, err := frame.ParsePixelFormat(string(c.Format.Pixel))
	if err != nil {
		return stage.Invalid("%w", err)
	}
	if min(c.Format.Width, c.Format.Height) < 1 {
		return stage.Invalid("%dx%d is not a size that a picture can have", c.Format.Width, c.Format.Height)
	}
	if !isUsable(c.Format.Aspect) {
		return stage.Invalid("%v is not an aspect", c.Format.Aspect)
	}
	if err := checkTags(c.Format); err != nil {
		return err
	}
	c.Format.Pixel, c.FrameRate, c.Queue = pixel, timeline.KnownRate(c.FrameRate), cmp.Or(c.Queue, 2)
	if c.Still {
		c.WhenFull, c.Queue = DropOldest, 1
	}
	return nil
}

// checkTags refuses a name that libav lacks, which a frame would drop in silence.
func checkTags(format frame.Format) error {
	sample := av.NewFrame()
	defer sample.Free()
	wanted := stage.ColorOf(format)
	if sample.SetColor(wanted); sample.Color() != wanted {
		return stage.Invalid("libav does not know all of the colour tags %+v; its names are such as bt709 and tv", wanted)
	}
	return nil
}

func (c *SourceConfig) completeAudio() error {
	if c.Still {
		return stage.Invalid("audio cannot be Still")
	}
	sample, err := frame.NewAudio(c.Format, 1)
	if sample.Release(); err != nil {
		return stage.Invalid("%q is not a format of audio, such as 48000 Hz stereo s16", c.Format)
	}
	c.Format, c.Queue = sample.Format(), cmp.Or(c.Queue, 64)
	return nil
}

// timeBase is that in which frames reach the graphs.
func (c *SourceConfig) timeBase() frame.Rational {
	if c.Format.Media == frame.Audio {
		return frame.Rational{Num: 1, Den: c.Format.SampleRate}
	}
	return cmp.Or(c.Format.TimeBase, videoTick)
}

func (c *SourceConfig) newClock() timeline.Clock {
	if c.Format.Media == frame.Audio {
		return &timeline.AudioClock{}
	}
	return &timeline.VideoClock{TimeBase: c.timeBase(), Rate: c.FrameRate}
}

// label returns a reference to a frame that has the Source's tags and time base where it had none.
func (c *SourceConfig) label(f *frame.Frame) *frame.Frame {
	format, declared := f.Format(), c.Format
	if format.TimeBase.Float() <= 0 {
		format.TimeBase = cmp.Or(declared.TimeBase, timeline.Period(c.FrameRate))
		if format.Media == frame.Audio {
			format.TimeBase = cmp.Or(declared.TimeBase, frame.Rational{Num: 1, Den: format.SampleRate})
		}
	}
	if format.Pixel.IsRGB() == declared.Pixel.IsRGB() {
		format.Matrix, format.Range = cmp.Or(format.Matrix, declared.Matrix), cmp.Or(format.Range, declared.Range)
		format.Siting = cmp.Or(format.Siting, declared.Siting)
	}
	format.Primaries, format.Transfer = cmp.Or(format.Primaries, declared.Primaries), cmp.Or(format.Transfer, declared.Transfer)
	format.Aspect = cmp.Or(format.Aspect, declared.Aspect)
	labeled := f.Ref()
	labeled.Retag(format)
	labeled.SetBands(frame.Bands{}) // they would tell of changes since a frame that may be dropped
	return labeled
}

func (c *SourceConfig) description() graph.Input {
	description := graph.Input{Format: c.Format, SoftwarePixel: c.SoftwarePixel, Still: c.Still}
	description.Format.TimeBase = c.timeBase()
	if c.Format.Media == frame.Video {
		description.FrameRate = c.FrameRate
	}
	return description
}

// stream describes the Source as far as the choice of streams looks.
func (c *SourceConfig) stream() *av.Stream {
	return &av.Stream{Kind: kindOf(c.Format.Media), FrameRate: av.Rational(c.FrameRate), Width: c.Format.Width, Height: c.Format.Height}
}

func (c *SourceConfig) kind() endpoint.Kind {
	switch {
	case c.Still:
		return endpoint.StillSource
	case c.WhenFull == Wait && !c.isDecoded:
		return endpoint.WaitingSource
	}
	return endpoint.DroppingSource
}
