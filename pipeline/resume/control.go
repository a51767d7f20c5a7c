package resume

import (
	"context"
	"time"

	"github.com/gofilter/gofilter/pipeline"
)

// This file has what other goroutines do to a job while it runs.

type progress struct {
	// running is the chunk in progress, or the whole job. Between those, stats stay as they were.
	running *pipeline.Pipeline
	stats   pipeline.Stats
	kept    time.Duration
}

// stoppably does work that Stop and Interrupt give up.
func (j *Job) stoppably(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer j.change(func() { j.stop = nil })
	j.change(func() {
		if j.stop = stop; j.request != nil {
			stop(pipeline.ErrInterrupted)
		}
	})
	return work(ctx)
}

// follow runs and closes a pipeline whose progress is the job's.
func (j *Job) follow(ctx context.Context, p *pipeline.Pipeline) error {
	defer p.Close()
	j.change(func() {
		if j.progress.running = p; j.request != nil && j.stop == nil {
			j.request(p)
		}
	})
	defer j.change(func() { j.progress.running, j.progress.stats = nil, p.Stats() })
	return p.Run(ctx)
}

func (j *Job) change(action func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	action()
}

// Stop is that of a pipeline.Pipeline, if the job runs as one chunk. Otherwise it gives up the piece in progress, and Run
// returns pipeline.ErrInterrupted.
func (j *Job) Stop() { j.halt((*pipeline.Pipeline).Stop) }

// Interrupt is to Stop as it is in a pipeline.Pipeline.
func (j *Job) Interrupt() { j.halt((*pipeline.Pipeline).Interrupt) }

func (j *Job) halt(request func(*pipeline.Pipeline)) {
	j.change(func() {
		if j.request = request; j.stop != nil {
			j.stop(pipeline.ErrInterrupted)
		} else if j.progress.running != nil {
			request(j.progress.running)
		}
	})
}

// Stats says how far the video has come. Its sizes are known only after the join.
func (j *Job) Stats() (stats pipeline.Stats) {
	j.change(func() {
		if p := &j.progress; p.running != nil && p.running.Stats().Time > 0 {
			p.stats = p.running.Stats()
		}
		stats = j.progress.stats
	})
	return stats
}

// Kept returns about how much of the video an earlier run has made.
func (j *Job) Kept() (kept time.Duration) {
	j.change(func() { kept = j.progress.kept })
	return kept
}
