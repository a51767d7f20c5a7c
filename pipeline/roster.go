package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// member is an output with its index.
type member struct {
	*output
	index int
	// job is the Pipeline that makes it. An added output has one of its own, which branch feeds.
	job    *Pipeline
	branch *schedule.Branch

	// done is closed when an added output has ended or any has been removed, with err.
	done chan struct{}
	err  error
	// waiters counts the calls that wait for that, and reported says that one has returned.
	waiters  atomic.Int32
	reported atomic.Bool
}

func (m *member) hasEnded() bool {
	select {
	case <-m.done:
		return true
	default:
		return false
	}
}

// roster lists the outputs that a job has now. It is safe for concurrent use.
type roster struct {
	mu      sync.Mutex
	members []*member
	next    int
	// sealed ends all changes, and busy counts the added outputs and the removals that have not ended.
	sealed bool
	busy   sync.WaitGroup
	// bytes and fileBytes count those of the added outputs that have been forgotten.
	bytes, fileBytes int64
}

// admit reports whether a change may begin, whose end the caller must then mark in busy.
func (r *roster) admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.sealed {
		r.busy.Add(1)
	}
	return !r.sealed
}

// seal returns the members.
func (r *roster) seal() []*member {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sealed = true
	return slices.Clone(r.members)
}

func (r *roster) list() []*member {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.members)
}

// totals returns the members, and the bytes of those that have been forgotten.
func (r *roster) totals() (members []*member, bytes, fileBytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.members), r.bytes, r.fileBytes
}

// added returns the jobs of the outputs that have been added.
func (r *roster) added() (jobs []*Pipeline) {
	for _, m := range r.list() {
		if m.branch != nil {
			jobs = append(jobs, m.job)
		}
	}
	return jobs
}

func (r *roster) find(index int) (*member, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch place := slices.IndexFunc(r.members, func(m *member) bool { return m.index == index }); {
	case place >= 0:
		return r.members[place], nil
	case index >= 0 && index < r.next:
		return nil, fault.Mark(ErrClosed, fmt.Errorf("output %d has been removed, or has ended", index))
	}
	return nil, stage.Invalid("there is no output %d: the job has %d, counted from 0", index, r.next)
}

// forget keeps a job that adds and removes outputs for months from growing.
func (r *roster) forget(m *member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if place := slices.Index(r.members, m); place >= 0 {
		if r.members = slices.Delete(r.members, place, place+1); m.branch != nil {
			r.bytes, r.fileBytes = r.bytes+m.writer.Bytes(), r.fileBytes+m.writer.FileBytes()
		}
	}
}

// awaitRemovals comes before the outputs that are left are finished. It ends all changes.
func (r *roster) awaitRemovals() {
	for _, m := range r.seal() {
		if m.branch != nil {
			m.branch.Cut()
		}
	}
	for _, m := range r.list() {
		if m.branch == nil && m.scheduled.IsRemoved() {
			<-m.done
		}
	}
}

// awaitAll returns the errors that the application has not been given, and is not waiting for.
func (r *roster) awaitAll() error {
	members := r.seal()
	r.busy.Wait()
	var losses []error
	for _, m := range members {
		if m.hasEnded() && m.waiters.Load() == 0 && !m.reported.Load() {
			losses = append(losses, m.err)
		}
	}
	return errors.Join(losses...)
}
