package pipeline

import (
	"time"

	"github.com/gofilter/gofilter/frame"
)

// Copy as a Codec passes packets on without decoding them.
const Copy = "copy"

// Output is something to write. A file is written under another name and renamed when it is whole.
type Output struct {
	// URL is a path, a URL, or "-" for standard output.
	URL string
	// Format is a muxer, such as "mp4". If it is empty, the extension of URL decides.
	Format  string
	Options Options
	// Overwrite lets the output replace a file. Without it, Run fails with fs.ErrExist.
	Overwrite bool

	// Streams chooses what goes in, as FFmpeg's -map does: "0:a", "1:v:0", "[label]", "0:s?" for what
	// may be missing, or "-0:a:1" to take back. If it is empty, the best stream of each kind is chosen.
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
}
