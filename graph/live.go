package graph

import (
	"time"

	"github.com/gofilter/gofilter/internal/lavfi"
)

// SetOptions changes options of one filter, which target names as the graph does: "overlay", or
// "overlay@logo" where there are several. It does not wait for Receive.
//
// The values are checked at once, and a refusal is an *Error that changes nothing. Otherwise they take
// effect together, before the filter's next frame. A filter's page in the manual says which of its
// options are live, and libavfilter's filters take those that they have a command for. A filter that
// panics over the values gives a *FilterError, and that changes nothing either.
func (g *Graph) SetOptions(target string, options ...Option) error {
	arguments := make([]lavfi.Argument, len(options))
	for i, option := range options {
		arguments[i] = lavfi.Argument{Key: option.Name, Value: option.Value}
	}
	return published(g.engine.SetOptions(target, arguments))
}

// Mixed returns the time up to which an input has given sound to a filter such as amix, silence included. It
// reports false unless the input comes to such a filter and has a MaxGap.
func (g *Graph) Mixed(input int) (until time.Duration, ok bool) { return g.engine.Mixed(input) }

// FillGap lets silence stand in for an input that is Mixed, up to a time or until its next frame is sent. It is for a caller
// that knows that the input has stalled. Sound that comes later for the time of the silence is dropped.
func (g *Graph) FillGap(input int, until time.Duration) { g.engine.FillGap(input, until) }

// Switches reports whether an input comes to a streamselect or astreamselect that does not wait for the inputs that
// MayStall while it hides them. Send their frames all the same, so that a switch finds them up to date.
func (g *Graph) Switches(input int) bool { return g.engine.Switches(input) }

// FilterStats are the figures of one step of the plan, since the graph was opened.
type FilterStats struct {
	// Name is as in the plan: "overlay@logo", "chromakey+overlay" for fused filters, "hue, eq" for
	// neighbours in libavfilter, or that of an inserted step such as "upload".
	Name string
	// Frames counts those that it has given.
	Frames int64
	// Dropped counts the pictures that it took and has given nothing for.
	Dropped int64
	// Queued counts the frames that wait at its inputs now.
	Queued int
	// Time is how long it has worked. On CUDA that is the time to launch kernels, and the wait for
	// their results falls to the step that downloads them.
	Time time.Duration
}

// Stats returns the figures of each step, in the order of the plan. Filters go on counting through a change of
// format in mid-stream, but inserted steps count only the frames that are as planned.
func (g *Graph) Stats() []FilterStats {
	var all []FilterStats
	for _, stats := range g.engine.Stats() {
		all = append(all, FilterStats(stats))
	}
	return all
}
