package plan

import (
	"cmp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// role says who runs a node.
type role int

const (
	libavRole role = iota
	nativeRole
	directiveRole // the planner itself
)

// layout is what follows from the shape of a graph, before any format is known.
type layout struct {
	graph     *wiring.Graph
	roles     []role
	motions   []Motion
	inputs    []Stream
	placement Placement
	consumers map[lavfi.Pad]consumer
	// order lists the nodes, feeders first.
	order []int
	// wholeRuns says that the graph has commands or feedback, which cannot pass from one run to another.
	wholeRuns bool
	// hasFields says that some stream is known to be interlaced.
	hasFields bool
	// groups lists the nodes of each libavfilter run, and each other node alone, feeders first.
	groups [][]int
	// lifted gives the format filters that convert outside the runs around them.
	lifted map[int]target
	again  *replanning
	// cutForChange marks the filters that end a run only because their stream may change format or stall.
	cutForChange []bool

	reachesLibav   memo[int, bool]
	workedOn, read memo[lavfi.Pad, bool]
	deep, resized  memo[lavfi.Pad, bool]
	stalling       memo[lavfi.Pad, []int]
	manySizes      memo[int, bool]
	// looping marks the nodes in the loop of a feedback filter.
	looping []bool
}

func layOut(graph *wiring.Graph, lifted map[int]target, request Request) (*layout, error) {
	order, err := graph.Order()
	if err != nil {
		return nil, err
	}
	l := &layout{
		graph: graph, lifted: lifted, inputs: request.Inputs, hasFields: hasFields(graph, request), placement: request.Placement, consumers: consumersOf(graph),
		roles: make([]role, len(order)), motions: make([]Motion, len(order)), order: order,
		again: request.again, cutForChange: make([]bool, len(order)),
		wholeRuns: needsWholeRuns(graph),
	}
	l.looping = make([]bool, len(graph.Nodes))
	for _, index := range order {
		node := &graph.Nodes[index]
		l.looping[index] = l.isInLoop(*node)
		l.settleAutoFormat(index)
		if why := l.fallbackByShape(index); why != "" {
			node.FallBack(why)
		}
		l.roles[index], l.motions[index] = l.roleOf(index), l.motionAfter(*node)
	}
	return l, l.group(order)
}

func needsWholeRuns(graph *wiring.Graph) bool {
	return graph.Uses(lavfi.SendsCommands) || slices.ContainsFunc(graph.Nodes, func(n wiring.Node) bool { return n.IsFeedback(1) })
}

func (l *layout) isLibav(node int) bool { return node >= 0 && l.roles[node] == libavRole }

// roleOf leaves null, split and format to libavfilter where it feeds them, since they then take part
// in its choice of formats.
func (l *layout) roleOf(index int) role {
	node := l.graph.Nodes[index]
	if node.Native != nil {
		return nativeRole
	}
	if _, isLifted := l.lifted[index]; isLifted || l.again.fitsAt(index) || isSimple(node) && !l.isLibav(node.Inputs[0].Filter) {
		return directiveRole
	}
	return libavRole
}

// isSimple reports whether the planner can do a node itself.
func isSimple(node wiring.Node) bool {
	_, isFormat := namedPixel(node)
	return !node.Forced && (isFormat || node.Has(lavfi.PassesThrough))
}

// namedPixel returns the one pixel format that a format filter asks for.
func namedPixel(node wiring.Node) (frame.PixelFormat, bool) {
	if node.Name != "format" || len(node.Arguments) != 1 {
		return "", false
	}
	pixel, err := frame.ParsePixelFormat(node.Option("pix_fmts"))
	return pixel, err == nil
}

func (l *layout) motionAt(pad lavfi.Pad) Motion {
	if pad.Filter == lavfi.FromInput {
		return l.inputs[pad.Index].Motion
	}
	if node := l.graph.Nodes[pad.Filter]; node.Has(lavfi.ParallelStreams) {
		return min(l.motionAt(node.Inputs[pad.Index]), Following)
	}
	return l.motions[pad.Filter]
}

func (l *layout) motionAfter(node wiring.Node) Motion {
	if len(node.Inputs) == 0 {
		return Moving
	}
	motion := Picture
	for _, pad := range node.Inputs {
		motion = min(motion, l.motionAt(pad))
	}
	if node.Native != nil && motion == Picture && !isTransition(node) || node.Has(lavfi.TimeInvariant) {
		return motion
	}
	return min(motion, Following)
}

// consumerNodes lists those that the outputs of a node go to.
func (l *layout) consumerNodes(node int) (nodes []int) {
	for _, pad := range l.graph.OutputsOf(node) {
		nodes = append(nodes, l.consumers[pad].node)
	}
	return nodes
}

func all[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return !holds(value) })
}

// maxRunLength bounds what libavfilter is given at once, since its time grows with the square of the length.
const maxRunLength = 500

// cuts marks the filters behind which a run ends.
func (l *layout) cuts(order []int) []bool {
	cuts, lengths := make([]bool, len(order)), make([]int, len(order))
	if l.again == nil {
		l.cutForChanges(order, cuts)
	}
	if l.wholeRuns {
		return cuts
	}
	for _, index := range order {
		for _, pad := range l.graph.Nodes[index].Inputs {
			if l.isLibav(pad.Filter) && !cuts[pad.Filter] {
				lengths[index] = max(lengths[index], lengths[pad.Filter]+1)
			}
		}
		cuts[index] = cuts[index] || lengths[index] >= maxRunLength || l.mixesSizesForReader(index)
	}
	l.cutAtLiveJoins(cuts)
	if l.placement != OnCPU {
		l.cutLeads(order, cuts)
	}
	for index, node := range l.graph.Nodes {
		cuts[index] = cuts[index] && !node.Joined
	}
	return cuts
}

// mixesSizesForReader reports whether a filter may give pictures of several sizes to one that would read
// past their ends. They are fitted into one size as they leave a run. scale needs no such help.
func (l *layout) mixesSizesForReader(index int) bool {
	return l.graph.Nodes[index].MixesSizes() && slices.ContainsFunc(l.graph.OutputsOf(index), func(pad lavfi.Pad) bool {
		return l.isVideo(pad) && l.willBeRead(pad) && !l.goesToScale(pad)
	})
}

// goesToScale reports whether a stream that will be read comes unchanged and undivided to a scale.
func (l *layout) goesToScale(pad lavfi.Pad) bool {
	to := l.consumers[pad].node
	if node := l.graph.Nodes[to]; !node.Has(lavfi.IgnoresPixels) || len(node.Inputs) != 1 || len(node.OutputMedia) != 1 {
		return node.Name == "scale"
	}
	return l.goesToScale(lavfi.Pad{Filter: to})
}

// levels numbers the nodes so that the number rises along every stream, except from one of
// libavfilter's filters to another. Neighbours of one level can share a run that does not feed itself.
func (l *layout) levels(order []int) []int {
	levels, cuts := make([]int, len(order)), l.cuts(order)
	for _, index := range order {
		node := l.graph.Nodes[index]
		for i, pad := range node.Inputs {
			if pad.Filter == lavfi.FromInput || node.IsFeedback(i) {
				continue
			}
			rise := 1
			if l.isLibav(index) && l.isLibav(pad.Filter) && !cuts[pad.Filter] {
				rise = 0
			}
			levels[index] = max(levels[index], levels[pad.Filter]+rise)
		}
	}
	// A filter that feeds only libavfilter's joins the earliest of them.
	for _, index := range slices.Backward(order) {
		if consumers := l.consumerNodes(index); l.isLibav(index) && len(consumers) > 0 && !cuts[index] && all(consumers, l.isLibav) {
			earliest := slices.MinFunc(consumers, func(a, b int) int { return cmp.Compare(levels[a], levels[b]) })
			levels[index] = max(levels[index], levels[earliest])
		}
	}
	return levels
}

func (l *layout) group(order []int) error {
	levels := l.levels(order)
	grouped := make([]bool, len(order))
	var gather func(index, level int, group []int) []int
	gather = func(index, level int, group []int) []int {
		if !l.isLibav(index) || grouped[index] || levels[index] != level {
			return group
		}
		grouped[index], group = true, append(group, index)
		for _, pad := range l.graph.Nodes[index].Inputs {
			group = gather(pad.Filter, level, group)
		}
		for _, consumer := range l.consumerNodes(index) {
			group = gather(consumer, level, group)
		}
		return group
	}
	for _, index := range order {
		node := l.graph.Nodes[index]
		if last := len(node.Inputs) - 1; node.IsFeedback(last) && node.Inputs[last].Filter != lavfi.FromInput &&
			levels[node.Inputs[last].Filter] > levels[index] {
			return node.At.Errorf("only libavfilter's filters can stand in the loop of feedback; write them as lavfi.NAME")
		}
		if !l.isLibav(index) {
			l.groups = append(l.groups, []int{index})
		} else if group := gather(index, levels[index], nil); group != nil {
			l.groups = append(l.groups, slices.Sorted(slices.Values(group)))
		}
	}
	slices.SortStableFunc(l.groups, func(a, b []int) int { return cmp.Compare(levels[a[0]], levels[b[0]]) })
	return nil
}
