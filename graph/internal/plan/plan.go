// Package plan decides how a graph runs: its formats, which steps are on the GPU, and the
// conversions, transfers and fusions that follow. It touches no device.
package plan

import (
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// Plan is a graph's steps, each after those that feed it.
type Plan struct {
	Steps           []*Step
	Inputs, Outputs []*Step
	Notes, Warnings []string
	// Parts lists the filters of the graph. Those that need no work are in no step.
	Parts []*Part

	// origin has made the plan, and knows what a Stretch needs to plan again.
	origin *planner
}

// Kind says what a step does.
type Kind string

// The kinds of step.
const (
	Input  Kind = "input"
	Output Kind = "output"
	Native Kind = "native" // a filter.Filter: the user's, one that the planner inserts, or several fused
	Libav  Kind = "libavfilter"
	Split  Kind = "split"
	Repeat Kind = "repeat" // makes an endless stream of one picture
)

// Step is one piece of work.
type Step struct {
	Kind Kind
	Name string
	// Inserted says that the user did not write the step, so that no message names it.
	Inserted bool
	// Reasons say why the step is there and why it runs where it does.
	Reasons []string
	In, Out []*Edge
	// Memory is where the step works. For a Libav step, it is that of the pictures that it Passes.
	Memory frame.Memory

	// Parts are the filters of the graph that the step runs, feeders first.
	Parts []*Part
	// Driver is the input that sets the pace.
	Driver int
	// Filter and its Traits are for a Native step.
	Filter filter.Filter
	Traits filter.Traits
	// Run and Held are for a Libav step. Held marks the inputs whose latest frame is sent along with
	// each of the driver's, or is nil.
	Run  *lavfi.Plan
	Held []bool
	// Applies lists, for each held input, the Parts that are to pass their main input on until that one has begun.
	Applies map[int][]int
	// Switches says that a Libav step is a streamselect whose inputs may stall, and that the engine does its work.
	Switches bool
	// Mixed is set on an Input step whose sound is placed by its timestamps before it is mixed.
	Mixed *Mixed
	// Merges says that a Native step has a moment for each timestamp of any moving input, and not only the Driver's.
	Merges bool
	// EndsWith has, for each input of a Libav step, the output of an earlier one that tells when the stream
	// ends, or nil.
	EndsWith []*Edge
	// IfTransparent is a warning that an Input step gives if its first picture is not opaque.
	IfTransparent string
	// Fits is set on an Output step that brings frames to the format of an End. They still need its tags.
	Fits *frame.Format

	// movable says that placement may choose Memory.
	movable bool
	// fused is nil unless Filter does the work of several.
	fused *recipe
	// unfused gives, for an input whose feeder the fused filter can skip, the edge that lay between the two.
	unfused map[int]*Edge
}

// run makes the step one that runs a filter.
func (s *Step) run(f filter.Filter, traits filter.Traits) {
	s.Kind, s.Filter, s.Traits, s.movable = Native, f, traits, traits.CUDA || traits.OpenCL
}

// convertBy makes the step one that runs a conversion.
func (s *Step) convertBy(kind *conversion.Kind, to Stream) {
	f := conversion.Filter{Kind: kind, To: to.Stream}
	s.Name = kind.Name
	s.run(f, f.Traits())
}

// conversion returns the kind of conversion that the step runs, or nil.
func (s *Step) conversion() *conversion.Kind {
	f, _ := s.Filter.(conversion.Filter)
	return f.Kind
}

// Edge joins one step to another.
type Edge struct {
	Stream
	From, To *Step
	// given is Software as From gives it. A consumer that wants just NVDEC's layout makes that the Software.
	given frame.PixelFormat
	// madeAs is the stream of the graph that From gives, and pad the one that To takes. Only filters that needed
	// no step lie between them.
	madeAs, pad lavfi.Pad
	// orientation is that of an input's first frame.
	orientation frame.Orientation
	// scan and needs say what is known of the fields of the pictures, and what lies ahead of them.
	scan  scan
	needs fieldNeeds
	// interlaced says that the pictures are known to have fields.
	interlaced bool
}

// AsGiven returns the stream as its producer sees it, which is the same whatever has decoded it.
func (e *Edge) AsGiven() Stream {
	stream := e.Stream
	stream.Software = e.given
	return stream
}

// Stream describes the frames on an edge.
type Stream struct {
	filter.Stream
	// Software is the pixel format that the edge would have with no NVDEC. Every choice of format
	// starts from it, so that both devices give the same bytes.
	Software frame.PixelFormat
	Motion   Motion
	// Live says that moving frames come in real time, or that a still picture may be replaced.
	Live bool
	// MayStall and MaxGap are those of graph.Input, for an input.
	MayStall bool
	MaxGap   time.Duration
	// Once says that all the frames are made from still pictures, ahead of any clock.
	Once bool
	// Sequence is that of graph.Input.
	Sequence bool

	// weighsAlpha says that a conversion is to weigh colours by their alpha.
	weighsAlpha bool
}

// Motion tells moving pictures from still ones.
type Motion int

// The kinds of motion. Audio is Moving.
const (
	Moving    Motion = iota
	Following        // made from still pictures alone, but perhaps of many frames
	Looped           // one frame that stands for an endless stream
	Picture          // one frame
)

// IsOneFrame reports whether only one frame passes.
func (m Motion) IsOneFrame() bool { return m == Looped || m == Picture }

// FilterInputs returns the streams as a native filter sees them: the main one keeps the driver's time.
func (s *Step) FilterInputs() []filter.Stream {
	streams := make([]filter.Stream, len(s.In))
	for i, edge := range s.In {
		streams[i] = edge.Stream.Stream
	}
	if len(streams) > 0 {
		streams[0].Format.TimeBase, streams[0].FrameRate = streams[s.Driver].Format.TimeBase, streams[s.Driver].FrameRate
	}
	return streams
}

// Placement says where native filters run.
type Placement int

// The placements.
const (
	Cheapest Placement = iota
	OnCPU
	OnGPU
)

// Request is all that a plan depends on, besides the graph.
type Request struct {
	// Inputs may leave Matrix and Software unset.
	Inputs []Stream
	// Orientations and Interlaced may be shorter than Inputs.
	Orientations []frame.Orientation
	Interlaced   []bool
	Outputs      []Sink
	// Placement is OnCPU if there is no GPU.
	Placement Placement
	// GPU is the memory of the device's GPU. The default is CUDA.
	GPU    frame.Memory
	NoFuse bool

	again *replanning
}

// Sink says what an output takes.
type Sink struct {
	lavfi.Accept
	// DefaultPixels, if any, stands in for Pixels unless the user's last filter names a format.
	DefaultPixels []frame.PixelFormat
	// These mean what they do in graph.Output.
	Primaries      frame.Primaries
	Transfer       frame.Transfer
	DefaultSDR     bool
	KeepsWideGamut bool
	DefaultRange   frame.Range
	Untagged       bool
	Interlaced     bool
	Memory         frame.Memory
	EvenSize       bool
	AnySize        bool
}
