package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// AddOutput gives the job another Output, before Run or while it runs, and returns its index. Those go on from the
// last of the Job's, and none is given twice. ctx bounds only this call, which checks the Output and opens its
// encoders. If it fails, the job is as it was.
//
// The output begins with the next picture, or the first from its Start on, as a keyframe. Its Duration counts from there.
// Its Packets and Frames keep the job's timestamps, and what goes to its URL starts at zero. Its Streams can name those
// that the job decodes, and the labelled outputs of the Graphs, in the form that they have for the Output that the Job
// gives them to. With no Streams it gets the unlabelled ones, and the best stream of each other kind. It cannot Copy.
//
// Its failure does not end the job: AwaitOutput or RemoveOutput returns it, or else Run does at the end. If it falls
// behind, the job waits for it, unless that is in real time: see Job.RealTime.
func (p *Pipeline) AddOutput(ctx context.Context, out Output) (index int, err error) {
	if !p.roster.admit() {
		return 0, ErrClosed
	}
	m, err := p.openAdded(ctx, out)
	if err == nil {
		err = p.enrol(m)
	}
	if err != nil {
		p.roster.busy.Done()
		return 0, p.discreet(err)
	}
	go func() {
		defer p.roster.busy.Done()
		p.runAdded(m)
	}()
	m.branch.Join()
	return m.index, nil
}

// RemoveOutput ends an output, of the Job's or one that was added, after the frames that it has been given. It returns
// when its file is finished, with the output's error. The index is then no longer valid. An Output's callback must not
// call it, since it may wait for that callback.
//
// If ctx ends first, it returns that cause. An added output is then given up, as a job is by its context, and one
// of the Job's finishes in its own time.
//
// A live job goes on when its last output has been removed, so that another can be added. Any other ends.
func (p *Pipeline) RemoveOutput(ctx context.Context, index int) error {
	m, err := p.roster.find(index)
	if err != nil {
		return err
	}
	if m.branch != nil {
		m.branch.Cut()
	} else if err := p.beginRemoval(m); err != nil {
		return err
	}
	ended, err := p.await(ctx, m)
	if !ended && m.branch != nil {
		m.reported.Store(true)
		m.job.fail(err)
	}
	if ended || m.branch != nil {
		p.roster.forget(m)
	}
	return err
}

// AwaitOutput returns when an added output has ended, with its error: when it fails, when its Duration has passed,
// when it is removed, or with the job. The index is then no longer valid. The end of ctx ends only the wait.
func (p *Pipeline) AwaitOutput(ctx context.Context, index int) error {
	m, err := p.roster.find(index)
	switch {
	case err != nil:
		return err
	case m.branch == nil:
		return stage.Invalid("output %d is one of the Job's, whose end Run reports", index)
	}
	ended, err := p.await(ctx, m)
	if ended {
		p.roster.forget(m)
	}
	return err
}

func (p *Pipeline) await(ctx context.Context, m *member) (ended bool, err error) {
	m.waiters.Add(1)
	defer m.waiters.Add(-1)
	select {
	case <-m.done:
		m.reported.Store(true)
		return true, p.discreet(m.err)
	case <-ctx.Done():
		return false, fault.Cause(ctx)
	}
}

// enrol gives an added output its index, or else closes it.
func (p *Pipeline) enrol(m *member) (err error) {
	r := &p.roster
	r.mu.Lock()
	sharesFile := func(other *member) bool { return !other.hasEnded() && other.writer.SharesFileWith(m.writer) }
	switch {
	case r.sealed || p.life.Err() != nil:
		err = ErrClosed
	case slices.ContainsFunc(r.members, sharesFile):
		err = stage.Invalid("%s is named as an output twice", m.output)
	default:
		m.index, r.members, r.next = r.next, append(r.members, m), r.next+1
	}
	if r.mu.Unlock(); err != nil {
		m.job.Close()
	}
	return err
}

func (p *Pipeline) runAdded(m *member) {
	err := m.job.Run(p.life)
	m.branch.Cut()
	m.job.Close()
	if m.err = m.failure(err); err != nil && p.life.Err() == nil && !m.reported.Load() && !errors.Is(err, ErrInterrupted) && m.waiters.Load() == 0 {
		p.env.Warnf("%v; the job goes on without it", m.err)
	}
	close(m.done)
}

// beginRemoval is for one of the Job's outputs.
func (p *Pipeline) beginRemoval(m *member) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.roster.mu.Lock()
	defer p.roster.mu.Unlock()
	switch {
	case m.scheduled.IsRemoved():
		return nil
	case p.roster.sealed:
		return ErrClosed
	}
	if m.scheduled.Remove(); !p.used {
		_ = p.muxers.Retire(m.writer, ErrClosed) // it has nothing to finish
		close(m.done)
		return nil
	}
	p.roster.busy.Go(func() {
		m.err = p.retire(m.output)
		close(m.done)
	})
	return nil
}

// retire finishes an output that has been removed, and frees its encoders.
func (p *Pipeline) retire(out *output) error {
	select {
	case <-out.scheduled.Done():
	case <-p.life.Done():
	}
	if p.life.Err() != nil {
		return context.Cause(p.life)
	}
	return p.env.Scope.Claim(func() error {
		err := p.muxers.Retire(out.writer, out.failure(cmp.Or(p.checkFilled(out), out.writer.Finish())))
		for _, t := range out.tracks {
			if t.encoder != nil {
				t.encoder.Close()
			}
		}
		return err
	})
}
