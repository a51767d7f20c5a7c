package pipeline

import (
	"log/slog"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
)

// Job says what to read, how to filter it and what to write. Its parts follow FFmpeg's command
// line, and the zero value of each is that command's default. Its JSON has all but the functions and the open objects.
type Job struct {
	Inputs []Input
	// Graphs are filter graphs whose labels name streams of the inputs, such as [0:v]. A labelled
	// output goes to the Output that lists it in Streams, and any other to the first Output.
	Graphs  []string
	Outputs []Output

	Timestamps Timestamps
	// RealTime says that the Sources are pushed on a clock, even though they Wait. The job then never waits for an
	// added output, which loses its oldest frames once it is 300 pictures or 256 MiB behind. That also holds for a
	// job with a real-time input, and for a live one that has an Output with LowLatency.
	//
	// With it, software encoders also take a fast preset, unless Options name one.
	RealTime bool

	// Filters are the native filters that graphs may use. Nil means filters.All().
	Filters []filter.Definition `json:"-"`
	// Device runs the filters and, if it has CUDA, offers NVDEC and NVENC. It may be shared, and must
	// stay open until the Pipeline is closed.
	Device *hwctx.Device `json:"-"`
	// DeviceConfig is what the Pipeline opens for itself if Device is nil. Auto, the default, opens no GPU for
	// a job that decodes and encodes no pictures.
	DeviceConfig hwctx.Config
	// FilterDevices are those of libavfilter's own filters for GPUs. Any that is unset follows DeviceConfig.
	FilterDevices graph.Devices
	// FailOnDamage makes an error, ErrDamaged, of what is otherwise passed over with a warning: an input that is
	// cut off, a corrupt packet, and a frame that is not decoded cleanly.
	FailOnDamage bool
	// MaxErrorRate, unless it is zero, gives ErrDamaged if a larger share of a stream's frames is not decoded cleanly.
	MaxErrorRate float64
	// FailOnEmptyOutput refuses any output that gets nothing, and not only a file. FailOnEmptyStream refuses one
	// with a stream that gets nothing.
	FailOnEmptyOutput, FailOnEmptyStream bool
	// AllowUnused makes warnings of two errors, as they are in FFmpeg: an option of libav's that nothing in the job
	// takes, and a size, a format or a rate for a stream that is copied.
	AllowUnused bool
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
	Logger *slog.Logger `json:"-"`
	// Describe gets FFmpeg's description of each input as it is opened, of the streams' routes, and of each
	// output as it starts. It may be called from any goroutine.
	Describe func(text string) `json:"-"`
	// SDP gets the session description of the outputs in the format "rtp", once all have started.
	SDP func(text string) error `json:"-"`
}

// Options are options of libav's codecs, formats and protocols by name, such as "crf" or "movflags", and in an
// Output also those of its scaler and resampler. A codec's may end in a stream specifier, as "b:a" does. One
// that nothing takes is an error, unless the Job has AllowUnused and libav knows it.
type Options map[string]string

// Timestamps says where the inputs of a job lie on the timeline that its filters and outputs see.
type Timestamps int

const (
	// ZeroAtStart puts each input's Start at zero.
	ZeroAtStart Timestamps = iota
	// AsStored keeps the timestamps that the inputs have, as FFmpeg's -copyts does.
	AsStored
	// ZeroAtBeginning puts each input's beginning at zero, so a cut starts at its Start.
	ZeroAtBeginning
)
