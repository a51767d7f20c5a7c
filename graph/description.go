// Package graph runs FFmpeg-style filter graphs, in which native filters and libavfilter's mix freely.
//
// Parse or Build makes a Description, and New plans and opens it for inputs of known formats. A Graph
// is passive: Send only queues a frame, and Receive does the work, on the caller's goroutine.
package graph

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/syntax"
)

// Description is a graph whose filters, options and links are sound. It is safe for concurrent use,
// and can be planned and opened any number of times.
type Description struct {
	text   string
	wiring *wiring.Graph
}

// String returns the graph string.
func (d *Description) String() string { return d.text }

// Inputs lists the open inputs in the order written. Those that share a label are one input.
func (d *Description) Inputs() []Port { return ports(d.wiring.Inputs, d.wiring.Outputs) }

// Outputs lists the open outputs in the order written.
func (d *Description) Outputs() []Port { return ports(d.wiring.Outputs, d.wiring.Inputs) }

// SetsOption reports whether the graph gives a value, by name or by position, to an option of a filter
// that is called as in Graph.SetOptions.
func (d *Description) SetsOption(filter, option string) bool {
	return slices.ContainsFunc(d.wiring.Nodes, func(n wiring.Node) bool { return n.IsCalled(filter) && n.Sets(option) })
}

// Port is an open input or output of a graph.
type Port struct {
	// Label is what stands between the brackets, or "".
	Label string
	Media frame.MediaType

	at       syntax.Place
	opposite []wiring.Port
}

func ports(wired, opposite []wiring.Port) []Port {
	list := make([]Port, len(wired))
	for i, port := range wired {
		list[i] = Port{port.Label, port.Media, port.At, opposite}
	}
	return list
}

// Reject returns an *Error that points at a port for which the caller has no stream or no use. It
// suggests the nearest of the valid labels and of those that the graph leaves open on the other side.
func (p Port) Reject(problem string, valid ...string) error {
	var labels []string
	for _, port := range p.opposite {
		if port.Label != "" {
			labels = append(labels, port.Label)
		}
	}
	hint := ""
	if p.Label != "" {
		hint = syntax.Suggest(p.Label, append(labels, valid...))
	}
	return published(p.at.Errorf("%s%s", problem, hint))
}

// chain reads filters that are to stand before an input or after an output.
func (d *Description) chain(filters []Filter, port wiring.Port) (*wiring.Graph, error) {
	if len(filters) == 0 {
		return nil, nil
	}
	rules := d.wiring.Rules
	built, err := Parser{Natives: rules.Natives, Limits: Limits{FrameSide: rules.Limits.FrameSide, FramePixels: rules.Limits.FramePixels}}.
		Build(Chain{Filters: filters})
	if err != nil {
		return nil, err
	}
	chain := built.wiring
	if !chain.IsChain() || chain.Inputs[0].Media != port.Media || chain.Outputs[0].Media != port.Media {
		return nil, &Error{Err: fmt.Errorf("%s does not take one %v stream and give one", built, port.Media)}
	}
	return chain, nil
}
