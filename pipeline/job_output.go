package pipeline

import (
	"context"
	"time"

	"github.com/gofilter/gofilter/frame"
)

// Copy as a Codec passes packets on without decoding them.
const Copy = "copy"

// OnRequest as Video.KeyframeInterval leaves all keyframes but the first to Pipeline.ForceKeyframe.
const OnRequest time.Duration = -1

// Output is something to write, or to give to the application.
//
// A file takes the place of an earlier one only when it is whole. If the job has a live input (a Source,
// a capture device, a network stream, a pipe, or one that is Realtime), the file takes that place with
// its first frame, and is written so that a crash loses at most 2 s of it.
type Output struct {
	// URL is a path, a URL, or "-" for standard output.
	URL string
	// Packets gets each packet as soon as it is encoded, beside the URL or without one. With no URL the
	// default codecs are H.264 and AAC.
	//
	// Packets and Frames are called one at a time, on goroutines of the pipeline, which waits for them.
	// They must return when their context ends. An error from either ends the job, and Run returns it wrapped.
	Packets func(context.Context, Packet) error
	// Frames gets the filtered frames, which are borrowed, in place of an encoder. It rules out a URL and Packets.
	Frames func(context.Context, *frame.Frame) error
	// Format is a muxer, such as "mp4". If it is empty, the extension of URL decides.
	Format  string
	Options Options
	// Overwrite lets the output replace a file. Without it, Run fails with fs.ErrExist.
	Overwrite bool

	// Streams chooses what goes in, as FFmpeg's -map does: "0:a", "1:v:0", "[label]", "0:s?" for what
	// may be missing, or "-0:a:1" to take back. If it is empty, the best stream of each kind is chosen.
	// A stream that the output cannot hold is an error, unless it comes by "?" or by a whole input, as "0".
	Streams []string
	Video   Video
	Audio   Audio
	// NoSubtitles and NoData leave out streams of those kinds, which are otherwise copied.
	NoSubtitles, NoData bool

	// Start discards what comes before it, and Duration, unless it is zero, stops that long after.
	Start, Duration time.Duration
	// Shortest ends the output when one of its streams ends.
	Shortest bool

	// Metadata adds to that of the first input. An empty value removes an entry.
	Metadata map[string]string
	// StreamMetadata does the same for the streams that each key, such as "a:0", selects.
	StreamMetadata map[string]map[string]string
	// NoInputMetadata and NoChapters leave out what would be kept from the inputs.
	NoInputMetadata, NoChapters bool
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
	Pixel         frame.PixelFormat
	FrameRate     frame.Rational
	Timing        Timing
	// Frames, unless it is zero, ends the output after that many frames.
	Frames int64
	// Memory is where Output.Frames gets its pictures: frame.Host or frame.CUDA.
	Memory frame.Memory

	// LowLatency gives the packet of each picture before the next is taken, and chooses a fast preset
	// unless Options name one.
	LowLatency bool
	// BitRate, in bits a second, is both the aim and the limit, or with the option "crf" only the limit.
	// It overrules the options "b" and "maxrate". Zero leaves the rate to the Options.
	BitRate int64
	// KeyframeInterval is the time from one keyframe to the next, or OnRequest. With zero the encoder
	// chooses, and where frames are missing one is added every 10 s.
	KeyframeInterval time.Duration
	// Refresh encodes a picture at higher quality once band_hash has found it settled: see that filter's
	// option settle. Only libx264 and libx265 can.
	Refresh bool
}

// Timing says whether frames may be repeated or dropped.
type Timing int

const (
	// AutoTiming is ConstantTiming if a FrameRate is given, and otherwise keeps every frame at its time.
	AutoTiming Timing = iota
	// ConstantTiming repeats and drops frames to hold the FrameRate, or the graph's own.
	ConstantTiming
	// VariableTiming drops frames that come faster than a given FrameRate, and repeats none.
	VariableTiming
)

// Audio holds the settings for the audio streams of an Output.
type Audio struct {
	Disabled bool
	// Codec is an encoder, a codec or Copy.
	Codec string
	// Filter is a graph with one input and one output.
	Filter     string
	SampleRate int
	Channels   int
	// Sample is the format to encode, or to give to Output.Frames.
	Sample frame.SampleFormat
}
