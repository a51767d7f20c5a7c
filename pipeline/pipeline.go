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
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/demux"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// ErrInvalidJob is matched, with errors.Is, by the errors that say that the Job itself is wrong. A
// wrong graph gives a *graph.Error instead.
var ErrInvalidJob = stage.ErrInvalidJob

// ErrNoOutput is the ErrInvalidJob of a Job with no Outputs. One that has Describe gets it after its inputs are described.
var ErrNoOutput = stage.Invalid("the job has no output")

// ErrClosed is what a Source or a Pipeline gives, to errors.Is, for frames and changes that come too late.
var ErrClosed = stage.ErrClosed

// ErrDamaged is matched, with errors.Is, by the errors that Job.FailOnDamage asks for.
var ErrDamaged = stage.ErrDamaged

// ErrInterrupted is matched, with errors.Is, by what Run returns when Interrupt has left an output short.
var ErrInterrupted = stage.ErrInterrupted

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
	env        stage.Env
	ownsDevice bool
	vaapi      videoEngine
	scheduler  *schedule.Scheduler
	inputs     []*input
	graphs     []*filterGraph
	outputs    []*output
	tracks     []*track
	muxers     mux.Group
	// supplies are for the outputs that are added. The roster has those beside the Job's own.
	supplies      []supply
	roster        roster
	packetSources []*PacketSource
	// opened is set at the end of Open, from when the stages own the inputs and the graphs.
	opened bool

	// life ends with the first failure, as its cause.
	life context.Context
	fail context.CancelCauseFunc
	// encoding is the encoders' scope, in place of that of env.
	encoding av.Scope
	files    jobFiles
	secrets  secret.Known
	// interrupted is set by Interrupt, and cutShort if that has kept the job from its end.
	interrupted, ended atomic.Bool
	cutShort, begun    bool
	// stopped says that Stop has ended the reading.
	stopped bool
	phases  phases

	// mu guards used and the opening of the graphs.
	mu      sync.Mutex
	used    bool
	running sync.WaitGroup
	closing sync.Once
}

// phases are what Run does in turn. The survey, the pieces and the join of a job in chunks each have their own.
type phases struct{ begin, work, finish func() error }

// Open checks the job, reads the first frame of each stream in use, plans the graphs and opens the
// encoders. It does not wait for a Source, and writes nothing. ctx bounds only this call. The caller closes the Pipeline.
func Open(ctx context.Context, job Job) (*Pipeline, error) {
	p := newPipeline(ctx, job)
	if err := p.prepare(ctx, p.open); err != nil {
		return nil, err
	}
	p.noteSupplies()
	p.roster.next, p.opened = len(p.outputs), true
	for index, out := range p.outputs {
		p.roster.members = append(p.roster.members, &member{output: out, index: index, job: p, done: make(chan struct{})})
	}
	return p, nil
}

func newPipeline(ctx context.Context, job Job) *Pipeline {
	p := &Pipeline{job: job, secrets: secretsOf(job)}
	if job.Filters == nil {
		p.job.Filters = filters.All()
	}
	p.life, p.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	p.files = p.newFiles(ctx)
	logger := cmp.Or(job.Logger, slog.Default())
	p.env = stage.Env{
		Wording: fault.WordingIn(ctx), Logger: slog.New(discreetHandler{logger.Handler(), p.secrets}),
		Scope: av.NewScope(logger, p.secrets, p.files.access), Limits: job.Limits.WithDefaults(), FailOnDamage: job.FailOnDamage,
	}
	p.env.Scope.TakeFilterInputs(demux.FilterInputs(p.files.patience, p.env, p.fail))
	p.encoding = p.env.Scope.WithAccess(p.files.encoders)
	p.scheduler = schedule.New(p.life, p.fail, p.env)
	p.muxers = mux.Group{Env: p.env, Gate: p.files.gate, Life: p.life, Fail: p.fail, Describe: p.describe, SDP: job.SDP}
	p.phases = phases{p.begin, p.schedule, p.finish}
	return p
}

// prepare closes the Pipeline if it fails.
func (p *Pipeline) prepare(ctx context.Context, open func() error) error {
	err := cmp.Or(p.attachSources(), av.GateFiles())
	if err == nil {
		err = p.during(ctx, func() error { return p.env.Scope.Claim(open) })
	}
	if err != nil {
		p.fail(err)
		p.Close()
	}
	return p.discreet(err)
}

// attachSources comes before all that can fail, so that no Push is left waiting for a job that never ran.
func (p *Pipeline) attachSources() (err error) {
	for index, in := range p.job.Inputs {
		if in.Source != nil && !p.scheduler.Attach(&in.Source.queue) {
			err = stage.Invalid("the Source of input %d has been used; each serves as one Input of one Job", index)
		} else if in.Source != nil && in.Source.packets != nil {
			p.packetSources = append(p.packetSources, in.Source.packets)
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
	// The check comes again, since the trials of the graphs have shown what they read.
	return p.inTurn(p.openUntilConnected, p.settleDevice, p.startReading, p.settle, p.relaySpares, p.muxers.Check)
}

func (p *Pipeline) inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return cmp.Or(p.scheduler.LostInput(), err)
		}
	}
	return nil
}

// openUntilConnected reads no frame.
func (p *Pipeline) openUntilConnected() error {
	if err := p.awaitPacketSources(); err != nil {
		return err
	}
	switch {
	case len(p.job.Outputs) == 0 && slices.ContainsFunc(p.job.Inputs, Input.isOptional):
	case len(p.job.Outputs) == 0 && p.job.Describe != nil:
		return cmp.Or(p.openInputs(), ErrNoOutput)
	case len(p.job.Outputs) == 0:
		return ErrNoOutput
	case p.job.Timestamps < ZeroAtStart || p.job.Timestamps > ZeroAtBeginning:
		return stage.Invalid("%d is not a kind of Timestamps", p.job.Timestamps)
	}
	for _, text := range p.job.Graphs {
		if _, err := p.addGraph(text, nil); err != nil {
			return err
		}
	}
	return p.inTurn(p.confineOutputs, p.openDeviceEarly, p.openInputs, p.openOutputs, p.muxers.Check, p.connect)
}

// Run does the job, and may be called once. If it fails or ctx ends, the files that it would have
// replaced are as they were, except that a live recording keeps what it has.
func (p *Pipeline) Run(ctx context.Context) error {
	if !p.claimRun() {
		return fmt.Errorf("the pipeline has run already, or is closed: %w", ErrClosed)
	}
	defer p.running.Done()
	err := p.discreet(p.during(ctx, func() error {
		if err := p.env.Scope.Claim(p.phases.begin); err != nil {
			return err
		}
		if err := p.phases.work(); err != nil {
			return err
		}
		p.roster.awaitRemovals()
		return join(cmp.Or(p.scheduler.LostInput(), p.env.Scope.Claim(p.phases.finish)), p.roster.awaitAll())
	}))
	_ = p.roster.awaitAll() // if the job has failed, so have they
	p.scheduler.End(err)    // so that no Output is called after Run has returned
	p.ended.Store(true)
	p.muxers.End()
	return err
}

func (p *Pipeline) schedule() error { return p.scheduler.Run(p.noteStop) }

// noteStop is called when a stop has ended the reading.
func (p *Pipeline) noteStop() {
	if p.stopped, p.cutShort = true, p.isCutShort(); p.cutShort {
		for _, added := range p.roster.added() {
			added.Stop() // before its streams end, so that it does not take itself for whole
		}
	}
}

// join is errors.Join, but leaves a single error as it is.
func join(a, b error) error {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return errors.Join(a, b)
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

// begin does nothing the second time.
func (p *Pipeline) begin() error {
	if p.begun {
		return nil
	}
	p.begun = true
	if err := p.muxers.Begin(); err != nil {
		return err
	}
	if _, err := p.openGraphs(); err != nil {
		return err
	}
	p.announce()
	return p.beginWriting()
}

func (p *Pipeline) beginWriting() error {
	if err := p.beginFiles(); err != nil {
		return err
	}
	p.describe(p.routes)
	for _, s := range p.streamsOfKind(av.AttachmentStream) {
		if s.settings().Extract {
			if err := p.extract(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close ends all goroutines, frees everything and removes unfinished files. A Run in progress returns
// ErrClosed, and Close waits for that, so an Output's callback must not call it.
func (p *Pipeline) Close() { p.closing.Do(p.close) }

func (p *Pipeline) close() {
	p.fail(ErrClosed)
	deadline := time.Now().Add(demux.CloseTimeout)
	if p.claimRun() {
		p.running.Done()
	}
	p.running.Wait()
	_ = p.roster.awaitAll() // they have ended with the job
	p.scheduler.Close()
	for _, s := range p.packetSources {
		_ = s.Close(p.life) // nothing takes its last pictures any more
	}
	p.env.Scope.Run(func() {
		for _, t := range p.tracks {
			t.close()
		}
		p.muxers.Close()
		for _, g := range p.graphs {
			_ = g.close() // the run has failed or never began, so what a filter has yet to write does not matter
		}
		for _, in := range p.inputs {
			in.close(deadline)
		}
	})
	if !p.files.lent {
		p.files.gate.Close()
	}
	p.vaapi.close()
	if p.ownsDevice {
		_ = p.job.Device.Close()
	} else if p.job.Device != nil {
		p.job.Device.AwaitReleases()
	}
	p.env.Scope.Close()
	p.encoding.Close()
}
