package compose

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/gofilter/gofilter/compose/internal/mixer"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

const (
	// A recording starts after preroll, and is decoded lead ahead of its time.
	preroll = 100 * time.Millisecond
	lead    = 200 * time.Millisecond
)

// Play feeds the input from a file, a camera, a network stream or anything else that a pipeline reads, and returns at
// its end. What does not come in real time is played at its own speed, and none of it is lost. One Play may follow
// another. If the input is closed meanwhile, it gives pipeline.ErrClosed.
func (in *Input) Play(ctx context.Context, source pipeline.Input) error {
	c := in.compositor
	if !c.use() {
		return pipeline.ErrClosed
	}
	defer c.users.Done()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(in.life, func() { cancel(pipeline.ErrClosed) })()
	var played *recording
	output := pipeline.Output{
		Video: pipeline.Video{Memory: c.config.memory(), AnySize: true}, Audio: pipeline.Audio{Disabled: c.config.NoAudio},
		Concurrent: true,
	}
	output.Frames = func(ctx context.Context, f *frame.Frame) error {
		if err := in.Push(ctx, f); err != nil || played == nil {
			return err
		}
		return in.await(ctx, func() time.Duration { return played.wantedAt(f.Format().Media) })
	}
	job, err := pipeline.Open(ctx, c.config.job([]pipeline.Input{source}, []pipeline.Output{output}))
	if err != nil {
		return err
	}
	defer job.Close()
	if job.IsRealTime() {
		return job.Run(ctx)
	}
	played = new(recording)
	if !in.swapRecording(nil, played) {
		return errors.New("the input is playing something else; add one for each")
	}
	defer in.swapRecording(played, nil)
	if err := in.await(ctx, func() time.Duration { return 1 }); err != nil { // for the programme to begin
		return err
	}
	if err := job.Run(ctx); err != nil {
		return err
	}
	return in.await(ctx, func() time.Duration {
		if len(in.pictures) > 0 {
			return Forever
		}
		return played.end() + mixer.BlockLength
	})
}

// swapRecording discards what waits, since its timestamps would mean another time.
func (in *Input) swapRecording(old, next *recording) bool {
	in.mu.Lock()
	if in.recorded != old {
		in.mu.Unlock()
		return false
	}
	in.recorded = next
	in.voice.Clear()
	left := in.take(len(in.pictures))
	in.mu.Unlock()
	release(left)
	return true
}

// await returns when the programme has come to a time, which it asks for under the lock.
func (in *Input) await(ctx context.Context, at func() time.Duration) error {
	for {
		position, moved := in.compositor.progress.watch()
		in.mu.Lock()
		isDue := at() <= position
		in.mu.Unlock()
		if isDue {
			return nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// progress tells those who wait how far the programme has come. It is safe for concurrent use.
type progress struct {
	mu       sync.Mutex
	position time.Duration
	// moved, unless it is nil, is closed by the next move.
	moved chan struct{}
}

func (p *progress) watch() (position time.Duration, moved <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.moved == nil {
		p.moved = make(chan struct{})
	}
	return p.position, p.moved
}

func (p *progress) move(to time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.position = to; p.moved != nil {
		close(p.moved)
		p.moved = nil
	}
}

// recording times an input that can wait. Its timestamps are exact, and both of its streams have one offset.
type recording struct {
	started bool
	offset  time.Duration
	// latest and reached have the timestamps at which the last frame of each kind of stream begins and ends.
	latest, reached [2]time.Duration
}

// note has a recording that has fallen behind go on from where it is.
func (r *recording) note(f *frame.Frame, timestamp, now time.Duration) {
	if !r.started {
		r.reached = [2]time.Duration{timestamp, timestamp}
	}
	if !r.started || timestamp+r.offset < now {
		r.started, r.offset = true, now+preroll-timestamp
	}
	media := f.Format().Media
	length := time.Duration(float64(f.Duration()) * f.Format().TimeBase.Float() * float64(time.Second))
	if media == frame.Audio {
		length = mixer.Length(f)
	}
	r.latest[media], r.reached[media] = timestamp, timestamp+length
}

// end is the time up to which it has been decoded.
func (r *recording) end() time.Duration {
	return r.offset + max(r.reached[frame.Video], r.reached[frame.Audio])
}

// wantedAt returns when a stream may go on after a frame. That counts from its beginning, since a picture's length
// may be wrong, and the job may have come no further with the other stream.
func (r *recording) wantedAt(media frame.MediaType) time.Duration {
	return r.offset + r.latest[media] - lead
}
