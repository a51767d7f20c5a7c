package pipeline

import (
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// Job says what to read, how to filter it and what to write. Its parts follow FFmpeg's command
// line, and the zero value of each is that command's default.
type Job struct {
	Inputs []Input
	// Graphs are filter graphs whose labels name streams of the inputs, such as [0:v]. A labelled
	// output goes to the Output that lists it in Streams, and any other to the first Output.
	Graphs  []string
	Outputs []Output

	// Filters are the native filters that graphs may use. Nil means filters.All().
	Filters []filter.Definition
	// Device runs the filters and, if it has CUDA, offers NVDEC and NVENC. It may be shared, and must
	// stay open until the Pipeline is closed. If it is nil the Pipeline opens the best there is.
	Device *hwctx.Device
	// NoFuse keeps neighbouring filters in separate passes. The result is the same.
	NoFuse bool
	// FilterThreads limits the threads of libavfilter's filters. Zero means one for each core.
	FilterThreads int
	// Logger gets notes, such as why a software encoder was chosen, and warnings. Nil means slog.Default().
	// libav has one log for the whole process, so its own messages always go to the default logger.
	Logger *slog.Logger
}

// Options are options of libav's codecs, formats and protocols by name, such as "crf" or
// "movflags". In an Output a name may end in a stream specifier, as "b:a" does. An option that
// nothing takes is an error.
type Options map[string]string

// Forever as Input.Repeat never stops.
const Forever = -1

// Input is something to read.
type Input struct {
	// URL is a path, a URL, "-" for standard input, or whatever the Format reads.
	URL string
	// Format is a demuxer or a capture device, such as "rawvideo" or "lavfi". If it is empty, the
	// contents decide.
	Format  string
	Options Options

	// Start skips to an exact time, and Duration, unless it is zero, stops that long after.
	Start, Duration time.Duration
	// FrameRate replaces the timestamps of the video.
	FrameRate frame.Rational
	// Loop shows a picture, or a sequence of pictures, over and over.
	Loop bool
	// Repeat plays the input this many more times, or Forever.
	Repeat int
	// Realtime reads no faster than the input would play.
	Realtime bool

	// VideoDecoder names a decoder or a codec, in place of the one that the input declares.
	VideoDecoder string
	// NoNVDEC decodes in software even where the Device has a GPU.
	NoNVDEC bool
	// NoAutorotate leaves pictures as they are stored, where they would be turned upright.
	NoAutorotate bool
}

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
