// Package wiring turns a graph string into filters with checked options, joined by their labels.
package wiring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
)

// Graph is a graph that is sound apart from its formats. It does not change once made.
type Graph struct {
	// Nodes are in the order in which they were written.
	Nodes           []Node
	Inputs, Outputs []Port
	ScalerFlags     string
	// labels lists the labels that filters give to their outputs.
	labels []string
	Rules  Rules
}

// Node is one use of a filter. A Pad in its Inputs counts Nodes, or the graph's Inputs.
type Node struct {
	// Filter has Arguments only if Native is nil, or with HasFallback.
	lavfi.Filter
	inputMedia []frame.MediaType
	Native     filter.Filter
	// Traits are those of Native, kept so that planning need not call an application's code for them.
	Traits filter.Traits
	// Definition made Native, and Settings are the options that it was given.
	Definition filter.Definition
	Settings   []lavfi.Argument
	// Enable is a native filter's option of that name, or has no text.
	Enable filter.Expression
	// HasFallback says that the planner may still run libavfilter's Filter in place of Native.
	HasFallback bool
	// Forced says that the user wrote lavfi.NAME.
	Forced bool
	// ForFields is why the planner has inserted or changed the filter for interlaced pictures.
	ForFields string
	// Why explains a filter that runs in another way than its name suggests.
	Why string
	// ID tells the filter from all others, in each plan of a running graph.
	ID int
	// Missed counts the moments that came before the first of a native filter that starts in mid-stream.
	Missed int64
	// Turns says that the filter is one of those that turn an input upright.
	Turns bool
	// Alpha is set by the planner.
	Alpha AlphaRole
	// Joined says that the filter must share a run with those that it feeds.
	Joined bool
}

// AlphaRole is the part that a filter has in keeping alpha right.
type AlphaRole int

// The roles. Most filters have none.
const (
	WeighsAlpha AlphaRole = iota + 1 // a native filter that does not fall back, since libavfilter's would leave a fringe
	HelpsAlpha                       // it was inserted beside one of the user's
	LosesAlpha                       // something further on uses the alpha that it drops
)

// FallBack hands a node that has a fallback to libavfilter.
func (n *Node) FallBack(why string) {
	n.Native, n.Settings, n.HasFallback, n.Why = nil, nil, false, why
}

// Has reports whether the filter that is to run has a trait, be it a native one or libavfilter's.
func (n Node) Has(trait lavfi.Traits) bool {
	if n.Native == nil || trait == lavfi.MapsTones { // which the name tells
		return n.Filter.Has(trait)
	}
	return trait == lavfi.TimeInvariant && n.Traits.TimeInvariant && n.Enable.Text == "" || trait == lavfi.MakesAlpha && n.Traits.MakesAlpha
}

// IsInserted reports whether the filter is not one that the user wrote.
func (n Node) IsInserted() bool { return n.At == syntax.Place{} }

// Port is an open input or output of a graph.
type Port struct {
	Label string
	Media frame.MediaType
	At    syntax.Place
	// From is where the stream of an output comes from.
	From lavfi.Pad
}

// Parse reads a graph string. Its errors are of type *syntax.Error.
func Parse(text string, rules Rules) (*Graph, error) {
	rules.Limits = rules.Limits.WithDefaults()
	parsed, err := rules.parse(text)
	if err != nil {
		return nil, err
	}
	l := linker{graph: &Graph{ScalerFlags: parsed.ScalerFlags, Rules: rules}, Rules: rules}
	settleSubtitleAlpha(parsed.Chains)
	for _, chain := range parsed.Chains {
		plain, err := withoutHardwareSpellings(rules.withScaleDefaults(chain))
		if err != nil {
			return nil, err
		}
		if err := l.addChain(plain); err != nil {
			return nil, err
		}
	}
	if err := l.finish(); err != nil {
		return nil, err
	}
	return l.graph, nil
}

func (r Rules) withScaleDefaults(chain []syntax.Filter) []syntax.Filter {
	const flagsPlace = 2
	for i, f := range chain {
		for _, fallback := range r.ScaleDefaults {
			isGiven := slices.ContainsFunc(f.Arguments, func(a syntax.Argument) bool { return a.Key.Text == fallback.Key.Text }) ||
				fallback.Key.Text == "flags" && len(f.Arguments) > flagsPlace && f.Arguments[flagsPlace].Key.Text == ""
			if strings.TrimPrefix(f.Name.Text, "lavfi.") == "scale" && !isGiven {
				fallback.Key.At, fallback.Value.At = f.Name.At, f.Name.At
				chain[i].Arguments = append(chain[i].Arguments, fallback)
			}
		}
	}
	return chain
}

// Inserted returns one filter for the planner to insert, without its inputs. No confinement applies to it.
func (r Rules) Inserted(text string) (Node, error) {
	chain, err := Parse(text, Rules{Natives: r.Natives})
	if err != nil {
		return Node{}, err
	}
	node := chain.Nodes[0]
	node.At, node.Instance = syntax.Place{}, node.Name
	return node, nil
}

// parse takes a graph string apart, and refuses what its text alone shows to be against the rules.
func (r Rules) parse(text string) (syntax.Graph, error) {
	if err := r.checkLength("graph", text); err != nil {
		return syntax.Graph{}, &syntax.Error{Err: err}
	}
	if offset := strings.IndexByte(text, 0); offset >= 0 {
		return syntax.Graph{}, &syntax.Error{At: syntax.Place{Graph: text, Offset: offset}, Err: errNUL}
	}
	parsed, err := syntax.Parse(text)
	if err != nil {
		return parsed, err
	}
	if err := cmp.Or(r.Limits.CheckExpression(parsed.ScalerFlags), r.Policy.ScalerFlags(parsed.ScalerFlags)); err != nil {
		return parsed, &syntax.Error{At: syntax.Place{Graph: text}, Err: err}
	}
	count := 0
	for _, chain := range parsed.Chains {
		for _, f := range chain {
			count++
			if err := r.checkCount(count); err != nil {
				return parsed, &syntax.Error{At: f.Name.At, Err: err}
			}
		}
	}
	return parsed, nil
}

// Surround returns the graph with a chain of inserted filters before some inputs and after some
// outputs. Each chain is nil, or a graph of one input and one output.
func (g *Graph) Surround(before, after []*Graph) *Graph {
	out := *g
	out.Nodes, out.Outputs = slices.Clone(g.Nodes), slices.Clone(g.Outputs)
	entries := make([]lavfi.Pad, len(before))
	for i, chain := range before {
		entries[i] = out.splice(lavfi.Pad{Filter: lavfi.FromInput, Index: i}, chain)
	}
	for i, node := range g.Nodes {
		out.Nodes[i].Inputs = slices.Clone(node.Inputs)
		for j, pad := range node.Inputs {
			if pad.Filter == lavfi.FromInput {
				out.Nodes[i].Inputs[j] = entries[pad.Index]
			}
		}
	}
	for i, port := range g.Outputs {
		if port.From.Filter == lavfi.FromInput {
			out.Outputs[i].From = entries[port.From.Index]
		}
	}
	for i, chain := range after {
		out.Outputs[i].From = out.splice(out.Outputs[i].From, chain)
	}
	return &out
}

func (g *Graph) splice(from lavfi.Pad, chain *Graph) lavfi.Pad {
	if chain == nil {
		return from
	}
	for _, node := range chain.Nodes {
		node.Inputs, node.At, node.Instance = []lavfi.Pad{from}, syntax.Place{}, node.Name
		from = lavfi.Pad{Filter: len(g.Nodes)}
		g.Nodes = append(g.Nodes, node)
	}
	return from
}

// IsChain reports whether every filter has one input and one output, and feeds the next.
func (g *Graph) IsChain() bool {
	return len(g.Inputs) == 1 && !slices.ContainsFunc(g.Nodes, func(n Node) bool {
		return len(n.Inputs) != 1 || len(n.OutputMedia) != 1
	})
}

// Uses reports whether any of the graph's filters has a trait.
func (g *Graph) Uses(trait lavfi.Traits) bool {
	return slices.ContainsFunc(g.Nodes, func(n Node) bool { return n.Has(trait) })
}

// OutputsOf lists the outputs of a node.
func (g *Graph) OutputsOf(node int) []lavfi.Pad {
	pads := make([]lavfi.Pad, len(g.Nodes[node].OutputMedia))
	for i := range pads {
		pads[i] = lavfi.Pad{Filter: node, Index: i}
	}
	return pads
}

// MediaOf returns what a stream carries.
func (g *Graph) MediaOf(pad lavfi.Pad) frame.MediaType {
	if pad.Filter == lavfi.FromInput {
		return g.Inputs[pad.Index].Media
	}
	return g.Nodes[pad.Filter].OutputMedia[pad.Index]
}

// IsFeedback reports whether an input of the node is the one through which a cycle may close.
func (n Node) IsFeedback(input int) bool { return n.Name == "feedback" && input == 1 }

// Order lists the nodes so that each comes after those that feed it.
func (g *Graph) Order() ([]int, error) {
	const unseen, open, done = 0, 1, 2
	state := make([]byte, len(g.Nodes))
	var order []int
	var visit func(index int) error
	visit = func(index int) error {
		node := g.Nodes[index]
		if state[index] == open {
			return node.At.Errorf("%s is fed by its own output; a graph can loop only through the feedback filter", node.Name)
		}
		if state[index] == unseen {
			state[index] = open
			for input, pad := range node.Inputs {
				if pad.Filter == lavfi.FromInput || node.IsFeedback(input) {
					continue
				}
				if err := visit(pad.Filter); err != nil {
					return err
				}
			}
			state[index], order = done, append(order, index)
		}
		return nil
	}
	for index := range g.Nodes {
		if err := visit(index); err != nil {
			return nil, err
		}
	}
	return order, nil
}
