package wiring

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/catalog"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/limits"
	"github.com/gofilter/gofilter/internal/syntax"
)

// LibavPrefix before a name forces libavfilter's filter.
const LibavPrefix = "lavfi."

func (r Rules) resolve(written syntax.Filter, index int) (Node, error) {
	name, forced := strings.CutPrefix(written.Name.Text, LibavPrefix)
	if forced {
		r.Natives = nil
	}
	if definition, found := catalog.FindNative(r.Natives, name); found {
		if err := r.Policy.Lists(append([]string{definition.Name}, definition.Aliases...)...); err != nil {
			return Node{}, written.Name.At.Errorf("%w", err)
		}
		return r.nativeOrFallback(definition, written, index)
	}
	if _, found := av.FindFilter(name); !found {
		return Node{}, written.Name.At.Errorf("%w", catalog.UnknownFilter(r.Natives, name))
	}
	if err := r.Policy.Lists(name); err != nil {
		return Node{}, written.Name.At.Errorf("%w", err)
	}
	node, err := r.libavNode(name, written, index)
	if node.Forced = forced; forced || err != nil {
		return node, err
	}
	return node.onPatch(), nil
}

// otherMediaHint suggests the filter that does for the other media what name does.
func otherMediaHint(name string, media frame.MediaType) string {
	other := strings.TrimPrefix(name, "a")
	if media == frame.Audio {
		other = "a" + name
	}
	if _, found := av.FindFilter(other); !found || other == name {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", other)
}

// nativeOrFallback falls back to libavfilter's filter of the same name if the native one lacks an option.
func (r Rules) nativeOrFallback(definition filter.Definition, written syntax.Filter, index int) (Node, error) {
	node, lacking, err := r.nativeNode(definition, written)
	if fault.Panicked(err) {
		return Node{}, err
	}
	mayFallBack := node.Traits.Fallback != filter.FallbackByOption && len(node.inputMedia) > 0
	if _, found := av.FindFilter(definition.Name); !found || lacking == "" && !mayFallBack {
		return node, err
	}
	fallback, fallbackErr := r.libavNode(definition.Name, written, index)
	if mayFallBack {
		// A native filter may read files that libavfilter's cannot.
		if errors.Is(fallbackErr, fault.ErrNoSuchOption) || fallbackErr != nil && node.namesFile() || fallbackErr == nil && !fallback.hasPadsOf(node) {
			return node, nil
		}
		node.Filter, node.HasFallback = fallback.Filter, true
		return node, fallbackErr
	}
	if fallbackErr == nil {
		fallback.Why = fmt.Sprintf("the native %s lacks %s", definition.Name, lacking)
		return fallback, nil
	}
	if _, isPastLimit := errors.AsType[*limits.Error](fallbackErr); isPastLimit {
		return Node{}, fallbackErr
	}
	var ours, theirs *syntax.Error
	if !errors.As(err, &ours) || !errors.As(fallbackErr, &theirs) {
		return Node{}, err
	}
	if own := ownOptionAt(definition, written, theirs); own != "" {
		return Node{}, ours.At.Errorf("%w; libavfilter's %s might take that, but has no option %s", ours.Err, definition.Name, own)
	}
	// Whichever got further has found the real mistake.
	if theirs.At.Offset > ours.At.Offset || errors.Is(theirs, fault.ErrConfined) {
		return Node{}, fallbackErr
	}
	return Node{}, err
}

func (n Node) namesFile() bool {
	return slices.ContainsFunc(n.Native.Options(), func(option filter.Option) bool { return option.External && n.Sets(option.Name) })
}

// ownOptionAt returns the option of the native filter for want of which libavfilter's has failed, or "".
func ownOptionAt(definition filter.Definition, written syntax.Filter, failure *syntax.Error) string {
	_, names := optionsByName(definition.New().Options())
	for _, argument := range written.Arguments {
		if errors.Is(failure, fault.ErrNoSuchOption) && argument.Key.At == failure.At && slices.Contains(names, argument.Key.Text) {
			return argument.Key.Text
		}
	}
	return ""
}

func (n Node) hasPadsOf(other Node) bool {
	return slices.Equal(n.inputMedia, other.inputMedia) && slices.Equal(n.OutputMedia, other.OutputMedia)
}

func optionsByName(options []filter.Option) (byName map[string]filter.Option, names []string) {
	byName = map[string]filter.Option{}
	for _, option := range options {
		for _, name := range append([]string{option.Name}, option.Aliases...) {
			names, byName[name] = append(names, name), option
		}
	}
	return byName, names
}

// renew gives the node a new Native with its defaults. It returns the options, and the names of those that have a position.
func (n *Node) renew() (options []filter.Option, positional []string, err error) {
	err = fault.Call(n.Title(), func() error {
		n.Native, n.Enable = n.Definition.New(), filter.Expression{}
		options = catalog.NativeOptions(n.Native, &n.Enable)
		for _, option := range n.Native.Options() {
			positional = append(positional, option.Name)
		}
		return nil
	})
	return options, positional, err
}

// nativeNode sets a native filter's options. If it fails for want of one, lacking names it.
func (r Rules) nativeNode(definition filter.Definition, written syntax.Filter) (node Node, lacking string, err error) {
	node = Node{Filter: lavfi.Filter{Name: definition.Name, At: written.Name.At}, Definition: definition}
	if written.ID != "" {
		node.Instance = definition.Name + "@" + written.ID
	}
	options, positional, err := node.renew()
	if err != nil {
		return Node{}, "", err
	}
	byName, names := optionsByName(options)
	for position, argument := range written.Arguments {
		key, err := keyOf(written, position, positional, names)
		if err != nil {
			return Node{}, "the option " + argument.Key.Text, err
		}
		if err := r.set(node.Title(), byName[key], argument.Value.Text); err != nil {
			if errors.Is(err, errors.ErrUnsupported) {
				lacking = key + "=" + argument.Value.Text
			}
			return Node{}, lacking, argument.Value.At.Errorf("%s: %s: %w", written.Name.Text, key, err)
		}
		node.Settings = append(node.Settings, lavfi.Argument{Key: key, Value: argument.Value.Text})
	}
	if err := fault.Call(node.Title(), func() error { node.Traits = node.Native.Traits(); return nil }); err != nil {
		return Node{}, "", err
	}
	node.inputMedia = make([]frame.MediaType, len(node.Traits.Inputs))
	node.OutputMedia = []frame.MediaType{frame.Video}
	return node, "", nil
}

// keyOf returns the name of the option that an argument sets.
func keyOf(written syntax.Filter, position int, positional, all []string) (string, error) {
	argument := written.Arguments[position]
	key := argument.Key.Text
	switch {
	case key == "" && position < len(positional):
		return positional[position], nil
	case key == "":
		return "", argument.Value.At.Errorf("%s takes no more than %s without a name", written.Name.Text, plural(len(positional), "value"))
	case slices.Contains(all, key):
		return key, nil
	}
	return "", argument.Key.At.Errorf("%w", unknownOption(written.Name.Text, key, all))
}

func unknownOption(name, key string, all []string) error {
	hint := syntax.Suggest(key, all)
	if hint == "" {
		hint = fmt.Sprintf("; `gofilter help %s` lists its options", name)
	}
	return fault.Mark(fault.ErrNoSuchOption, fmt.Errorf("%s has no option %q%s", name, key, hint))
}
