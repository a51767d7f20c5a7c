package pipeline

import (
	"cmp"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Forever as Input.Repeat never stops.
const Forever = -1

// ErrNeedsSeeking is matched, with errors.Is, by the ErrInvalidJob of a Reader, a Writer or a pipe that would have to
// seek and cannot, as for a plain MP4. A file would do in its place.
var ErrNeedsSeeking = endpoint.ErrNeedsSeeking

// Input is something to read.
type Input struct {
	// Source gives frames that the application pushes. With it, no other field may be set.
	Source *Source `json:"-"`

	// URL is a path, a URL, "-" for standard input, or whatever the Format reads.
	URL string
	// Reader is read in place of a URL, from where it stands, and is not closed. One that can seek is like a file, and
	// is put back where it stood. Any other is like a pipe, and so makes the job live. A playlist in it opens nothing
	// unless the option "protocol_whitelist" allows that.
	//
	// It is called one call at a time, on goroutines of the pipeline, until that is closed. A Read that blocks does
	// not keep the job from ending. Its error or its panic fails the job.
	Reader io.Reader `json:"-"`
	// Format is a demuxer or a capture device, such as "rawvideo" or "lavfi". If it is empty, the
	// contents decide.
	Format  string
	Options Options

	// Start skips to an exact time, and Duration, unless it is zero, stops that long after.
	Start, Duration time.Duration
	StartFrom       Origin
	// NoAccurateSeek also keeps the frames between Start and the keyframe before it.
	NoAccurateSeek bool
	// Offset delays the input, or brings it forward if it is negative.
	Offset time.Duration
	// SyncTo is the index of an input whose timestamps are of the same clock. This one keeps its distance from that.
	SyncTo *int
	// MaxJump is the longest gap that is kept in a format whose clock may start again. The default is 10 s.
	MaxJump time.Duration
	// FrameRate replaces the timestamps of the video.
	FrameRate frame.Rational
	// Loop shows a picture, or a sequence of pictures, over and over.
	Loop bool
	// Repeat plays the input this many more times, or Forever. A capture device or a broadcast ignores it,
	// and a pipe ignores Forever.
	Repeat int
	// Realtime reads no faster than the input would play. A capture device ignores it, and so does a
	// repeated picture beside live video.
	Realtime bool
	// ReadRate, unless it is zero, reads at most so many times as fast as the input would play. Unlike Realtime,
	// it does not make the job live. With either, the first ReadBurst of the input is read at once.
	ReadRate  float64
	ReadBurst time.Duration
	// Timeout fails the job, with os.ErrDeadlineExceeded, when nothing has come from the network for so
	// long. The default is 20 s, or the option "rw_timeout". A negative one waits for ever, as a pipe and
	// a device do, and a listener until its peer connects. A Reader has no default.
	Timeout time.Duration

	// VideoDecoder names a decoder or a codec, in place of the one that the input declares.
	VideoDecoder string
	// NoNVDEC decodes in software even where the Device has a GPU.
	NoNVDEC bool
	// VAAPI decodes on the GPU of DeviceConfig.RenderNode, and in software where that cannot.
	VAAPI bool
	// NoAutorotate leaves pictures as they are stored, where they would be turned upright.
	NoAutorotate bool
	// Channels describes raw audio or a capture. Other formats know better, and ignore it.
	Channels int
	// PerStream overrules these settings for some streams. Where several select a stream, the later wins.
	PerStream []InputStreamSettings
}

// Origin is what an Input's Start counts from.
type Origin int

const (
	// FromBeginning counts from the input's first timestamp.
	FromBeginning Origin = iota
	// FromEnd counts back from its end.
	FromEnd
	// FromZero takes Start for a timestamp, as the input stores them.
	FromZero
)

// InputStreamSettings are for some streams of an Input. A field that is zero changes nothing.
type InputStreamSettings struct {
	// Specifier selects the streams, as "a" or "v:1" does. An empty one selects all.
	Specifier string
	// Disabled hides the streams from the job.
	Disabled bool
	// KeyframesOnly discards all other packets.
	KeyframesOnly bool
	// Decoder names a decoder or a codec, and Tag replaces the container's name for the codec.
	Decoder, Tag                 string
	NoNVDEC, VAAPI, NoAutorotate bool
	// Orientation replaces what the input says of how to show its pictures.
	Orientation *frame.Orientation
	// TimeScale multiplies the timestamps.
	TimeScale float64
	// BitstreamFilters rewrite the packets, as in StreamSettings.
	BitstreamFilters string
	// Filters run before any graph that takes the stream. Those of several settings add up.
	Filters []graph.Filter

	// CanvasWidth and CanvasHeight are the size of the pictures that a graph gets of bitmap subtitles.
	CanvasWidth, CanvasHeight int
	// FixDuration ends each subtitle that is converted when the next one starts.
	FixDuration bool
	// Extract saves an attachment, at ExtractTo or else under its own name in the working folder.
	Extract   bool
	ExtractTo string
}

func (s InputStreamSettings) validate() error {
	switch {
	case !(s.TimeScale >= 0):
		return stage.Invalid("timestamps cannot be multiplied by %g", s.TimeScale)
	case s.CanvasWidth < 0 || s.CanvasHeight < 0 || (s.CanvasWidth == 0) != (s.CanvasHeight == 0):
		return stage.Invalid("%dx%d is not a size", s.CanvasWidth, s.CanvasHeight)
	}
	return checkPacketSettings(s.Tag, s.BitstreamFilters)
}

func (in Input) validate(limits graph.Limits) error {
	switch {
	case in.Source != nil && !reflect.DeepEqual(in, Input{Source: in.Source}):
		return stage.Invalid("an Input with a Source takes no other setting")
	case in.Source != nil:
		return cmp.Or(in.Source.fault, limits.CheckSize(in.Source.config.Format.Width, in.Source.config.Format.Height))
	case in.URL == "" && in.Format == "" && in.Reader == nil:
		return stage.Invalid("it has neither a URL nor a Source nor a Reader")
	case in.URL != "" && in.Reader != nil:
		return stage.Invalid("a Reader takes the place of a URL; Format can say what it holds")
	case strings.ContainsRune(in.URL, 0):
		return stage.Invalid("its name holds a zero byte")
	case in.Start < 0 || in.Duration < 0:
		return stage.Invalid("its start and its duration cannot be negative")
	case in.StartFrom < FromBeginning || in.StartFrom > FromZero:
		return stage.Invalid("%d is not an Origin", in.StartFrom)
	case !(in.ReadRate >= 0) || in.ReadBurst < 0 || in.MaxJump < 0 || in.Channels < 0:
		return stage.Invalid("its ReadRate, ReadBurst, MaxJump and Channels cannot be negative")
	case !isUsable(in.FrameRate):
		return stage.Invalid("%v is not a frame rate", in.FrameRate)
	case in.Repeat < Forever:
		return stage.Invalid("it cannot be repeated %d times", in.Repeat)
	}
	return firstError(in.PerStream, InputStreamSettings.validate)
}
