package pipeline

import (
	"cmp"
	"log/slog"
	"reflect"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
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
	// stay open until the Pipeline is closed.
	Device *hwctx.Device
	// DeviceConfig is what the Pipeline opens for itself if Device is nil. Auto, the default, opens no GPU for
	// a job that decodes and encodes no pictures.
	DeviceConfig hwctx.Config
	// FailOnDamage makes an error, ErrDamaged, of what is otherwise passed over with a warning: an input that is
	// cut off, a corrupt packet, and a frame that is not decoded cleanly.
	FailOnDamage bool
	// NoFuse keeps neighbouring filters in separate passes. The result is the same.
	NoFuse bool
	// FilterThreads limits the threads of libavfilter's filters. Zero means one for each core.
	FilterThreads int
	// Limits bound the graphs, the pictures that are decoded or pushed, and the packets that wait.
	Limits graph.Limits
	// Confinement is for graphs and inputs from strangers. With it, an Input, all that it names, and an
	// Output on the network need their protocols listed, and those under them: "https", "tls" and "tcp".
	// A path is "file", standard input "pipe", and a device has the name of its Format. What comes from
	// the network never gets to name a file.
	Confinement *graph.Confinement
	// Logger gets notes, such as why a software encoder was chosen, and warnings. Nil means slog.Default().
	// It gets libav's messages too. None shows the secrets of a URL.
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

func (in Input) validate(limits graph.Limits) error {
	switch {
	case in.Source != nil && !reflect.DeepEqual(in, Input{Source: in.Source}):
		return stage.Invalid("an Input with a Source takes no other setting")
	case in.Source != nil:
		return cmp.Or(in.Source.fault, limits.CheckSize(in.Source.config.Format.Width, in.Source.config.Format.Height))
	case in.URL == "" && in.Format == "":
		return stage.Invalid("it has neither a URL nor a Source")
	case strings.ContainsRune(in.URL, 0):
		return stage.Invalid("its name holds a zero byte")
	case in.Start < 0 || in.Duration < 0:
		return stage.Invalid("its start and its duration cannot be negative")
	case !isUsable(in.FrameRate):
		return stage.Invalid("%v is not a frame rate", in.FrameRate)
	case in.Repeat < Forever:
		return stage.Invalid("it cannot be repeated %d times", in.Repeat)
	}
	return nil
}
