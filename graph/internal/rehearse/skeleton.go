package rehearse

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// The pictures of a rehearsal have this format, and are just large enough for a deinterlacer.
const (
	Side  = 16
	Pixel = frame.YUV420P
)

// skeleton has the graph's nodes in their places, and after them the stand-ins that note what the real ones give.
func (r *Rehearsal) skeleton() *wiring.Graph {
	s := *r.graph
	s.Nodes, s.Outputs = slices.Clone(s.Nodes), slices.Clone(s.Outputs)
	noted := map[lavfi.Pad]lavfi.Pad{}
	note := func(pad lavfi.Pad) {
		r.notes[pad], noted[pad] = &times{}, lavfi.Pad{Filter: len(s.Nodes)}
		// Like any filter with a fallback, it passes on when a run's stream has ended.
		s.Nodes = append(s.Nodes, standInNode(filter.Traits{TimeInvariant: true}, true, []lavfi.Pad{pad}, r.notes[pad]))
	}
	for index, port := range s.Inputs {
		if port.Media == frame.Video {
			note(lavfi.Pad{Filter: lavfi.FromInput, Index: index})
		}
	}
	for index, node := range r.graph.Nodes {
		needs, worksOnPictures := r.needs[index]
		switch outputs := r.graph.OutputsOf(index); {
		case !worksOnPictures:
		case len(outputs) == 1 && (needs.Relation == lavfi.OneForOne || node.Native != nil && !changesTiming(node)):
			r.notes[outputs[0]] = &times{}
			traits := filter.Traits{TimeInvariant: node.Has(lavfi.TimeInvariant), AtEnd: node.Traits.AtEnd, FollowsAll: node.Traits.FollowsAll}
			s.Nodes[index] = standInNode(traits, node.HasFallback || node.Native == nil, node.Inputs, r.notes[outputs[0]])
		default:
			if r.fellBack[index] {
				node.FallBack("")
			}
			s.Nodes[index] = shrunk(node, needs)
			for _, pad := range outputs {
				note(pad)
			}
		}
	}
	through := func(pad lavfi.Pad) lavfi.Pad {
		if noter, found := noted[pad]; found {
			return noter
		}
		return pad
	}
	for index := range r.graph.Nodes {
		s.Nodes[index].Inputs = slices.Clone(s.Nodes[index].Inputs)
		for i, pad := range s.Nodes[index].Inputs {
			s.Nodes[index].Inputs[i] = through(pad)
		}
	}
	for i := range s.Outputs {
		s.Outputs[i].From = through(s.Outputs[i].From)
	}
	return &s
}

// shrunk returns a real filter of the skeleton's, with as little as it can have to do.
func shrunk(node wiring.Node, needs lavfi.Resumption) wiring.Node {
	switch {
	case needs.Relation == lavfi.OneForOne && len(node.OutputMedia) > 1:
		node.Name, node.Arguments = "split", []lavfi.Argument{{Key: "outputs", Value: fmt.Sprint(len(node.OutputMedia))}}
	case len(node.Inputs) == 0 && node.HasOption("size"):
		node.Arguments = append(slices.Clip(node.Arguments), lavfi.Argument{Key: "size", Value: fmt.Sprintf("%dx%[1]d", Side)})
	}
	return node
}

func standInNode(traits filter.Traits, hasFallback bool, inputs []lavfi.Pad, notes *times) wiring.Node {
	traits.Inputs = slices.Repeat([]filter.Pad{{Pixels: []frame.PixelFormat{Pixel}}}, len(inputs))
	// It never falls back, but the planner asks libavfilter which formats a fallback would choose.
	fallback := lavfi.Use("hflip")
	if len(inputs) > 1 {
		fallback = lavfi.Use("mix", "inputs", fmt.Sprint(len(inputs)))
	}
	fallback.Inputs, fallback.OutputMedia = inputs, []frame.MediaType{frame.Video}
	return wiring.Node{Filter: fallback, Native: standIn{traits, notes}, Traits: traits, HasFallback: hasFallback}
}

// standIn pairs its inputs as the filter that it stands for does, and passes the main one on.
type standIn struct {
	traits filter.Traits
	notes  *times
}

func (standIn) Options() []filter.Option { return nil }

func (s standIn) Traits() filter.Traits { return s.traits }

func (standIn) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

func (s standIn) Open(filter.Setup) (filter.Processor, error) { return s, nil }

func (s standIn) Process(in filter.Input, emit filter.Emit) error {
	s.notes.add(in.Frames[0])
	emit(in.Frames[0].Ref())
	return nil
}

func (standIn) Flush(filter.Emit) error { return nil }

func (standIn) Close() error { return nil }
