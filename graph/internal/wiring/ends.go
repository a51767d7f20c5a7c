package wiring

import "github.com/gofilter/gofilter/internal/syntax"

// end is an input or an output of a node that has no partner yet.
type end struct {
	label syntax.Word // with no text, the place is the filter's
	node  int
	pad   int
}

// openEnds keeps ends in the order in which they were written, and finds them by label.
type openEnds struct {
	// all has nil for an end that has been taken.
	all     []*end
	byLabel map[string][]int
}

func (o *openEnds) add(ends ...end) {
	if o.byLabel == nil {
		o.byLabel = map[string][]int{}
	}
	for _, e := range ends {
		o.byLabel[e.label.Text] = append(o.byLabel[e.label.Text], len(o.all))
		o.all = append(o.all, &e)
	}
}

// take removes the first end that has a label.
func (o *openEnds) take(label string) (end, bool) {
	waiting := o.byLabel[label]
	if len(waiting) == 0 {
		return end{}, false
	}
	first := o.all[waiting[0]]
	o.all[waiting[0]], o.byLabel[label] = nil, waiting[1:]
	return *first, true
}

func (o *openEnds) remaining() (ends []end) {
	for _, e := range o.all {
		if e != nil {
			ends = append(ends, *e)
		}
	}
	return ends
}
