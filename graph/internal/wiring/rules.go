package wiring

import (
	"errors"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/confine"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/limits"
	"github.com/gofilter/gofilter/internal/syntax"
)

// Rules say what a graph may use.
type Rules struct {
	Natives []filter.Definition
	Limits  limits.Limits
	Policy  *confine.Policy
	// ScaleDefaults are arguments for each scale that lacks them.
	ScaleDefaults []syntax.Argument
	Devices       lavfi.Devices
}

// padsPerFilter is how many inputs and outputs count as one filter.
const padsPerFilter = 4

func (r Rules) checkLength(what, text string) error {
	if len(text) > r.Limits.GraphBytes {
		return limits.Passed(limits.GraphBytes, r.Limits.GraphBytes, "the %s is %d bytes long", what, len(text))
	}
	return nil
}

var errNUL = errors.New("a NUL character cannot be used, since libav would take it for the end")

// checkValue is for one that does not come from a graph string.
func (r Rules) checkValue(value string) error {
	if strings.ContainsRune(value, 0) {
		return errNUL
	}
	return r.checkLength("value", value)
}

func (r Rules) checkCount(filters int) error {
	if filters > r.Limits.Filters {
		return limits.Passed(limits.Filters, r.Limits.Filters, "the graph has too many filters")
	}
	return nil
}

// set gives a value to a native filter's option, if the rules allow it.
func (r Rules) set(title string, option filter.Option, value string) error {
	if err := r.Limits.CheckExpression(value); err != nil {
		return err
	}
	if err := r.Policy.NativeOption(option, value); err != nil {
		return err
	}
	return fault.Call(title, func() error { return option.Set(value) })
}

// checkArgument runs before libavfilter sees a value, since a filter may open files or take memory as
// soon as it is initialised.
func (r Rules) checkArgument(f lavfi.Filter, options []av.FilterOption, argument lavfi.Argument) error {
	if !f.IsPlainText(argument.Key) {
		if err := r.Limits.CheckExpression(argument.Value); err != nil {
			return err
		}
	}
	option := optionNamed(options, argument.Key)
	if err := r.Policy.LibavOption(f, option, argument.Value); err != nil || !option.Size {
		return err
	}
	width, height, _ := av.ParseSize(argument.Value)
	return r.Limits.CheckSize(width, height)
}

func optionNamed(options []av.FilterOption, name string) av.FilterOption {
	return options[slices.IndexFunc(options, func(o av.FilterOption) bool { return o.Name == name })]
}

// checkPads refuses a filter that would make too many inputs and outputs as it is initialised.
func (r Rules) checkPads(f lavfi.Filter) error {
	if pads := f.AskedPads(); pads/padsPerFilter > float64(r.Limits.Filters) {
		return limits.Passed(limits.Filters, r.Limits.Filters, "it has %.0f inputs or outputs, and every %d count as a filter", pads, padsPerFilter)
	}
	return nil
}

// weight returns the number of filters that the node counts as.
func (n Node) weight() int {
	return max(1, (len(n.inputMedia)+len(n.OutputMedia))/padsPerFilter)
}
