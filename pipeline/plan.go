package pipeline

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph"
)

// Plan says how a job will be done. It is read-only.
type Plan struct {
	Decoders []Coder
	// Graphs has the job's Graphs, and then one for each stream that is encoded without them.
	Graphs   []*graph.Plan
	Encoders []Coder
}

// Coder says what decodes a stream of an input, or encodes one of an output.
type Coder struct {
	File   string `json:"file"`
	Stream int    `json:"stream"`
	// Name is libav's name for it, "NVDEC", Copy, or "none" for the Frames of an Output.
	Name string `json:"name"`
	// Reason says why NVDEC or NVENC is not used, where it might have been.
	Reason string `json:"reason,omitempty"`
}

// Plan returns what Open has decided.
func (p *Pipeline) Plan() Plan {
	var plan Plan
	for _, decoded := range p.decoded() {
		plan.Decoders = append(plan.Decoders, decoded.coder)
	}
	for _, g := range p.graphs {
		plan.Graphs = append(plan.Graphs, g.plan)
	}
	for _, t := range p.tracks() {
		plan.Encoders = append(plan.Encoders, t.coder())
	}
	return plan
}

func (c Coder) because() string {
	if c.Reason == "" {
		return ""
	}
	return ", because " + c.Reason
}

// String returns the plan as text for people.
func (p Plan) String() string {
	var text strings.Builder
	list := func(verb string, coders []Coder) {
		for _, c := range coders {
			fmt.Fprintf(&text, "%s stream %d of %s: %s%s\n", verb, c.Stream, c.File, c.Name, c.because())
		}
	}
	list("decode", p.Decoders)
	for _, g := range p.Graphs {
		fmt.Fprintf(&text, "\n%s\n", strings.TrimRight(g.String(), "\n"))
	}
	text.WriteString("\n")
	list("encode", p.Encoders)
	return strings.TrimLeft(text.String(), "\n")
}

// JSON returns the plan as an object with the lists "decoders", "graphs" and "encoders".
func (p Plan) JSON() []byte {
	graphs := []json.RawMessage{}
	for _, g := range p.Graphs {
		graphs = append(graphs, g.JSON())
	}
	text, _ := json.MarshalIndent(struct { // strings, numbers and valid JSON cannot fail
		Decoders []Coder           `json:"decoders"`
		Graphs   []json.RawMessage `json:"graphs"`
		Encoders []Coder           `json:"encoders"`
	}{append([]Coder{}, p.Decoders...), graphs, p.Encoders}, "", "  ")
	return append(text, '\n')
}

// Graphviz returns each of the graphs in the dot language.
func (p Plan) Graphviz() string {
	var text strings.Builder
	for _, g := range p.Graphs {
		text.WriteString(g.Graphviz())
	}
	return text.String()
}

// announce logs the choices that a user would want to know of.
func (p *Pipeline) announce() {
	logger := p.job.Logger
	if slices.ContainsFunc(p.tracks(), func(t *track) bool { return t.encoder != nil && !t.isAudio() }) {
		logger.Info("device: " + p.job.Device.Name() + p.whyNoGPU())
	}
	for _, decoded := range p.decoded() {
		if c := decoded.coder; c.Name == nvdecName || c.Reason != "" {
			logger.Info(fmt.Sprintf("decoding %s with %s%s", c.File, c.Name, c.because()))
		}
	}
	for _, out := range p.outputs {
		out.announce(p.job.Graphs)
	}
}
