package pipeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
)

// Plan says how a job will be done. It is read-only.
type Plan struct {
	Decoders []Coder
	// Graphs has the job's Graphs, and then one for each stream that is encoded without them.
	Graphs   []*graph.Plan
	Encoders []Coder
	// Chunks is nil, unless the caller sets it to have the cuts shown too.
	Chunks *Chunks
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

// Plan returns what Open has decided, and then what AddOutput has for the outputs that the job has now.
func (p *Pipeline) Plan() Plan {
	var plan Plan
	for _, in := range p.inputs {
		for _, d := range in.decoders {
			plan.Decoders = append(plan.Decoders, Coder{File: in.Name, Stream: d.Stream.Index, Name: d.Name, Reason: d.Reason})
		}
		for _, painter := range in.painters {
			plan.Decoders = append(plan.Decoders, Coder{File: in.Name, Stream: painter.Stream.Index, Name: painter.Codec.Name()})
		}
	}
	for _, job := range append([]*Pipeline{p}, p.roster.added()...) {
		for _, g := range job.graphs {
			plan.Graphs = append(plan.Graphs, g.plan)
		}
		for _, t := range job.tracks {
			plan.Encoders = append(plan.Encoders, t.coder())
		}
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
	if list("encode", p.Encoders); p.Chunks != nil {
		fmt.Fprintf(&text, "\nrun as %v\n", p.Chunks)
	}
	return strings.TrimLeft(text.String(), "\n")
}

// JSON returns the plan as an object with the lists "decoders", "graphs" and "encoders", and any "chunks".
func (p Plan) JSON() []byte {
	graphs := []json.RawMessage{}
	for _, g := range p.Graphs {
		graphs = append(graphs, g.JSON())
	}
	text, _ := json.MarshalIndent(struct { // strings, numbers and valid JSON cannot fail
		Decoders []Coder           `json:"decoders"`
		Graphs   []json.RawMessage `json:"graphs"`
		Encoders []Coder           `json:"encoders"`
		Chunks   *shownChunks      `json:"chunks,omitempty"`
	}{append([]Coder{}, p.Decoders...), graphs, p.Encoders, p.Chunks.shown()}, "", "  ")
	return append(text, '\n')
}

type shownChunks struct {
	Count int `json:"count"`
	// Starts are in seconds.
	Starts []float64 `json:"starts,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

func (c *Chunks) shown() *shownChunks {
	if c == nil {
		return nil
	}
	shown := &shownChunks{Count: max(len(c.Starts()), 1), Reason: c.Reason()}
	for _, start := range c.Starts() {
		shown.Starts = append(shown.Starts, start.Seconds())
	}
	return shown
}

// Graphviz returns each of the graphs in the dot language.
func (p Plan) Graphviz() string {
	var text strings.Builder
	for _, g := range p.Graphs {
		text.WriteString(g.Graphviz())
	}
	return text.String()
}

func (t *track) coder() Coder {
	coder := Coder{File: t.output.String(), Stream: t.Stream.Index(), Name: Copy}
	if t.pick.graph != nil || t.converter != nil {
		coder.Name = cmp.Or(t.Encoder, "none")
	}
	if t.encoder != nil && t.encoder.Fallback != nil {
		coder.Reason = t.encoder.Fallback.Error()
	}
	return coder
}

// announce logs the choices that a user would want to know of.
func (p *Pipeline) announce() {
	if slices.ContainsFunc(p.tracks, (*track).encodesVideo) {
		p.env.Infof("device: %s%s", p.job.Device.Name(), p.whyNoGPU())
	}
	for _, c := range p.Plan().Decoders {
		if c.Name == decode.NVDEC || c.Name == decode.VAAPI || c.Reason != "" {
			p.env.Infof("decoding %s with %s%s", c.File, c.Name, c.because())
		}
	}
	for _, out := range p.outputs {
		settles := slices.ContainsFunc(p.graphs[:len(p.job.Graphs)], (*filterGraph).settles)
		for _, t := range out.tracks {
			if t.encodesVideo() {
				t.encoder.Announce(out.String())
				settles = settles || t.pick.graph.settles()
			}
		}
		if out.hasSettings(func(s StreamSettings) bool { return s.Video.Refresh }) && !settles {
			p.env.Warnf("%s is refreshed only behind band_hash with its option settle, such as band_hash=drop=1:settle=0.5", out)
		}
		out.writer.Announce()
	}
}

// describe gives the application a text, if it wants them.
func (p *Pipeline) describe(text func() string) {
	if p.job.Describe != nil {
		p.job.Describe(p.secrets.Hide(text()))
	}
}

// routes says where each stream of the outputs comes from, in FFmpeg's words.
func (p *Pipeline) routes() string {
	text := "Stream mapping:\n"
	for _, t := range p.tracks {
		from, how := "filters", t.coder().Name
		if s := t.pick.stream; s != nil {
			if from = fmt.Sprintf("Stream #%d:%d", t.pick.input.index, s.Index); how != Copy {
				how = fmt.Sprintf("%v -> %s", s.Codec, how)
			}
		}
		text += fmt.Sprintf("  %s -> #%d:%d (%s)\n", from, slices.Index(p.outputs, t.output), t.Stream.Index(), how)
	}
	return text
}

func (g *filterGraph) settles() bool { return g.description.SetsOption("band_hash", "settle") }
