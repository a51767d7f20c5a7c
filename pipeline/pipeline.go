// Package pipeline runs whole jobs: it reads files, devices and streams, decodes them, filters them
// with package graph, and encodes and writes the result. With a GPU, pictures go from NVDEC through
// the filters to NVENC without visiting the host; each of the two falls back to software.
//
// Every input, decoder and encoder has a goroutine, and the filters run on the one that calls Run.
// The queues between them are short, so the slowest stage sets the pace. Only a capture device that is
// faster than that drops frames, and a Source that asks to.
//
// An application pushes its own frames through a Source, and takes packets or frames from an Output.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/secret"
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

// Pipeline is a job that has been opened. Its methods may be called from any goroutine.
type Pipeline struct {
	job        Job
	ownsDevice bool
	inputs     []*input
	sources    []*Source
	inlets     []*inlet
	graphs     []*filterGraph
	outputs    []*output

	// life ends with the first failure, as its cause. reading also ends when no more input is wanted.
	life, reading      context.Context
	fail, stopReading  context.CancelCauseFunc
	decoders, encoders sync.WaitGroup
	scope, encoding    av.Scope
	files              jobFiles
	secrets            secret.Known
	// interrupted is set by Interrupt, and cutShort if that has kept the job from its end.
	interrupted atomic.Bool
	cutShort    bool
	// wake tells the scheduler that a live input has something new.
	wake signal
	holdUps

	// mu guards used and the opening of the graphs.
	mu      sync.Mutex
	used    bool
	running sync.WaitGroup
	closing sync.Once
}

// Open checks the job, reads the first frame of each stream in use, plans the graphs and opens the
// encoders. It does not wait for a Source, and writes nothing. ctx bounds only this call. The caller closes the Pipeline.
func Open(ctx context.Context, job Job) (*Pipeline, error) {
	p := &Pipeline{job: job, wake: newSignal(), secrets: secretsOf(job)}
	logger := cmp.Or(job.Logger, slog.Default())
	p.job.Logger = slog.New(discreetHandler{logger.Handler(), p.secrets})
	p.job.Limits = job.Limits.WithDefaults()
	if job.Filters == nil {
		p.job.Filters = filters.All()
	}
	p.life, p.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	p.reading, p.stopReading = context.WithCancelCause(p.life)
	p.files = p.newFiles(ctx)
	p.scope = av.NewScope(logger, p.secrets, p.files.access)
	p.scope.TakeFilterInputs(p.filterInputs())
	p.encoding = p.scope.WithAccess(p.files.encoders)
	err := cmp.Or(p.attachSources(), av.GateFiles())
	if err == nil {
		err = p.during(ctx, func() error { return p.scope.Claim(p.open) })
	}
	if err != nil {
		p.fail(err)
		p.Close()
		return nil, p.discreet(err)
	}
	return p, nil
}

// attachSources comes before all that can fail, so that no Push is left waiting for a job that never ran.
func (p *Pipeline) attachSources() (err error) {
	for index, in := range p.job.Inputs {
		switch {
		case in.Source == nil:
		case in.Source.attach(p.wake):
			p.sources = append(p.sources, in.Source)
		default:
			err = invalid("the Source of input %d has been used; each serves as one Input of one Job", index)
		}
	}
	return err
}

// during does work that ctx can cancel, and returns the first failure, whichever goroutine met it.
func (p *Pipeline) during(ctx context.Context, work func() error) error {
	defer context.AfterFunc(ctx, func() { p.fail(fault.Cause(ctx)) })()
	err := cmp.Or(fault.Cause(ctx), context.Cause(p.life))
	if err == nil {
		err = work()
	}
	if err == nil {
		return nil
	}
	p.fail(err)
	return context.Cause(p.life)
}

func (p *Pipeline) open() error {
	if len(p.job.Outputs) == 0 {
		return invalid("the job has no output")
	}
	for _, text := range p.job.Graphs {
		if _, err := p.addGraph(text); err != nil {
			return err
		}
	}
	stages := []func() error{
		p.confineOutputs, p.openDeviceEarly, p.openFiles, p.checkFiles, p.connect, p.settleDevice, p.startReading, p.settle, p.checkFiles,
	}
	for _, stage := range stages {
		if err := stage(); err != nil {
			return cmp.Or(p.lostInput(), err)
		}
	}
	return nil
}

func (p *Pipeline) openFiles() error {
	for index := range p.job.Inputs {
		in := p.newInput(index)
		p.inputs = append(p.inputs, in)
		done := p.warnIfSlowToStart(in)
		err := in.open(p.reading)
		if done(); err != nil {
			return in.failure(err)
		}
		in.protect(p.files.gate)
	}
	p.markFollowers()
	p.ignoreWhatCannotApply()
	for _, in := range p.inputs {
		if in.Repeat != 0 && in.pipe != nil {
			return in.failure(invalid("a pipe cannot be read again, so it cannot be repeated; name the file itself"))
		}
		if in.isLive() {
			in.wake, in.buffer.wake = p.wake, p.wake
		}
	}
	for _, settings := range p.job.Outputs {
		out, err := p.newOutput(settings)
		if err != nil {
			return err
		}
		p.outputs = append(p.outputs, out)
	}
	return nil
}

func (p *Pipeline) spawn(ctx context.Context, group *sync.WaitGroup, work func(context.Context) error) {
	group.Go(func() { p.supervise(ctx, work) })
}

func (p *Pipeline) supervise(ctx context.Context, work func(context.Context) error) {
	// What goes wrong after the work was called off is only the result of that.
	if err := work(ctx); err != nil && ctx.Err() == nil {
		p.fail(err)
	}
}

func (p *Pipeline) startReading() error {
	for _, in := range p.inputs {
		if in.Source == nil {
			reader := newReader(in, p.Stop)
			in.occupy(func() { p.supervise(p.reading, reader.run) })
		}
	}
	for _, decoded := range p.decoded() {
		decoded.decoder.offer(p.job.Device)
		var ctx context.Context
		ctx, decoded.cancel = context.WithCancel(p.reading)
		p.spawn(ctx, &p.decoders, decoded.run)
	}
	for _, decoded := range p.decoded() {
		done := p.warnIfSlowToStart(decoded.input)
		err := decoded.prime(p.reading)
		if done(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) settle() error {
	for _, g := range p.graphs {
		p.addStandIns(g)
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
// replaced are as they were, except that a live recording keeps what it has.
func (p *Pipeline) Run(ctx context.Context) error {
	if !p.claimRun() {
		return fmt.Errorf("the pipeline has run already, or is closed: %w", ErrClosed)
	}
	defer p.running.Done()
	err := p.during(ctx, func() error {
		if err := p.scope.Claim(p.begin); err != nil {
			return err
		}
		if err := p.process(); err != nil {
			return err
		}
		return cmp.Or(p.lostInput(), p.scope.Claim(p.finish))
	})
	err = p.discreet(err)
	p.stopSources(err)
	p.encoders.Wait() // so that no Output is called after Run has returned
	for _, out := range p.outputs {
		out.end()
	}
	return err
}

// claimRun reports true to its first caller, who must then mark p.running as done.
func (p *Pipeline) claimRun() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.used {
		return false
	}
	p.used = true
	p.running.Add(1)
	return true
}

func (p *Pipeline) stopSources(failure error) {
	for _, source := range p.sources {
		source.stop(failure)
	}
}

func (p *Pipeline) begin() error {
	p.shieldRecordings()
	for _, out := range p.outputs {
		if err := out.begin(); err != nil {
			return err
		}
	}
	if _, err := p.openGraphs(); err != nil {
		return err
	}
	if err := p.beginFiles(); err != nil {
		return err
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
		if t.consumer != nil {
			p.spawn(p.life, &p.encoders, func(ctx context.Context) error {
				return p.encoding.Claim(func() error { return t.consumer.run(ctx) })
			})
		}
	}
	s := newScheduler(p)
	err := s.schedule(p.reading)
	if errors.Is(err, errStopped) {
		p.cutShort = p.isCutShort()
		err = s.flush()
	}
	if err != nil {
		return err
	}
	p.Stop()
	p.encoders.Wait()
	p.decoders.Wait()
	p.warnOfDrops()
	return context.Cause(p.life)
}

// Close ends all goroutines, frees everything and removes unfinished files. A Run in progress returns
// ErrClosed, and Close waits for that, so an Output's callback must not call it.
func (p *Pipeline) Close() { p.closing.Do(p.close) }

func (p *Pipeline) close() {
	p.fail(ErrClosed)
	deadline := time.Now().Add(longestStuckCall)
	if p.claimRun() {
		p.running.Done()
	}
	p.running.Wait()
	p.stopSources(context.Cause(p.life))
	p.encoders.Wait()
	p.decoders.Wait()
	p.scope.Run(func() {
		for _, out := range p.outputs {
			out.close()
		}
		for _, g := range p.graphs {
			_ = g.close() // the run has failed or never began, so what a filter has yet to write does not matter
		}
		for _, in := range p.inputs {
			in.close(deadline)
		}
	})
	p.files.close()
	if p.ownsDevice {
		_ = p.job.Device.Close()
	} else if p.job.Device != nil {
		p.job.Device.AwaitReleases()
	}
	p.scope.Close()
	p.encoding.Close()
}

func (p *Pipeline) decoded() []*decodedStream {
	var decoded []*decodedStream
	for _, in := range p.inputs {
		decoded = append(decoded, in.decoded...)
	}
	return decoded
}

func (p *Pipeline) tracks() []*track {
	var tracks []*track
	for _, out := range p.outputs {
		tracks = append(tracks, out.tracks...)
	}
	return tracks
}
