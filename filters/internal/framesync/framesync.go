// Package framesync has the options by which FFmpeg's filters of two inputs say what happens when one ends.
package framesync

import "github.com/gofilter/gofilter/graph/filter"

// Ending holds those options.
type Ending struct {
	action               filter.EndAction
	shortest, repeatLast bool
}

// Default returns FFmpeg's defaults.
func Default() Ending { return Ending{repeatLast: true} }

// Options declares them, for a filter that has a name for its second input.
func (e *Ending) Options(second string) (eofAction, shortest, repeatLast filter.Option) {
	actions := []filter.Choice[filter.EndAction]{
		{Name: "repeat", Value: filter.RepeatLast, Aliases: []string{"0"}},
		{Name: "endall", Value: filter.EndAll, Aliases: []string{"1"}},
		{Name: "pass", Value: filter.PassMain, Aliases: []string{"2"}},
	}
	return filter.OneOf(&e.action, "eof_action", actions, "When the "+second+" ends: keep its last frame, end the output, or show the main alone."),
		filter.Bool(&e.shortest, "shortest", "End with whichever input ends first."),
		filter.Bool(&e.repeatLast, "repeatlast", "Off is the same as eof_action=pass.")
}

// Action returns what they come to.
func (e Ending) Action() filter.EndAction {
	switch {
	case e.shortest:
		return filter.EndAll
	case !e.repeatLast:
		return filter.PassMain
	default:
		return e.action
	}
}
