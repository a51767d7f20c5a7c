// Package filter is what the author of a native video filter implements.
//
// A filter declares its options, the pixel formats that it takes, and the format that it gives. The
// graph does the rest: it converts and moves the inputs, picks the device, pairs frames by time, and
// handles demand and the end of the stream.
//
// The graph recovers a panic in any method of a filter, and returns it as an error. A Processor is closed
// after that too, so it leaks nothing if it releases its own frames in a deferred call or in Close.
package filter

import (
	"io"
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

// Definition gives a filter its name in graphs.
//
// If libavfilter has a filter of the same name, that one runs wherever a graph asks for an option or
// a choice that this one does not declare. Positional options must then have libavfilter's order.
type Definition struct {
	Name    string
	Aliases []string
	// Summary is one line for lists of filters.
	Summary string
	// New returns the filter with its default options.
	New func() Filter
}

// Filter is one use of a filter in a graph. Once its options are set it does not change, so that it
// can be planned and opened many times, at once.
type Filter interface {
	// Options declares the options in their positional order, bound to the filter's own fields.
	Options() []Option
	Traits() Traits
	// Output returns the format that the filter gives for these inputs, and has no side effect. The
	// graph sets its Memory. A source sets TimeBase, and has a rate of one frame a tick. With
	// FallbackByFormat, an error that wraps errors.ErrUnsupported leaves these inputs to libavfilter.
	Output(inputs []Stream) (frame.Format, error)
	Open(Setup) (Processor, error)
}

// Traits tell the planner how to connect and place a filter.
type Traits struct {
	// Inputs has the main input first. A source has none.
	Inputs []Pad
	// CUDA says that the filter also runs on frames in CUDA memory.
	CUDA bool
	// OpenCL says the same of OpenCL memory. Only gofilter's own kernels reach that, so any other filter
	// may set it only if it reads no pixels.
	OpenCL bool
	// Work is the CPU's time for a frame, as a multiple of the time to upload one. A flip has 0.3
	// and a bicubic scale 1.2. Above 2, the filter is worth a trip to the GPU and back.
	Work float64
	// SharedColor has all inputs brought to one colour space, YUV matrix and range.
	SharedColor bool
	// SharedPixels has all inputs brought to one pixel format, which must be among the main input's: that one's
	// subsampling, at the depth of the deepest video, and with alpha if any has it. It needs at least FallbackByFormat.
	SharedPixels bool
	// FollowsAll makes a moment of each timestamp of any input, and not only of the main one's. The moments begin
	// when all inputs have, so no frame is nil. Their time base is that of Setup.Output.
	FollowsAll bool
	// NamesPixelFormat says that the user chose the output's pixel format, so that it overrides an
	// output's default.
	NamesPixelFormat bool
	// NamesColorSpace says that the user chose the output's primaries or transfer function. HDR then reaches the
	// filter as it is, and the choice overrides an output's default.
	NamesColorSpace bool
	// Bands says that the frames emitted carry true band data. Otherwise the graph discards it.
	Bands bool
	// FindsBands says that the filter finds the changed bands itself. Frames on the host then pass through it
	// there, so that only those bands need an upload.
	FindsBands bool
	// Enable gives the filter the option "enable", and obliges it to heed Input.Disabled.
	Enable bool
	// AtEnd says what happens when one of several inputs ends.
	AtEnd EndAction
	// TimeInvariant says that the filter emits one frame for each moment, and that the same input pictures
	// always give the same one. The graph then filters a looped still picture once, and repeats the result.
	// It does not hold for a source, nor where the user has set "enable".
	TimeInvariant bool
	// Reopens lets the graph flush and close a filter of one input when its frames change format in mid-stream,
	// and open it for the new one. Input.Number goes on counting, and Create returns the files as they were left.
	// TimeInvariant implies it. Any other filter stays open, and gets frames fitted into its first format.
	Reopens bool
	// Resumable says that the filter emits one frame for each moment, which depends on nothing but the Input of that moment
	// and of those up to History before it. A job with the filter can then be cut into chunks, each of which opens it anew. The
	// first Input.Number is then not 0, unless the filter has FollowsAll. TimeInvariant implies it.
	Resumable bool
	History   time.Duration
	// RateFactor multiplies the frame rate, as 2 does for a filter that gives a frame for each field. 0 is 1.
	RateFactor int
	// LookAhead is the number of later frames that the filter waits for. Input.Disabled then concerns the
	// frame that is due, as in FFmpeg, and not the one that has come.
	LookAhead int
	// MakesAlpha says that the filter is a keyer, so that the user is warned if its alpha is discarded.
	MakesAlpha bool
	// Fallback says when libavfilter's filter of the same name runs in this one's place.
	Fallback Fallback
}

// Fallback says when libavfilter's filter of the same name, if there is one, runs in place of a native
// filter. Each value includes those before it. A use with an option that libavfilter lacks never falls back.
type Fallback int

// The fallbacks.
const (
	// FallbackByOption is for an option or a choice that the native filter does not declare.
	FallbackByOption Fallback = iota
	// FallbackByFormat is for an input that Pad.Pixels does not list or that Output refuses, which is
	// then not converted.
	FallbackByFormat
	// FallbackAfterLibavfilter is for an input that comes from filters of libavfilter's which work on the
	// pixels. They then choose their formats as in the ffmpeg command, and no frame leaves their graph.
	FallbackAfterLibavfilter
)

// Pad describes one input of a filter.
type Pad struct {
	// Pixels lists the formats taken. Any other is converted to the closest of them, unless the filter
	// falls back by format.
	Pixels []frame.PixelFormat
	Alpha  AlphaUse
	// Converts has other formats converted even though the filter falls back by format.
	Converts bool
	// ExactLayout says that results depend on how samples are laid out. Otherwise NVDEC's nv12 may
	// arrive where software decoding would give yuv420p, if Pixels has both.
	ExactLayout bool
	// Texture says that on CUDA the filter also reads frames in frame.CUDATexture memory.
	Texture bool
	// AnySize says that an input other than the main one takes each picture at its own size, which may not be the one
	// in Setup. Otherwise pictures that change size in mid-stream are fitted into the first.
	AnySize bool
}

// AlphaUse says what a filter does with the alpha of an input, so that alpha nobody needs is not made.
type AlphaUse int

// The uses of alpha.
const (
	AlphaPassed  AlphaUse = iota // it matters only if it does further on
	AlphaApplied                 // it always matters
	AlphaIgnored                 // it never matters
)

// EndAction says what happens when one of several inputs ends.
type EndAction int

// The actions, which are those of FFmpeg's eof_action.
const (
	RepeatLast EndAction = iota // its last frame stands in, until all have ended
	EndAll                      // the output ends
	PassMain                    // the main input goes on alone, and ends the output
)

// Stream describes the frames that reach an input.
type Stream struct {
	Format frame.Format
	// FrameRate is zero if it is unknown.
	FrameRate frame.Rational
	// Matrix is the format's, or the one to assume if the frames are untagged.
	Matrix frame.Matrix
}

// Setup is what a filter is opened with.
type Setup struct {
	Device *hwctx.Device
	Inputs []Stream
	// Output is the format of the frames to emit. Its Memory says where the filter runs, and the
	// inputs are there too.
	Output frame.Format
	Logger *slog.Logger
	// Create opens a file for the filter to write, or with "-" standard output. Unlike os.Create, in a
	// pipeline it cannot harm an input, and replaces a file only as an output would.
	Create func(path string) (io.WriteCloser, error)
}

// Processor is an open filter. One goroutine calls it at a time.
type Processor interface {
	// Process emits any number of frames. A source is called on demand, and returns io.EOF itself to end.
	// Any other error is a failure: one that wraps io.EOF, and io.EOF from a filter that has inputs.
	Process(in Input, emit Emit) error
	// Flush emits what the filter has held back, once, after the last Process.
	Flush(emit Emit) error
	Close() error
}

// Emit passes a frame on, and takes over the reference. A new frame gets its time from CopyProperties
// of the main input. A source may leave that unset, and its frame then lasts the tick Input.Number.
type Emit func(*frame.Frame)

// Input is the frames of one moment.
type Input struct {
	// Frames has a borrowed frame for each input. The main one bears the time of the moment. Any
	// other is nil before its first frame, and with PassMain after its last.
	Frames []*frame.Frame
	// Number counts the moments from 0.
	Number int64
	// Seconds is the time of the moment, or NaN.
	Seconds float64
	// Disabled says that "enable" is false now, so that the filter should have no effect.
	Disabled bool
	// Writable says that the main frame is on the host, shares its samples with no other, and will be in no later
	// moment. The filter may then draw on it, and emit a Ref of it.
	Writable bool
	// Changed is nil, except at the first moment after Live options have changed. It is then a new
	// Filter from the same Definition, with all the options as they are now.
	Changed Filter
}
