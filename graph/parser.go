package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/confine"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
)

// Parser makes Descriptions. Its limits and its confinement stay with each, and also hold for the frames
// and the changes of options that a Graph made from it is given. It is safe for concurrent use.
type Parser struct {
	// Natives are the filters that run in place of libavfilter's, or beside them: usually filters.All().
	Natives []filter.Definition
	Limits  Limits
	// Confinement is for graphs from strangers. With nil, a graph can do all that FFmpeg's can.
	Confinement *Confinement
	// ScaleOptions are given to each scale that does not set them itself, as FFmpeg's -sws_flags is.
	ScaleOptions []Option
	Devices      Devices
}

// Devices names those on which libavfilter's own filters for GPUs run, such as nlmeans_opencl and libplacebo. The names
// are those of FFmpeg's -init_hw_device: "0.1", a number or part of a name, and "/dev/dri/renderD129". "" is the first GPU.
// Each is opened when a graph first needs it, and stays open.
type Devices struct{ OpenCL, Vulkan, VAAPI string }

// Confinement keeps a graph from reaching outside itself. No filter or option is allowed that opens a
// file, device, plug-in or socket, and no expression that loops. The refusal comes before the filter is
// initialised, and errors.Is finds ErrConfined in it.
type Confinement struct {
	// Filters, unless it is nil, lists the only filters that the graph may name, apart from null and
	// anull. Listing one that reaches outside does not allow it. Input.Filters and Output.Filters are
	// the application's own, and need no listing.
	Filters []string
	// Protocols lists those through which a pipeline may read, also where a playlist names them. A
	// graph alone opens nothing.
	Protocols []string
}

// Parse is Parser.Parse with the default limits and no confinement.
func Parse(text string, natives []filter.Definition) (*Description, error) {
	return Parser{Natives: natives}.Parse(text)
}

// Build is Parser.Build with the default limits and no confinement.
func Build(natives []filter.Definition, chains ...Chain) (*Description, error) {
	return Parser{Natives: natives}.Build(chains...)
}

// Parse reads one of FFmpeg's graph strings. A name means the native filter that has it, and otherwise
// libavfilter's. A fault is an *Error.
func (p Parser) Parse(text string) (*Description, error) {
	rules := wiring.Rules{Natives: slices.Clone(p.Natives), Limits: p.Limits.effective(), Devices: lavfi.Devices(p.Devices)}
	if p.Confinement != nil {
		rules.Policy = &confine.Policy{Filters: slices.Clone(p.Confinement.Filters)}
	}
	for _, o := range p.ScaleOptions {
		rules.ScaleDefaults = append(rules.ScaleDefaults, syntax.Argument{Key: syntax.Word{Text: o.Name}, Value: syntax.Word{Text: o.Value}})
	}
	wired, err := wiring.Parse(text, rules)
	if err != nil {
		return nil, published(err)
	}
	return &Description{text, wired}, nil
}

// Build is Parse for a graph given as Go values, in which no text needs quoting.
func (p Parser) Build(chains ...Chain) (*Description, error) {
	texts := make([]string, len(chains))
	for i, chain := range chains {
		if err := chain.checkNames(); err != nil {
			return nil, &Error{Err: err}
		}
		texts[i] = chain.String()
	}
	return p.Parse(strings.Join(texts, ";"))
}

// checkNames refuses what no quotes can make the grammar read as a name.
func (c Chain) checkNames() error {
	for _, f := range c.Filters {
		if f.Name == syntax.ScalerFlagsKey {
			return fault.Mark(ErrNoSuchFilter, fmt.Errorf("there is no filter %q", f.Name))
		}
		for _, option := range f.Options {
			if !syntax.IsKey(option.Name) {
				return fault.Mark(ErrNoSuchOption, fmt.Errorf("%s has no option %q", f.Name, option.Name))
			}
		}
	}
	return nil
}
