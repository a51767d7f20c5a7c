package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// consumer is where a stream goes: an input of a node, or with toOutput an output of the graph.
type consumer struct{ node, index int }

const toOutput = -1

func consumersOf(graph *wiring.Graph) map[lavfi.Pad]consumer {
	consumers := map[lavfi.Pad]consumer{}
	for i, output := range graph.Outputs {
		consumers[output.From] = consumer{toOutput, i}
	}
	for index, node := range graph.Nodes {
		for i, pad := range node.Inputs {
			consumers[pad] = consumer{index, i}
		}
	}
	return consumers
}

// feeder returns where the stream that goes to a consumer comes from.
func (c consumer) feeder(graph *wiring.Graph) lavfi.Pad {
	if c.node == toOutput {
		return graph.Outputs[c.index].From
	}
	return graph.Nodes[c.node].Inputs[c.index]
}

// readFrom gives a consumer another stream, in a graph whose nodes are its own.
func (c consumer) readFrom(graph *wiring.Graph, pad lavfi.Pad) {
	if c.node == toOutput {
		graph.Outputs = slices.Clone(graph.Outputs)
		graph.Outputs[c.index].From = pad
		return
	}
	node := &graph.Nodes[c.node]
	node.Inputs = slices.Clone(node.Inputs)
	node.Inputs[c.index] = pad
}

// insert puts a filter of one input and one output before a consumer, and returns its number.
func (c consumer) insert(graph *wiring.Graph, node wiring.Node) int {
	index := len(graph.Nodes)
	node.Inputs, node.OutputMedia = []lavfi.Pad{c.feeder(graph)}, []frame.MediaType{graph.MediaOf(c.feeder(graph))}
	graph.Nodes = append(graph.Nodes, node)
	c.readFrom(graph, lavfi.Pad{Filter: index})
	return index
}

// branch splits the stream that goes to a consumer, and returns the new branch.
func (c consumer) branch(graph *wiring.Graph) lavfi.Pad {
	media := graph.MediaOf(c.feeder(graph))
	split := c.insert(graph, wiring.Node{Filter: useFor(media, "split")})
	graph.Nodes[split].OutputMedia = []frame.MediaType{media, media}
	return lavfi.Pad{Filter: split, Index: 1}
}

// useFor returns a filter for pictures, or its like for sound.
func useFor(media frame.MediaType, name string) lavfi.Filter {
	if media == frame.Audio {
		name = "a" + name
	}
	return lavfi.Use(name)
}
