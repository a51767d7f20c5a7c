package pipeline

import (
	"errors"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
	"github.com/gofilter/gofilter/pipeline/internal/encode"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
)

// filterGraph is a graph with the streams that feed it and the tracks that take its outputs.
type filterGraph struct {
	// Running, in Graph, is set once, under the pipeline's lock, and stays set after close.
	*schedule.Graph
	text        string
	description *graph.Description
	// streams has the one at each input.
	streams []inputStream
	tracks  []*track

	config graph.Config
	plan   *graph.Plan
	closed bool
	// In a job that is cut into chunks, it may start at an entry, or Running may be a rehearsal's.
	entry     *graph.Entry
	rehearsal *graph.Rehearsal
}

func kindOf(media frame.MediaType) av.StreamKind {
	if media == frame.Audio {
		return av.AudioStream
	}
	return av.VideoStream
}

func (p *Pipeline) addGraph(text string, scaleOptions []graph.Option) (*filterGraph, error) {
	parser := graph.Parser{Natives: p.job.Filters, Limits: p.env.Limits, Confinement: p.job.Confinement, ScaleOptions: scaleOptions, Devices: p.filterDevices()}
	description, err := parser.Parse(text)
	if err != nil {
		return nil, err
	}
	outputs := len(description.Outputs())
	g := &filterGraph{Graph: p.scheduler.AddGraph(outputs), text: text, description: description, tracks: make([]*track, outputs)}
	p.graphs = append(p.graphs, g)
	return g, nil
}

func (p *Pipeline) settle() error {
	for _, g := range p.graphs {
		if err := p.settleGraph(g); err != nil {
			return err
		}
	}
	for _, out := range p.outputs {
		if err := p.checkOptionsTaken(out); err != nil {
			return out.failure(err)
		}
	}
	return nil
}

// settleGraph plans a graph and opens its encoders. What an encoder takes shapes the plan, and the plan
// decides whether it opens, so when hardware gives way to software both are done again.
func (p *Pipeline) settleGraph(g *filterGraph) error {
	g.config = graph.Config{Device: p.job.Device, Logger: p.env.Logger, NoFuse: p.job.NoFuse, Threads: p.job.FilterThreads, Inputs: g.SettleInputs(), Entry: g.entry}
	for port, s := range g.streams {
		g.config.Inputs[port].Filters = slices.Concat(g.config.Inputs[port].Filters, s.settings().Filters)
	}
	if kind := p.job.Device.Kind(); kind == hwctx.CUDA || kind == hwctx.OpenCL {
		g.config.Placement = graph.OnCUDA
	}
	for _, t := range g.tracks {
		if err := p.addConsumer(t); err != nil {
			return t.output.failure(err)
		}
	}
	err := encode.ErrFellBack
	for errors.Is(err, encode.ErrFellBack) {
		err = g.planAndOpen()
	}
	return err
}

func (g *filterGraph) planAndOpen() (err error) {
	g.config.Outputs = make([]graph.Output, len(g.tracks))
	for port, t := range g.tracks {
		if g.config.Outputs[port], err = t.needs(); err != nil {
			return t.output.failure(err)
		}
	}
	if g.plan, err = graph.NewPlan(g.description, g.config); err != nil {
		return err
	}
	for port, t := range g.tracks {
		format, rate := g.plan.Output(port)
		if format.TimeBase, rate = t.Retime(format, rate); t.encoder == nil {
			continue
		}
		if err := t.encoder.Open(format, rate); err != nil {
			return t.output.failure(err)
		}
	}
	return nil
}

// openGraphs opens them when they are first needed, and not in Open, since filters may write files.
func (p *Pipeline) openGraphs() ([]*graph.Graph, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return nil, ErrClosed
	}
	var graphs []*graph.Graph
	for _, g := range p.graphs {
		var err error
		if g.config.Create = p.files.create; g.Running == nil {
			p.env.Scope.Run(func() { g.Running, err = graph.New(g.description, g.config) })
		}
		if err != nil {
			return nil, err
		}
		graphs = append(graphs, g.Running)
	}
	return graphs, nil
}

func (g *filterGraph) close() error {
	if g.Running == nil || g.closed {
		return nil
	}
	g.closed = true
	return g.Running.Close()
}

func (g *filterGraph) reads(in *input) bool {
	return slices.ContainsFunc(g.streams, func(s inputStream) bool { return s.input == in })
}

// renumbersSound reports whether the graph times sound by counting it, and so means to close its holes.
func (g *filterGraph) renumbersSound() bool {
	return slices.ContainsFunc(g.filtersNamed("asetpts"), func(f syntax.Filter) bool {
		return slices.ContainsFunc(f.Arguments, func(a syntax.Argument) bool { return lavfi.Renumbers(a.Value.Text) })
	})
}

func (g *filterGraph) filtersNamed(name string) []syntax.Filter {
	parsed, _ := syntax.Parse(g.text) // it has been parsed before
	return slices.DeleteFunc(slices.Concat(parsed.Chains...), func(f syntax.Filter) bool {
		return strings.TrimPrefix(f.Name.Text, "lavfi.") != name
	})
}

func (g *filterGraph) hasPictures() bool {
	ports := slices.Concat(g.description.Inputs(), g.description.Outputs())
	return slices.ContainsFunc(ports, func(port graph.Port) bool { return port.Media == frame.Video })
}
