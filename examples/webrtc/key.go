package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
)

const keyer = "greenscreen"

// control describes an option of the keyer to the page, which makes a menu, a slider or a text field of it.
type control struct {
	Name    string   `json:"name"`
	Help    string   `json:"help"`
	Default string   `json:"default"`
	Choices []string `json:"choices,omitempty"`
	Min     float64  `json:"min"`
	Max     float64  `json:"max"`
	Step    float64  `json:"step"`
}

// keyOptions returns those that the keyer declares.
func keyOptions() []filter.Option {
	all := filters.All()
	return all[slices.IndexFunc(all, func(d filter.Definition) bool { return d.Name == keyer })].New().Options()
}

func keyControls() (controls []control) {
	const widestMargin = 960
	for _, option := range keyOptions() {
		c := control{Name: option.Name, Help: option.Help, Default: option.Default, Choices: option.Choices, Min: option.Min, Max: option.Max, Step: 0.01}
		if option.Whole { // these count pixels
			c.Step, c.Max = 1, min(c.Max, widestMargin)
		}
		controls = append(controls, c)
	}
	return controls
}

// checkKey also covers the settings of a key that is off, which no scene has.
func checkKey(settings map[string]string) error {
	options := keyOptions()
	for name, value := range settings {
		i := slices.IndexFunc(options, func(option filter.Option) bool { return option.Name == name })
		if i < 0 {
			return fmt.Errorf("%s has no option %q", keyer, name)
		}
		if err := options[i].Set(value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// keyFilter quotes the values, so that none can add to the graph. It sorts them, since a layer keeps its filter's
// state only while the text stays the same.
func keyFilter(settings map[string]string) string {
	var options []graph.Option
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		options = append(options, graph.Set(name, settings[name]))
	}
	return graph.Chain{Filters: []graph.Filter{graph.Use(keyer, options...)}}.String()
}
