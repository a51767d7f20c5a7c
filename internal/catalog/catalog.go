// Package catalog looks up filters and their options by name, for graphs and for the command's help.
package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/syntax"
)

// enableVariables are the names that "enable" may use, in the order of their values.
var enableVariables = []string{"t", "n", "w", "h"}

// FindNative returns the last native filter of a name or an alias, so that an application's goes before ours.
func FindNative(natives []filter.Definition, name string) (filter.Definition, bool) {
	for _, native := range slices.Backward(natives) {
		if native.Name == name || slices.Contains(native.Aliases, name) {
			return native, true
		}
	}
	return filter.Definition{}, false
}

// Names lists those of the native filters, and then libavfilter's.
func Names(natives []filter.Definition) (names []string) {
	for _, native := range natives {
		names = append(names, native.Name)
	}
	for _, kind := range av.Filters() {
		names = append(names, kind.Name())
	}
	return names
}

// Spellings returns the Names, and those of HardwareFilters.
func Spellings(natives []filter.Definition) []string {
	names := Names(natives)
	for _, spelling := range hardwareFilters {
		names = append(names, spelling.Name)
	}
	return names
}

// UnknownFilter returns the error for a name that no filter has.
func UnknownFilter(natives []filter.Definition, name string) error {
	names := Spellings(natives)
	hint := syntax.Suggest(name, names)
	if first, _, spaced := strings.Cut(strings.Join(strings.Fields(name), " "), " "); spaced && slices.Contains(names, first) {
		hint = "; options follow '=', and filters are joined by ','"
	}
	return fault.Mark(fault.ErrNoSuchFilter, fmt.Errorf("there is no filter %q%s", name, hint))
}

// NativeOptions returns a filter's own options and, if it has that, "enable", which is bound to enable.
func NativeOptions(native filter.Filter, enable *filter.Expression) []filter.Option {
	options := native.Options()
	if !native.Traits().Enable {
		return options
	}
	enable.Variables = enableVariables
	return append(options, filter.Expr(enable, "enable", "When the filter acts, from the time t, the frame number n and the size w, h.").Changeable())
}
