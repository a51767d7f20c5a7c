package main

import (
	"slices"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
)

// control describes an option to the page, which makes a menu, a slider or a text field of it.
type control struct {
	Name    string   `json:"name"`
	Help    string   `json:"help"`
	Value   string   `json:"value"`
	Choices []string `json:"choices,omitempty"`
	Min     float64  `json:"min"`
	Max     float64  `json:"max"`
	Step    float64  `json:"step"`
}

// controls lists the options that the keyer says can change while it runs.
func (s *show) controls(settings []graph.Option) []control {
	if !s.keyed {
		return nil
	}
	all := filters.All()
	definition := all[slices.IndexFunc(all, func(d filter.Definition) bool { return d.Name == keyer })]
	var controls []control
	for _, option := range definition.New().Options() {
		if option.Live {
			controls = append(controls, s.newControl(option, settings))
		}
	}
	return controls
}

func (s *show) newControl(option filter.Option, settings []graph.Option) control {
	c := control{
		Name: option.Name, Help: option.Help, Value: option.Default,
		Choices: option.Choices, Min: option.Min, Max: option.Max, Step: 0.01,
	}
	if option.Whole { // these count pixels
		c.Step, c.Max = 1, min(c.Max, float64(s.width()))
	}
	for _, setting := range settings {
		if setting.Name == option.Name {
			c.Value = setting.Value
		}
	}
	return c
}
