// Package lavfi plans and runs groups of libavfilter filters.
package lavfi

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/syntax"
)

// Spec describes a run: filters that share one libavfilter graph.
type Spec struct {
	Filters     []Filter
	Inputs      []filter.Stream
	Outputs     []Output
	ScalerFlags string
	// Recolored marks the inputs whose matrix or range is gofilter's choice. It may be shorter than Inputs.
	Recolored []bool
	// Paces has that of each input which continues an earlier run's stream. It too may be shorter.
	Paces []Pace
	// AnySize lists the inputs whose pictures may each have a size of their own.
	AnySize []int
	// Fixed has the formats of those Filters that are not to choose their own.
	Fixed       map[int]Pixels
	checkpoints []Checkpoint
}

// Filter is one use of a libavfilter filter.
type Filter struct {
	Name string
	// Instance is what libavfilter's messages and commands call it.
	Instance  string
	Arguments []Argument
	Inputs    []Pad
	// OutputMedia is known for the filters of a graph string, not for those that Use makes.
	OutputMedia []frame.MediaType
	// TakesCodes says that its colours are code values, as in FFmpeg. Otherwise they are converted for canvas.
	TakesCodes    bool
	canvas        ops.Canvas
	distanceScale float64
	// isAttached says that formats are negotiated as if it were a part of the filter before it.
	isAttached bool
	// At is where the user wrote the filter, and is zero for one that was inserted.
	At syntax.Place
	// Gates is nil unless it starts in mid-stream.
	Gates Gates
	// Devices has the one that it runs on, if it is a filter for a GPU.
	Devices Devices
	// servesDevice is set on a hwupload, which needs the device of the filter behind it.
	servesDevice av.DeviceType
}

// Title returns the name, with the @id if the user gave one.
func (f Filter) Title() string {
	if strings.Contains(f.Instance, "@") {
		return f.Instance
	}
	return f.Name
}

// givesVideo reports whether an output is known to.
func (f Filter) givesVideo(output int) bool {
	return output < len(f.OutputMedia) && f.OutputMedia[output] == frame.Video
}

// Argument is one named option.
type Argument struct{ Key, Value string }

// Latest returns the last argument of each key, in their order.
func Latest(arguments []Argument) (latest []Argument) {
	seen := map[string]bool{}
	for _, argument := range slices.Backward(arguments) {
		if !seen[argument.Key] {
			seen[argument.Key], latest = true, append(latest, argument)
		}
	}
	slices.Reverse(latest)
	return latest
}

// Pad is where a stream comes from: an output of one of the Filters, or an input of the run.
type Pad struct{ Filter, Index int }

// FromInput is the Filter of a Pad that is an input of the run.
const FromInput = -1

// Output is a stream that leaves a run.
type Output struct {
	From   Pad
	Accept Accept
}

// Accept says what the consumer of a stream takes. An empty list stands for anything.
type Accept struct {
	Pixels []frame.PixelFormat
	// Matrix and Range are for YUV that is made from RGB. The default is BT.709 limited.
	Matrix      frame.Matrix
	Range       frame.Range
	Samples     []frame.SampleFormat
	SampleRates []int
	Channels    []frame.ChannelLayout
}

// Use returns an inserted filter with options given as key, value, key, value.
func Use(name string, options ...string) Filter {
	f := Filter{Name: name, Instance: name}
	for pair := range slices.Chunk(options, 2) {
		f.Arguments = append(f.Arguments, Argument{pair[0], pair[1]})
	}
	return f
}

// Chain returns the run that passes one stream through filters, one after another.
func Chain(input filter.Stream, accept Accept, filters ...Filter) Spec {
	spec := Spec{Inputs: []filter.Stream{input}}
	spec.Outputs = []Output{{spec.Extend(Pad{Filter: FromInput}, filters...), accept}}
	return spec
}

// Extend passes a stream through more filters, and returns where it comes out.
func (s *Spec) Extend(from Pad, filters ...Filter) Pad {
	for _, f := range filters {
		f.Inputs = []Pad{from}
		from = Pad{Filter: len(s.Filters)}
		s.Filters = append(s.Filters, f)
	}
	return from
}

// replace puts a chain in the place of a filter with one input and one output. The last of the chain gets
// its number, so that its consumer now reads from that one.
func (s *Spec) replace(index int, chain ...Filter) {
	last := chain[len(chain)-1]
	last.Inputs = []Pad{s.Extend(s.Filters[index].Inputs[0], chain[:len(chain)-1]...)}
	s.Filters[index] = last
}

func (s *Spec) clone() Spec {
	other := *s
	other.Filters, other.Outputs = slices.Clone(s.Filters), slices.Clone(s.Outputs)
	for i := range other.Filters {
		other.Filters[i].Inputs = slices.Clone(other.Filters[i].Inputs)
	}
	return other
}

// Option returns the value last given to any of the keys, or "".
func (f Filter) Option(keys ...string) string {
	for _, argument := range slices.Backward(f.Arguments) {
		if slices.Contains(keys, argument.Key) {
			return argument.Value
		}
	}
	return ""
}

// withDefault returns the filter with an option, unless it has one of that key already.
func (f Filter) withDefault(key, value string) Filter {
	if f.Option(key) == "" {
		f.Arguments = append(slices.Clip(f.Arguments), Argument{key, value})
	}
	return f
}

func (f Filter) argumentText() string {
	texts := make([]string, len(f.Arguments))
	for i, argument := range f.Arguments {
		texts[i] = argument.Key + "=" + syntax.QuoteOnce(argument.Value)
	}
	return strings.Join(texts, ":")
}
