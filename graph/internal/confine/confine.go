// Package confine decides which filters and options a graph from a stranger may use.
package confine

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/lavfi"
)

//go:embed harmless.txt
var harmlessList string

// harmless gives the harmless text options of each harmless filter.
var harmless = sync.OnceValue(func() map[string][]string {
	options := map[string][]string{}
	for line := range strings.Lines(harmlessList) {
		if words := strings.Fields(line); words[0] != "#" {
			options[words[0]] = words[1:]
		}
	}
	return options
})

// Policy is a confinement. A nil one allows everything.
type Policy struct {
	// Filters, unless it is nil, narrows those that are allowed.
	Filters []string
}

func refusal(format string, args ...any) error {
	return fault.Mark(fault.ErrConfined, fmt.Errorf(format, args...))
}

// Lists refuses a filter, known by any of these names, that the policy leaves out.
func (p *Policy) Lists(names ...string) error {
	isListed := func(name string) bool { return name == "null" || name == "anull" || slices.Contains(p.Filters, name) }
	if p == nil || p.Filters == nil || slices.ContainsFunc(names, isListed) {
		return nil
	}
	if len(p.Filters) == 0 {
		return refusal("%s is not allowed here, nor is any other filter", names[0])
	}
	return refusal("%s is not among the filters that are allowed here: %s", names[0], strings.Join(p.Filters, ", "))
}

// LibavFilter refuses one of libavfilter's filters that may reach outside the graph.
func (p *Policy) LibavFilter(name string) error {
	if _, isHarmless := harmless()[name]; p == nil || isHarmless {
		return nil
	}
	return refusal("%s may reach outside the graph, to a file, device, plug-in, socket or clock, so a confined graph cannot use it", name)
}

// LibavOption refuses the value of an option of f, which holds all its arguments.
func (p *Policy) LibavOption(f lavfi.Filter, option av.FilterOption, value string) error {
	switch {
	case p == nil:
		return nil
	case option.Text && option.Name != "enable" && !slices.Contains(harmless()[f.Name], option.Name):
		return errExternal
	case option.Name == "eval" && strings.HasPrefix(f.Name, "scale") && value != "init" && value != "0":
		return refusal("a size that changes with time cannot be checked beforehand, so a confined graph cannot ask for one")
	case f.IsPlainText(option.Name):
		return nil
	default:
		return refuseLoops(value)
	}
}

// NativeOption refuses the value of an option of a native filter.
func (p *Policy) NativeOption(option filter.Option, value string) error {
	switch {
	case p == nil:
		return nil
	case option.External:
		return errExternal
	default:
		return refuseLoops(value)
	}
}

var errExternal = refusal("it may name a file or something else outside the graph, so a confined graph cannot set it")

var plainFlags = regexp.MustCompile(`^[\w+-]*$`)

// ScalerFlags refuses a value of sws_flags that goes on to other options of the scalers.
func (p *Policy) ScalerFlags(flags string) error {
	if p == nil || plainFlags.MatchString(flags) {
		return nil
	}
	return refusal("in a confined graph sws_flags takes flags alone")
}

var (
	// libav drops spaces from an expression, and some filters take off one more level of quotes.
	ignored = regexp.MustCompile(`[\s\v'\\]`)
	loop    = regexp.MustCompile(`(while|taylor|root)(\(|\W[^(]*\()`)
)

// refuseLoops keeps out the functions that repeat, since nothing can interrupt an expression.
func refuseLoops(value string) error {
	if found := loop.FindStringSubmatch(ignored.ReplaceAllString(value, "")); found != nil {
		return refusal("%s() may never end, so a confined graph cannot use it", found[1])
	}
	return nil
}
