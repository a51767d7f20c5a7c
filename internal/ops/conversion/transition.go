package conversion

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

// Transition is a filter whose second input follows its first. They are not paired by time: the filter gets the first
// alone, then a frame of each, and then the second alone as its main input, at the times at which it goes on.
// Input.Writable is for the main one.
type Transition interface {
	filter.Filter
	// Span returns how many ticks after the first frame both are shown, and for how many.
	Span(timeBase frame.Rational) (offset, duration int64)
}
