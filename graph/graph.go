package graph

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/engine"
	"github.com/gofilter/gofilter/internal/gate"
)

// Graph is an open graph. One goroutine uses it at a time, but any may call Plan, SetOptions and Stats,
// also during and after Close. Once it has failed, Send and Receive return that error.
type Graph struct {
	plan   *Plan
	engine *engine.Engine
	entry  *Entry
}

// New plans and opens a graph, which the caller closes. A fault of the graph is an *Error.
func New(d *Description, config Config) (*Graph, error) {
	if config.Device == nil {
		return nil, errors.New("the Config has no Device")
	}
	plan, err := NewPlan(d, config)
	if err != nil {
		return nil, err
	}
	if config.Create == nil {
		config.Create = gate.CreateFreely
	}
	settings := engine.Config{
		Device: config.Device, Logger: cmp.Or(config.Logger, slog.Default()), Create: config.Create, Threads: config.Threads, Rules: d.wiring.Rules,
		InMidStream: config.Entry != nil,
	}
	for _, output := range config.Outputs {
		settings.Keeps = append(settings.Keeps, output.Keeps)
	}
	opened, err := engine.Open(plan.plan, settings)
	if err != nil {
		return nil, published(err)
	}
	return &Graph{plan, opened, config.Entry}, nil
}

// Plan returns the plan for the formats in the Config. It does not show what is planned after a change in mid-stream.
func (g *Graph) Plan() *Plan { return g.plan }

// Send queues a frame, which the caller still owns but must no longer write to. A frame with no
// timestamp follows the one before. It may differ from that one in size, format and orientation: see Input.Format.
// An input that is no longer wanted discards it.
func (g *Graph) Send(input int, f *frame.Frame) error {
	if g.entry.excludes(input, f) {
		return nil
	}
	return published(g.engine.Send(input, f))
}

// CloseInput says that an input has no more frames.
func (g *Graph) CloseInput(input int) { g.engine.CloseInput(input) }

// Wants reports whether a frame sent to an input could still reach an output.
func (g *Graph) Wants(input int) bool { return g.engine.Wants(input) }

// Receive runs the graph until an output has a frame, which the caller releases. It returns io.EOF at
// the end of the output, and a *NeedInputError instead of waiting. Frames may meanwhile gather at other
// outputs, so receive from the one that NextOutput names. No other error matches io.EOF, not even a filter's
// error or a cause of ctx that wraps it.
func (g *Graph) Receive(ctx context.Context, output int) (*frame.Frame, error) {
	f, needed, err := g.engine.Receive(ctx, output)
	if needed != engine.NoInput && err == nil {
		return nil, &NeedInputError{needed}
	}
	return f, published(err)
}

// NextOutput returns an output that has a frame or its end waiting, or else the one that is furthest
// behind in time. It returns false once each has given io.EOF or been closed.
func (g *Graph) NextOutput() (output int, ok bool) { return g.engine.NextOutput() }

// CloseOutput discards the frames of an output from now on, and stops the work that only it needed.
func (g *Graph) CloseOutput(output int) { g.engine.CloseOutput(output) }

// Close frees the graph and the frames in it. Frames that were received stay valid. It returns the errors of
// closing filters, including those that CloseOutput closed, unless Send or Receive has returned them.
func (g *Graph) Close() error { return published(g.engine.Close()) }
