package rehearse

import (
	"errors"
	"math"
	"slices"

	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// Never is the number of the first frame of a stream that is not wanted.
const Never = math.MaxInt64

// Entry is a place in mid-stream at which a graph can start. It holds only numbers, so it is safe from any source.
type Entry struct {
	// Inputs has the first frame of each.
	Inputs []Start
	// These are by the index of the node. Only one that counts has Missed.
	Gates  map[int]lavfi.Gates
	Missed map[int]lavfi.Missed
}

// Start is a frame's number and its time.
type Start struct{ Number, PTS int64 }

// margin is how many frames each output starts early. The length of a frame, a deinterlacer that the planner has
// inserted, and the size of a text each depend on the frame or two before.
const margin = 3

// Entry returns where to start so that each output is right from a frame on.
func (r *Rehearsal) Entry(outputs []int64) Entry {
	wanted := map[lavfi.Pad]int64{}
	want := func(pad lavfi.Pad, number int64) {
		if earlier, found := wanted[pad]; !found || number < earlier {
			wanted[pad] = number
		}
	}
	for i, number := range outputs {
		if pad := r.graph.Outputs[i].From; number != Never {
			want(pad, max(number-margin, 0))
		}
	}
	entry := Entry{Gates: map[int]lavfi.Gates{}, Missed: map[int]lavfi.Missed{}}
	for _, index := range slices.Backward(r.order) {
		first, from := int64(Never), lavfi.Pad{}
		for _, pad := range r.graph.OutputsOf(index) {
			if number, found := wanted[pad]; found && number < first {
				first, from = number, pad
			}
		}
		if first == Never {
			continue
		}
		for input, number := range r.startsFor(from, first) {
			want(r.graph.Nodes[index].Inputs[input], r.enter(&entry, index, input, number))
		}
	}
	for i := range r.graph.Inputs {
		pad, start := lavfi.Pad{Filter: lavfi.FromInput, Index: i}, Start{Number: Never}
		if number, found := wanted[pad]; found {
			start = Start{number, r.notes[pad].at(number).pts}
		}
		entry.Inputs = append(entry.Inputs, start)
	}
	return entry
}

// taken returns the times of the frames at an input of a node. A looped picture is repeated only for the filter that needs that.
func (r *Rehearsal) taken(index, input int) (notes *times, isRepeated bool) {
	node := r.graph.Nodes[index]
	notes, given := r.notes[node.Inputs[input]], r.notes[lavfi.Pad{Filter: index}]
	if r.needs[index].Relation != lavfi.ByTime && given != nil && given.count() > notes.count() {
		return given, true
	}
	return notes, false
}

// startsFor returns the frame with which each input of a node must start, for a frame of one of its outputs.
func (r *Rehearsal) startsFor(output lavfi.Pad, number int64) []int64 {
	index := output.Filter
	node, needs := r.graph.Nodes[index], r.needs[index]
	starts := make([]int64, len(node.Inputs))
	if len(starts) == 0 {
		return starts
	}
	driver := r.drivers[index]
	leading, _ := r.taken(index, driver)
	at := leading.at(number)
	if needs.Relation == lavfi.ByTime {
		if node.Name == "fps" { // which rounds times by up to one of its own frames
			number -= margin
		}
		at = r.notes[output].at(number)
		number = leading.before(at) - margin
	}
	if needs.History > 0 {
		number = min(number, leading.before(at.minus(needs.History))-1)
	}
	number = max(number-int64(needs.Frames), 0)
	for needs.Counts {
		earliest := leading.findable(node.EarliestStart(number, r.begin(index)))
		if earliest >= number {
			break
		}
		number = earliest
	}
	for i := range starts {
		if starts[i] = min(number, max(leading.count()-1, 0)); i != driver {
			starts[i] = max(r.notes[node.Inputs[i]].before(leading.at(number))-margin, 0)
		}
	}
	return starts
}

// begin is that of lavfi.Missed.
func (r *Rehearsal) begin(index int) int64 {
	node := r.graph.Nodes[index]
	if notBefore, is := node.CountedFade(); is && notBefore > 0 {
		notes, _ := r.taken(index, 0)
		return notes.before(moment{av.Rescale(notBefore.Microseconds(), av.Microsecond, av.Rational(notes.timeBase)), notes.timeBase})
	}
	if node.Name == "trim" {
		return r.notes[lavfi.Pad{Filter: index}].at(0).pts
	}
	return 0
}

// enter has an input of a node start at a frame, or just before. It returns the first frame that it wants of its feeder.
func (r *Rehearsal) enter(entry *Entry, index, input int, number int64) int64 {
	notes, isRepeated := r.taken(index, input)
	if number = notes.findable(number); number == 0 {
		return 0
	}
	if entry.Gates[index] == nil {
		entry.Gates[index] = lavfi.Gates{}
	}
	entry.Gates[index][input] = notes.at(number).pts
	if r.needs[index].Counts && input == r.drivers[index] {
		missed := lavfi.Missed{Frames: number, First: notes.at(0).pts, TimeBase: notes.timeBase, Begin: r.begin(index)}
		if len(r.graph.Nodes[index].Inputs) > 1 {
			missed.Frames = r.notes[lavfi.Pad{Filter: index}].before(notes.at(number))
		}
		entry.Missed[index] = missed
	}
	if isRepeated {
		return 0
	}
	return number
}

var errOtherGraph = errors.New("the Entry is that of another graph")

// Apply returns the graph that starts at the Entry. It has the same filters, so that it gets the same formats and conversions.
func (e Entry) Apply(graph *wiring.Graph) (_ *wiring.Graph, err error) {
	entered := *graph
	entered.Nodes = slices.Clone(graph.Nodes)
	if len(e.Inputs) != len(graph.Inputs) {
		return nil, errOtherGraph
	}
	for index, gates := range e.Gates {
		if index < 0 || index >= len(graph.Nodes) {
			return nil, errOtherGraph
		}
		node := &entered.Nodes[index]
		if missed, counts := e.Missed[index]; counts {
			if *node, err = node.Resumed(missed, graph.Rules); err != nil {
				return nil, err
			}
		}
		node.Gates = gates
	}
	return &entered, nil
}
