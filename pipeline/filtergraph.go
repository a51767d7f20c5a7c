package pipeline

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// filterGraph is a graph with what feeds each of its inputs and takes each of its outputs.
type filterGraph struct {
	text        string
	description *graph.Description
	inlets      []*inlet
	tracks      []*track

	config graph.Config
	plan   *graph.Plan
	// running is set once, under the pipeline's lock, and stays set after close.
	running *graph.Graph
	closed  bool
	// fedForOthers marks a graph that has been sent a frame for which it did not ask.
	fedForOthers bool
	// fed counts the frames that it has been sent.
	fed      atomic.Int64
	activity *activity
}

func kindOf(media frame.MediaType) av.StreamKind {
	if media == frame.Audio {
		return av.AudioStream
	}
	return av.VideoStream
}

func (p *Pipeline) addGraph(text string) (*filterGraph, error) {
	description, err := graph.Parser{Natives: p.job.Filters, Limits: p.job.Limits, Confinement: p.job.Confinement}.Parse(text)
	if err != nil {
		return nil, err
	}
	g := &filterGraph{text: text, description: description, activity: &p.activity, tracks: make([]*track, len(description.Outputs()))}
	p.graphs = append(p.graphs, g)
	return g, nil
}

// settle plans the graph and opens its encoders. What an encoder takes shapes the plan, and the plan
// decides whether it opens, so when NVENC gives way to software both are done again.
func (g *filterGraph) settle(job Job) error {
	g.config = graph.Config{Device: job.Device, Logger: job.Logger, NoFuse: job.NoFuse, Threads: job.FilterThreads}
	if job.Device.Kind() == hwctx.CUDA {
		g.config.Placement = graph.OnCUDA
	}
	for _, inlet := range g.inlets {
		g.config.Inputs = append(g.config.Inputs, inlet.description())
	}
	for _, t := range g.tracks {
		if err := t.consumer.choose(job.Device); err != nil {
			return t.output.failure(err)
		}
	}
	err := errFellBack
	for errors.Is(err, errFellBack) {
		err = g.planAndOpen()
	}
	return err
}

func (g *filterGraph) planAndOpen() (err error) {
	g.config.Outputs = make([]graph.Output, len(g.tracks))
	for port, t := range g.tracks {
		if g.config.Outputs[port], err = t.consumer.needs(); err != nil {
			return t.output.failure(err)
		}
	}
	if g.plan, err = graph.NewPlan(g.description, g.config); err != nil {
		return err
	}
	for port, t := range g.tracks {
		format, rate := g.plan.Output(port)
		if err := t.consumer.prepare(format, rate); err != nil {
			return t.output.failure(err)
		}
	}
	return nil
}

func (g *filterGraph) open() (err error) {
	if g.running == nil {
		g.running, err = graph.New(g.description, g.config)
	}
	return err
}

func (g *filterGraph) close() error {
	if g.running == nil || g.closed {
		return nil
	}
	g.closed = true
	for _, inlet := range g.inlets {
		if standIn, ok := inlet.supply.(*standIn); ok {
			standIn.close()
		}
	}
	return g.running.Close()
}

func (g *filterGraph) hasPictures() bool {
	ports := slices.Concat(g.description.Inputs(), g.description.Outputs())
	return slices.ContainsFunc(ports, func(port graph.Port) bool { return port.Media == frame.Video })
}

// joins reports whether the graph has streams of other inputs than this one.
func (g *filterGraph) joins(in *input) bool {
	return slices.ContainsFunc(g.inlets, func(i *inlet) bool { return i.input != in })
}

func (g *filterGraph) hasSource() bool {
	return slices.ContainsFunc(g.inlets, func(i *inlet) bool { return i.input.Source != nil })
}
