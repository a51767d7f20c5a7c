package rehearse

import (
	"errors"
	"fmt"
	"maps"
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
	Gates  []Gate
	// Missed has that of the nodes which count.
	Missed map[int]lavfi.Missed
}

// Start is a frame's number and its time.
type Start struct{ Number, PTS int64 }

// A Gate keeps the frames before a time from one input of a node.
type Gate struct {
	Node, Input int
	PTS         int64
}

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
	starts := map[int][]int64{}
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
		starts[index] = r.startsFor(from, first)
		for i, pad := range r.graph.Nodes[index].Inputs {
			want(pad, starts[index][i])
		}
	}
	entry := Entry{Missed: map[int]lavfi.Missed{}}
	streams := map[lavfi.Pad]stream{}
	for i := range r.graph.Inputs {
		pad, start := lavfi.Pad{Filter: lavfi.FromInput, Index: i}, Start{Number: Never}
		if number, found := wanted[pad]; found {
			start.Number = r.notes[pad].findable(number)
			start.PTS = r.notes[pad].at(start.Number).pts
		}
		entry.Inputs, streams[pad] = append(entry.Inputs, start), stream{first: start.Number}
	}
	for _, index := range r.order {
		if _, isWanted := starts[index]; isWanted {
			r.enter(&entry, index, starts[index], streams)
		}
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

// stream is what is known of one in a graph that starts at an Entry.
type stream struct {
	// first is the number of its first frame, or unknown. It is no later than what is wanted of it.
	first int64
	// startsOver says that it starts at the beginning, however little of that is wanted.
	startsOver bool
}

const unknown = -1

// enter adds what one node needs, and describes its outputs.
func (r *Rehearsal) enter(entry *Entry, index int, starts []int64, streams map[lavfi.Pad]stream) {
	node, needs, driver := r.graph.Nodes[index], r.needs[index], r.drivers[index]
	out := stream{startsOver: needs.Relation == lavfi.ByTime}
	for i, pad := range node.Inputs {
		in := streams[pad]
		notes, isRepeated := r.taken(index, i)
		if in.first != starts[i] && (in.startsOver || isRepeated || needs.Counts && i == driver) {
			if in = (stream{first: notes.findable(starts[i])}); in.first > 0 {
				entry.Gates = append(entry.Gates, Gate{index, i, notes.at(in.first).pts})
			}
		}
		if needs.Counts && i == driver && in.first > 0 {
			missed := lavfi.Missed{Frames: in.first, First: notes.at(0).pts, TimeBase: notes.timeBase, Begin: r.begin(index)}
			if len(node.Inputs) > 1 {
				missed.Frames = r.notes[lavfi.Pad{Filter: index}].before(notes.at(in.first))
			}
			entry.Missed[index] = missed
		}
		if needs.Relation != lavfi.ByTime {
			out = in
		} else if in.first != 0 {
			out = stream{first: unknown, startsOver: node.FillsFromStart()}
		}
	}
	for _, pad := range r.graph.OutputsOf(index) {
		streams[pad] = out
	}
}

var errOtherGraph = errors.New("the Entry is that of another graph")

// Apply returns the graph that starts at the Entry.
func (e Entry) Apply(graph *wiring.Graph) (_ *wiring.Graph, err error) {
	entered := *graph
	entered.Nodes = slices.Clone(graph.Nodes)
	has := func(node int) bool { return node >= 0 && node < len(graph.Nodes) }
	if len(e.Inputs) != len(graph.Inputs) {
		return nil, errOtherGraph
	}
	for _, index := range slices.Sorted(maps.Keys(e.Missed)) {
		if !has(index) {
			return nil, errOtherGraph
		}
		if entered.Nodes[index], err = graph.Nodes[index].Resumed(e.Missed[index], graph.Rules); err != nil {
			return nil, err
		}
	}
	for _, gate := range e.Gates {
		if !has(gate.Node) || gate.Input < 0 || gate.Input >= len(graph.Nodes[gate.Node].Inputs) {
			return nil, errOtherGraph
		}
		trim, err := graph.Rules.Inserted(fmt.Sprintf("trim=start_pts=%d", gate.PTS))
		if err != nil {
			return nil, err
		}
		inputs := slices.Clone(entered.Nodes[gate.Node].Inputs)
		trim.Inputs, inputs[gate.Input] = []lavfi.Pad{inputs[gate.Input]}, lavfi.Pad{Filter: len(entered.Nodes)}
		entered.Nodes[gate.Node].Inputs = inputs
		entered.Nodes = append(entered.Nodes, trim)
	}
	return &entered, nil
}
