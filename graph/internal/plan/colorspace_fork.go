package plan

import (
	"maps"
	"slices"
	"strconv"

	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// SDR that is put on HDR would lose its white to tone mapping further on. So where the result goes to both an HDR and
// an SDR output, the filters from there on run once for each.

// fork is the filters that are to run twice, and the streams from them whose consumers are to read from the twins.
type fork struct {
	nodes   map[int]bool
	fromSDR map[lavfi.Pad]bool
}

// putsSDROnHDR reports whether a filter mixes the two, or draws on HDR in a colour.
func putsSDROnHDR(node wiring.Node, pictures, mixed []picture) bool {
	isHDR := func(p picture) bool { return p.space().transfer.IsHDR() }
	draws := !node.Forced && (node.Filter.Has(lavfi.DrawsSubtitles) || slices.ContainsFunc(node.PaintOptions(), node.Sets) || node.Sets("box") || node.Option("transition") == "fadewhite")
	return slices.ContainsFunc(pictures, isHDR) && (draws || !all(mixed, isHDR))
}

// forkAt asks for a fork from a filter that puts SDR on HDR, and reports whether one is needed and possible.
func (s colorSurvey) forkAt(index int) bool {
	isShared := func(pad lavfi.Pad) bool {
		return s.isVideo(pad) && s.demandAt(pad).keepsHDR() && s.demandAt(pad).partlySDR
	}
	if s.again != nil || !slices.ContainsFunc(s.graph.OutputsOf(index), isShared) {
		return false
	}
	f := &fork{map[int]bool{index: true}, map[lavfi.Pad]bool{}}
	for queue := []int{index}; len(queue) > 0; queue = queue[1:] {
		if node := s.graph.Nodes[queue[0]]; s.wholeRuns || !mayRunTwice(node) {
			s.warnOnce(node.Title() + " serves an HDR and an SDR output, so white that is put on the HDR before it comes out grey in SDR; give each output filters of its own")
			return false
		}
		for _, pad := range s.graph.OutputsOf(queue[0]) {
			if to := s.consumers[pad].node; !isShared(pad) {
				f.fromSDR[pad] = s.isVideo(pad) && !s.demandAt(pad).keepsHDR()
			} else if !f.nodes[to] {
				f.nodes[to], queue = true, append(queue, to)
			}
		}
	}
	if s.colorWork.fork == nil {
		s.colorWork.fork = f
	}
	return true
}

// mayRunTwice reports whether a filter is known to do nothing but give frames.
func mayRunTwice(node wiring.Node) bool {
	if traits := node.Traits; node.Native != nil {
		return (traits.TimeInvariant || traits.SharedColor || traits.Reopens || node.HasFallback || node.IsInserted()) && !traits.FindsBands
	}
	return !node.WritesFile()
}

// apply adds the twins to a graph whose nodes are its own.
func (f *fork) apply(graph *wiring.Graph) {
	originals, twins := slices.Sorted(maps.Keys(f.nodes)), map[int]int{}
	lastID := slices.MaxFunc(graph.Nodes, func(a, b wiring.Node) int { return a.ID - b.ID }).ID
	for _, index := range originals {
		twin := graph.Nodes[index]
		if twin.ID != 0 {
			twin.ID += lastID
		}
		twins[index], graph.Nodes = len(graph.Nodes), append(graph.Nodes, twin)
	}
	twinOf := func(pad lavfi.Pad) lavfi.Pad { return lavfi.Pad{Filter: twins[pad.Filter], Index: pad.Index} }
	for _, index := range originals {
		for i, pad := range graph.Nodes[index].Inputs {
			twin := consumer{twins[index], i}
			if _, leaves := f.fromSDR[pad]; f.nodes[pad.Filter] && !leaves {
				twin.readFrom(graph, twinOf(pad))
			} else {
				twin.readFrom(graph, consumer{index, i}.branch(graph))
			}
		}
	}
	for pad, to := range consumersOf(graph) {
		if f.fromSDR[pad] {
			to.readFrom(graph, twinOf(pad))
		}
	}
	for _, index := range originals {
		closeLooseEnds(graph, index)
		closeLooseEnds(graph, twins[index])
	}
}

// closeLooseEnds takes the outputs that nothing reads off a split, and gives those of another filter to sinks.
func closeLooseEnds(graph *wiring.Graph, index int) {
	consumers, node, used := consumersOf(graph), graph.Nodes[index], 0
	for _, pad := range graph.OutputsOf(index) {
		switch to, isRead := consumers[pad]; {
		case isRead && node.Has(lavfi.PassesThrough):
			to.readFrom(graph, lavfi.Pad{Filter: index, Index: used})
			used++
		case !isRead && !node.Has(lavfi.PassesThrough):
			sink := useFor(node.OutputMedia[pad.Index], "nullsink")
			sink.Inputs = []lavfi.Pad{pad}
			graph.Nodes = append(graph.Nodes, wiring.Node{Filter: sink})
		}
	}
	if split := &graph.Nodes[index]; used > 0 && used < len(node.OutputMedia) {
		split.OutputMedia, split.Arguments = node.OutputMedia[:used], []lavfi.Argument{{Key: "outputs", Value: strconv.Itoa(used)}}
	}
}
