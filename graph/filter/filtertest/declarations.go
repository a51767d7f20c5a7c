package filtertest

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

var plainName = regexp.MustCompile(`^\w+$`)

// checkDefinition checks what a filter says of itself, and runs nothing.
func checkDefinition(definition filter.Definition) error {
	switch {
	case definition.New == nil:
		return errors.New("its Definition has no New")
	case definition.Summary == "":
		return errors.New("its Definition has no Summary")
	}
	first := definition.New()
	if value := reflect.ValueOf(first); value.Kind() == reflect.Pointer && value.Elem().Type().Size() > 0 && first == definition.New() {
		return errors.New("its New returns the same Filter each time")
	}
	for _, name := range append([]string{definition.Name}, definition.Aliases...) {
		if !plainName.MatchString(name) {
			return fmt.Errorf("a graph cannot name it %q: use letters, digits and _", name)
		}
	}
	return errors.Join(checkOptions(definition), checkOrder(definition))
}

func namesOf(option filter.Option) []string { return append([]string{option.Name}, option.Aliases...) }

func checkOptions(definition filter.Definition) error {
	taken := map[string]bool{"": true, "enable": definition.New().Traits().Enable}
	for index, option := range definition.New().Options() {
		for _, name := range namesOf(option) {
			if taken[name] {
				return fmt.Errorf("the option name %q is empty or taken", name)
			}
			taken[name] = true
		}
		if option.Help == "" || option.Values == "" || option.Set == nil {
			return fmt.Errorf("the option %s lacks Help, Values or Set", option.Name)
		}
		if err := option.Set(option.Default); err != nil && option.Default != "" {
			return fmt.Errorf("the option %s refuses its own default: %w", option.Name, err)
		}
		for _, text := range []string{"", "-1", "1e99", "nan", "0/0", "x", "é é"} {
			// Any answer will do but a panic.
			if err := guarded(func() error { _ = definition.New().Options()[index].Set(text); return nil }); err != nil {
				return fmt.Errorf("given %s=%q, %w", option.Name, text, err)
			}
		}
	}
	return nil
}

// checkOrder finds values without a name that would mean one thing to the filter and another to libavfilter's.
func checkOrder(definition filter.Definition) error {
	fallback, found := av.FindFilter(definition.Name)
	if !found {
		return nil
	}
	theirs := slices.DeleteFunc(fallback.Options(), func(o av.FilterOption) bool { return !o.Positional })
	// Further on, the versions of FFmpeg disagree among themselves.
	const settledPlaces = 9
	for index, option := range definition.New().Options() {
		if index < min(len(theirs), settledPlaces) && !slices.Contains(namesOf(option), theirs[index].Name) {
			return fmt.Errorf("its option %d is %s, where libavfilter's %s has %s; follow that order, or choose another Name",
				index+1, option.Name, definition.Name, theirs[index].Name)
		}
	}
	return nil
}

func checkPads(pads []filter.Pad) error {
	for index, pad := range pads {
		if len(pad.Pixels) == 0 {
			return fmt.Errorf("input %d takes no pixel format", index)
		}
		for _, pixel := range pad.Pixels {
			if known, err := frame.ParsePixelFormat(string(pixel)); err != nil || known != pixel {
				return fmt.Errorf("input %d takes %q, which is not libav's own name for a pixel format", index, pixel)
			}
		}
	}
	return nil
}

func findOption(f filter.Filter, name string) (filter.Option, error) {
	options := f.Options()
	index := slices.IndexFunc(options, func(o filter.Option) bool { return slices.Contains(namesOf(o), name) })
	if index < 0 {
		return filter.Option{}, fmt.Errorf("it declares no option %q", name)
	}
	return options[index], nil
}

// configure returns a new filter with the options set.
func configure(definition filter.Definition, options []graph.Option) (filter.Filter, error) {
	f := definition.New()
	for _, given := range options {
		option, err := findOption(f, given.Name)
		if err != nil {
			return nil, err
		}
		if err := option.Set(given.Value); err != nil {
			return nil, fmt.Errorf("%s: %w", given.Name, err)
		}
		if given.Value != option.Default && reflect.DeepEqual(f, definition.New()) {
			return nil, fmt.Errorf("%s=%s leaves the filter as New made it: unless that is the default, the option is bound to a copy or to shared memory",
				given.Name, given.Value)
		}
	}
	return f, nil
}
