// Package pipeline runs whole jobs: it reads files, devices and streams, decodes them, filters them
// with package graph, and encodes and writes the result. With a GPU, pictures go from NVDEC through
// the filters to NVENC without visiting the host; each of the two falls back to software.
//
// Every input, decoder and encoder has a goroutine, and the filters run on the one that calls Run.
// The queues between them are short, so the slowest stage sets the pace. Only a capture device that is
// faster than that drops frames.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
)

// Run does a job from start to end.
func Run(ctx context.Context, job Job) error {
	p, err := Open(ctx, job)
	if err != nil {
		return err
	}
	defer p.Close()
	return p.Run(ctx)
}

// Pipeline is a job that has been opened. Stop and Stats may be called at any time from any
// goroutine; the other methods are for one goroutine.
type Pipeline struct {
	job        Job
	ownsDevice bool
	inputs     []*input
	graphs     []*filterGraph
	outputs    []*output

	// life ends with the first failure, as its cause. reading also ends when no more input is wanted.
	life, reading     context.Context
	fail, stopReading context.CancelCauseFunc
	readers, encoders sync.WaitGroup
	used, closed      bool
}

// Open checks the job, reads the first frame of each stream in use, plans the graphs and opens the
// encoders. It writes nothing. ctx bounds only this call. The caller closes the Pipeline.
func Open(ctx context.Context, job Job) (*Pipeline, error) {
	p := &Pipeline{job: job}
	p.job.Logger = cmp.Or(job.Logger, slog.Default())
	if job.Filters == nil {
		p.job.Filters = filters.All()
	}
	p.life, p.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	p.reading, p.stopReading = context.WithCancelCause(p.life)
	if err := p.during(ctx, p.open); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// during does work that ctx can cancel, and returns the first failure, whichever goroutine met it.
func (p *Pipeline) during(ctx context.Context, work func() error) error {
	defer context.AfterFunc(ctx, func() { p.fail(context.Cause(ctx)) })()
	if err := cmp.Or(context.Cause(ctx), context.Cause(p.life)); err != nil {
		return err
	}
	err := work()
	if err == nil {
		return nil
	}
	p.fail(err)
	return context.Cause(p.life)
}

func (p *Pipeline) open() (err error) {
	if len(p.job.Outputs) == 0 {
		return invalid("the job has no output")
	}
	for _, text := range p.job.Graphs {
		if _, err := p.addGraph(text); err != nil {
			return err
		}
	}
	if p.job.Device == nil {
		if p.job.Device, err = hwctx.Open(hwctx.Config{}); err != nil {
			return err
		}
		p.ownsDevice = true
	}
	for _, stage := range []func() error{p.openFiles, p.connect, p.startReading, p.settle} {
		if err := stage(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) openFiles() error {
	for index, settings := range p.job.Inputs {
		in, err := openInput(p.reading, index, settings)
		if err != nil {
			return err
		}
		p.inputs = append(p.inputs, in)
	}
	for _, settings := range p.job.Outputs {
		if slices.ContainsFunc(p.outputs, func(other *output) bool { return other.target.isNamed(settings.URL) }) {
			return invalid("%s is named as an output twice", settings.URL)
		}
		out, err := newOutput(p.life, settings, p.inputs)
		if err != nil {
			return err
		}
		p.outputs = append(p.outputs, out)
	}
	return nil
}

func (p *Pipeline) spawn(ctx context.Context, group *sync.WaitGroup, work func(context.Context) error) {
	group.Go(func() {
		// What goes wrong after the work was called off is only the result of that.
		if err := work(ctx); err != nil && ctx.Err() == nil {
			p.fail(err)
		}
	})
}

func (p *Pipeline) startReading() error {
	for _, in := range p.inputs {
		p.spawn(p.reading, &p.readers, newReader(in, p.job.Logger).run)
	}
	for _, source := range p.sources() {
		var ctx context.Context
		ctx, source.cancel = context.WithCancel(p.reading)
		p.spawn(ctx, &p.readers, source.run)
	}
	for _, source := range p.sources() {
		if err := source.prime(p.reading); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) settle() error {
	for _, g := range p.graphs {
		if err := g.settle(p.job); err != nil {
			return err
		}
	}
	for _, out := range p.outputs {
		if err := out.checkOptionsTaken(); err != nil {
			return out.failure(err)
		}
	}
	return nil
}

// Run does the job, and may be called once. If it fails or ctx ends, the files that it would have
// replaced are as they were.
func (p *Pipeline) Run(ctx context.Context) error {
	if p.used {
		return errors.New("the pipeline has run already, or is closed")
	}
	p.used = true
	return p.during(ctx, func() error {
		for _, stage := range []func() error{p.begin, p.process, p.finish} {
			if err := stage(); err != nil {
				return err
			}
		}
		return nil
	})
}

func (p *Pipeline) begin() (err error) {
	for _, out := range p.outputs {
		if err := out.begin(); err != nil {
			return err
		}
	}
	for _, g := range p.graphs {
		if g.running, err = graph.New(g.description, g.config); err != nil {
			return err
		}
	}
	p.announce()
	return nil
}

func (p *Pipeline) process() error {
	for _, in := range p.inputs {
		if in.mayDropLate() {
			in.dropsLate.Store(true)
		}
	}
	for _, t := range p.tracks() {
		if t.encoder != nil {
			p.spawn(p.life, &p.encoders, t.encoder.run)
		}
	}
	if err := p.schedule(p.reading); err != nil && !errors.Is(context.Cause(p.reading), errStopped) {
		return err
	}
	p.stopReading(errStopped)
	for _, t := range p.tracks() {
		if !t.ended {
			_ = t.endIfDone(io.EOF)
		}
	}
	p.encoders.Wait()
	p.readers.Wait()
	p.warnOfDrops()
	return context.Cause(p.life)
}

// finish renames the files only when all are whole.
func (p *Pipeline) finish() error {
	for _, g := range p.graphs {
		if err := g.close(); err != nil {
			return err
		}
	}
	for _, out := range p.outputs {
		if err := out.finish(); err != nil {
			return err
		}
	}
	for _, out := range p.outputs {
		if err := out.target.commit(); err != nil {
			return out.failure(err)
		}
	}
	return nil
}

// Stop makes Run finish the outputs with what they have got so far, and return nil.
func (p *Pipeline) Stop() { p.stopReading(errStopped) }

// Close ends all goroutines, frees everything and removes unfinished files.
func (p *Pipeline) Close() {
	if p.closed {
		return
	}
	p.used, p.closed = true, true
	p.fail(context.Canceled)
	p.encoders.Wait()
	p.readers.Wait()
	for _, out := range p.outputs {
		out.close()
	}
	for _, g := range p.graphs {
		_ = g.close() // the run has failed or never began, so what a filter has yet to write does not matter
	}
	for _, in := range p.inputs {
		in.close()
	}
	if p.ownsDevice {
		_ = p.job.Device.Close()
	}
}

func (p *Pipeline) sources() []*source {
	var sources []*source
	for _, in := range p.inputs {
		sources = append(sources, in.sources...)
	}
	return sources
}

func (p *Pipeline) tracks() []*track {
	var tracks []*track
	for _, out := range p.outputs {
		tracks = append(tracks, out.tracks...)
	}
	return tracks
}
