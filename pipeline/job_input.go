package pipeline

import (
	"time"

	"github.com/gofilter/gofilter/frame"
)

// Forever as Input.Repeat never stops.
const Forever = -1

// Input is something to read.
type Input struct {
	// Source gives frames that the application pushes. With it, no other field may be set.
	Source *Source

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
	// Repeat plays the input this many more times, or Forever. A capture device or a broadcast ignores it,
	// and a pipe ignores Forever.
	Repeat int
	// Realtime reads no faster than the input would play. A capture device ignores it, and so does a
	// repeated picture beside live video.
	Realtime bool
	// Timeout fails the job, with os.ErrDeadlineExceeded, when nothing has come from the network for so
	// long. The default is 20 s, or the option "rw_timeout". A negative one waits for ever, as a pipe and
	// a device do, and a listener until its peer connects.
	Timeout time.Duration

	// VideoDecoder names a decoder or a codec, in place of the one that the input declares.
	VideoDecoder string
	// NoNVDEC decodes in software even where the Device has a GPU.
	NoNVDEC bool
	// NoAutorotate leaves pictures as they are stored, where they would be turned upright.
	NoAutorotate bool
}
