package pipeline

import (
	"cmp"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Copy as a Codec passes packets on without decoding them.
const Copy = "copy"

// OnRequest as Video.KeyframeInterval leaves all keyframes but the first to Pipeline.ForceKeyframe.
const OnRequest time.Duration = -1

// GraphTimeBase as Video.TimeBase is that of the frames that the filters give.
var GraphTimeBase = timeline.GraphTimeBase

// StreamSettings are for some streams of an Output. A field that is zero changes nothing.
type StreamSettings struct {
	// Specifier selects the streams by their places in the output, as "v:1", "s" or "2" does. An empty one selects all.
	Specifier string
	// Codec, Filter and Frames are as in Video, but for a stream of any kind.
	Codec, Filter string
	Frames        int64
	Video         Video
	Audio         Audio

	// Tag is the container's name for the codec: four characters such as "hvc1", or their number.
	Tag string
	// Disposition has flags such as "default+forced", or "0" for none. With signs, it changes those of the source.
	Disposition string
	// BitstreamFilters rewrite the packets, as "h264_metadata=level=4.1,dump_extra" does.
	BitstreamFilters string
	// ID is the container's number for the stream, such as a PID, and TimeBase is proposed to the container.
	ID       int
	TimeBase frame.Rational
	// Orientation tells players how to show the pictures of a copy.
	Orientation *frame.Orientation
	// A copy starts at the keyframe before its input's Start. With CopyLeading it also keeps the packets before its
	// first keyframe, and with SkipEarly it waits for the Start.
	CopyLeading, SkipEarly bool
}

// Video holds the settings for the video streams of an Output.
type Video struct {
	Disabled bool
	// Codec is an encoder, a codec or Copy. With "h264", "hevc" and "av1", also as the Format's
	// default, NVENC encodes if it can and software otherwise.
	Codec string
	// Filter is a graph with one input and one output.
	Filter string
	// Width and Height scale the result of Filter.
	Width, Height int
	// Aspect is the shape in which the whole picture is shown. A copy gets it in its container.
	Aspect frame.Rational
	Pixel  frame.PixelFormat
	// FrameRate replaces the graph's. MaxFrameRate does so only if the graph's is higher.
	FrameRate, MaxFrameRate frame.Rational
	Timing                  Timing
	// TimeBase rounds the times of frames that have no FrameRate. It may be GraphTimeBase.
	TimeBase frame.Rational
	// FieldOrder replaces the flags of interlaced frames, and moves no field.
	FieldOrder frame.FieldOrder
	// AnySize lets Output.Frames, raw video and a stream of images follow a change of size, where frames would be fitted
	// into the first.
	AnySize bool
	// Frames, unless it is zero, ends the output after that many frames.
	Frames int64
	// Memory is where Output.Frames gets its pictures: frame.Host, or the Memory of the job's device.
	Memory frame.Memory

	// LowLatency gives the packet of each picture before the next is taken, and chooses a fast preset
	// unless Options name one.
	LowLatency bool
	// BitRate, in bits a second, is both the aim and the limit, or with the option "crf" only the limit.
	// It overrules the options "b" and "maxrate". Zero leaves the rate to the Options.
	BitRate int64
	// KeyframeInterval makes a keyframe of the first picture at or after each multiple of it, so outputs with the
	// same interval have theirs together. It may be OnRequest. With zero the encoder chooses, and where frames are
	// missing one is added every 10 s.
	KeyframeInterval time.Duration
	// ForcedKeyframes adds to those.
	ForcedKeyframes *ForcedKeyframes
	// Pass is 1 to write a log of the encoding, 2 to spread the bits by it, or 3 for both. The log's name is
	// PassLog, by default "ffmpeg2pass", and then a dash, the stream's place in the job, and ".log".
	Pass    int
	PassLog string
	// Refresh encodes a picture at higher quality once band_hash has found it settled: see that filter's
	// option settle. Only libx264 and libx265 can.
	Refresh bool
}

// ForcedKeyframes says which pictures must be keyframes, as FFmpeg's -force_key_frames does.
type ForcedKeyframes struct {
	// At has times of the output, and AtChapters distances from the start of each of its chapters.
	At, AtChapters []time.Duration
	// Expression is tried for each picture, with n, n_forced, prev_forced_n, prev_forced_t and t.
	Expression string
	// AtSource follows the keyframes of the input, and AtScenes the filter scdet.
	AtSource, AtScenes bool
}

// Timing says whether frames may be repeated or dropped.
type Timing int

const (
	// AutoTiming is ConstantTiming if a FrameRate is given, or the format has only a constant rate, as Y4M, DV
	// and MXF do. Otherwise it keeps every frame at its time.
	AutoTiming Timing = iota
	// ConstantTiming repeats and drops frames to hold the FrameRate, or the graph's own.
	ConstantTiming
	// VariableTiming drops frames that come faster than a given FrameRate, and repeats none.
	VariableTiming
	// RenumberedTiming keeps every frame, and spaces them evenly at the FrameRate, or the graph's own.
	RenumberedTiming
)

// Audio holds the settings for the audio streams of an Output.
type Audio struct {
	Disabled bool
	// Codec is an encoder, a codec or Copy.
	Codec string
	// Filter is a graph with one input and one output.
	Filter     string
	SampleRate int
	// Channels stands for the usual Layout of so many.
	Channels int
	Layout   frame.ChannelLayout
	// Sample is the format to encode, or to give to Output.Frames.
	Sample frame.SampleFormat
}

func (s StreamSettings) validate() error {
	switch {
	case s.Frames < 0 || s.Video.Frames < 0:
		return stage.Invalid("its number of frames cannot be negative")
	case !isUsable(s.TimeBase):
		return stage.Invalid("%v is not a time base", s.TimeBase)
	}
	return cmp.Or(checkPacketSettings(s.Tag, s.BitstreamFilters), s.Video.validate(), s.Audio.validate())
}

func checkPacketSettings(tag, bitstreamFilters string) error {
	if _, ok := av.ParseTag(tag); tag != "" && !ok {
		return stage.Invalid("%q is not a tag, which has four characters, such as hvc1", tag)
	}
	if bitstreamFilters == "" {
		return nil
	}
	if err := av.CheckBitstreamFilters(bitstreamFilters); err != nil {
		return stage.Invalid("%w", err)
	}
	return nil
}

func (v Video) validate() error {
	switch {
	case v.FrameRate != frame.Rational{} && v.FrameRate.Float() <= 0:
		return stage.Invalid("%v is not a frame rate", v.FrameRate)
	case !isUsable(v.MaxFrameRate) || !isUsable(v.Aspect) || !isUsable(v.TimeBase) && v.TimeBase != GraphTimeBase:
		return stage.Invalid("its MaxFrameRate, Aspect and TimeBase must be above zero")
	case v.Pass < 0 || v.Pass > 3:
		return stage.Invalid("there is no pass %d, only 1, 2 and 3", v.Pass)
	case v.Width < 0 || v.Height < 0 || (v.Width == 0) != (v.Height == 0):
		return stage.Invalid("%dx%d is not a size", v.Width, v.Height)
	case v.KeyframeInterval < OnRequest:
		return stage.Invalid("keyframes cannot be %v apart", v.KeyframeInterval)
	}
	if _, err := frame.ParsePixelFormat(string(v.Pixel)); v.Pixel != "" && err != nil {
		return stage.Invalid("%w", err)
	}
	return checkBitRate(v.BitRate)
}

func (a Audio) validate() error {
	switch {
	case a.SampleRate < 0:
		return stage.Invalid("%d is not a sample rate", a.SampleRate)
	case a.Channels < 0 || a.Channels > 0 && a.Layout == "" && strings.Contains(av.DefaultChannels(a.Channels), "channels"):
		return stage.Invalid("there is no usual layout of %d channels; use the pan or the aformat filter", a.Channels)
	case a.Layout != "" && av.ChannelCount(string(a.Layout)) == 0:
		return stage.Invalid("%q is not a channel layout, such as stereo or 5.1", a.Layout)
	case a.Layout != "" && a.Channels != 0 && av.ChannelCount(string(a.Layout)) != a.Channels:
		return stage.Invalid("the layout %s does not have %d channels", a.Layout, a.Channels)
	case a.Sample == "":
		return nil
	}
	trial, err := frame.NewAudio(frame.Format{Media: frame.Audio, SampleRate: 1, Sample: a.Sample, Channels: "mono"}, 1)
	if trial.Release(); err != nil {
		return stage.Invalid("%q is not a sample format, such as s16 or fltp", a.Sample)
	}
	return nil
}

func checkBitRate(bitsPerSecond int64) error {
	const minBitRate, maxBitRate = 1000, 1<<31 - 1 // encoders count in kilobits, and libav's rate control in 32 bits
	if bitsPerSecond != 0 && (bitsPerSecond < minBitRate || bitsPerSecond > maxBitRate) {
		return stage.Invalid("%d is not a bit rate: it must be from %d to %d bits a second", bitsPerSecond, minBitRate, maxBitRate)
	}
	return nil
}
