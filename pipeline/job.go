package pipeline

import (
	"log/slog"

	"github.com/gofilter/gofilter/graph"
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
	// stay open until the Pipeline is closed.
	Device *hwctx.Device
	// DeviceConfig is what the Pipeline opens for itself if Device is nil. Auto, the default, opens no GPU for
	// a job that decodes and encodes no pictures.
	DeviceConfig hwctx.Config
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
