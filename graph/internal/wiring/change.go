package wiring

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops/conversion"
	"github.com/gofilter/gofilter/internal/ops/patch"
)

// IsCalled reports whether a name, with or without an @id, means this filter of the user's.
func (n Node) IsCalled(target string) bool {
	name, id, hasID := strings.Cut(strings.TrimPrefix(target, LibavPrefix), "@")
	return !n.IsInserted() && (name == n.Name || slices.Contains(n.Definition.Aliases, name)) && (!hasID || n.Title() == n.Name+"@"+id)
}

// Sets reports whether the filter has been given a value for an option.
func (n Node) Sets(option string) bool {
	return slices.ContainsFunc(slices.Concat(n.Arguments, n.Settings), func(a lavfi.Argument) bool { return a.Key == option })
}

// Changed returns the node of a running filter with new values for some options, and leaves n as it
// is. For one of libavfilter's it checks only the names and the rules, and Settings are all the changes so far.
func (n Node) Changed(changes []lavfi.Argument, rules Rules) (Node, error) {
	for _, change := range changes {
		if err := rules.checkValue(change.Value); err != nil {
			return Node{}, fmt.Errorf("%s: %s: %w", n.Title(), change.Key, err)
		}
	}
	if n.Native == nil || n.DrawsOnPatch() {
		return n.commanded(changes, rules)
	}
	options, _, err := n.renew()
	if err != nil {
		return Node{}, err
	}
	byName, names := optionsByName(options)
	for _, change := range changes {
		if option, found := byName[change.Key]; !found {
			return Node{}, n.unknownToNative(change.Key, names)
		} else if !option.Live {
			return Node{}, n.notLive(change.Key, options)
		}
	}
	n.Settings = lavfi.Latest(slices.Concat(n.Settings, changes))
	if err := n.setAll(options, rules); err != nil {
		return Node{}, err
	}
	if weighing, can := n.Native.(conversion.Weighing); can && n.Alpha == WeighsAlpha {
		n.Native = weighing.WeighingAlpha()
	}
	return n, nil
}

// setAll gives the Settings to the options of a renewed filter.
func (n Node) setAll(options []filter.Option, rules Rules) error {
	byName, _ := optionsByName(options)
	for _, setting := range n.Settings {
		if err := rules.set(n.Title(), byName[setting.Key], setting.Value); err != nil {
			return fmt.Errorf("%s: %s: %w", n.Title(), setting.Key, err)
		}
	}
	return nil
}

func (n Node) unknownToNative(key string, names []string) error {
	if n.HasOption(key) {
		return fault.Mark(fault.ErrNotLive, fmt.Errorf("the native %s lacks the option %s, which only %s%[1]s has", n.Name, key, LibavPrefix))
	}
	return unknownOption(n.Name, key, names)
}

func (n Node) notLive(key string, options []filter.Option) error {
	var live []string
	for _, option := range options {
		if option.Live {
			live = append(live, option.Name)
		}
	}
	others := "nor can its other options"
	if live != nil {
		others = "these can: " + strings.Join(live, ", ")
	}
	return fault.Mark(fault.ErrNotLive, fmt.Errorf("%s: %s cannot change while the graph runs; %s", n.Title(), key, others))
}

func (n Node) commanded(changes []lavfi.Argument, rules Rules) (Node, error) {
	kind, _ := av.FindFilter(n.Name)
	options := kind.Options()
	var names []string
	for _, option := range options {
		names = append(names, option.Name)
	}
	for _, change := range changes {
		if !slices.Contains(names, change.Key) {
			return Node{}, unknownOption(n.Name, change.Key, names)
		}
	}
	n.Settings = lavfi.Latest(slices.Concat(n.Settings, changes))
	// One option may change how another is read, so all are checked again.
	changed := n.Filter
	changed.Arguments = lavfi.Latest(slices.Concat(n.Arguments, n.Settings))
	for _, argument := range slices.Concat(changes, changed.Arguments) {
		if err := rules.checkArgument(changed, options, argument); err != nil {
			return Node{}, fmt.Errorf("%s: %s: %w", n.Title(), argument.Key, err)
		}
	}
	if drawing, is := n.Native.(*patch.Filter); is {
		if err := n.drawWith(drawing.Commanded(n.Settings)); err != nil {
			return Node{}, fmt.Errorf("%s: enable: %w", n.Title(), err)
		}
	}
	return n, nil
}
