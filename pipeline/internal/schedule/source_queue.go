package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// SourceQueue holds the frames that an application pushes. Its methods may be called from any goroutine, and
// its fields are set before the first.
type SourceQueue struct {
	Description graph.Input
	// Limit is how many frames may wait. At that, Push waits unless it is to drop a frame.
	Limit                  int
	DropOldest, DropNewest bool
	// Prepare returns a timed reference to a frame. It is called for each in turn, even for one that is dropped.
	Prepare func(*frame.Frame) *frame.Frame

	mu    sync.Mutex
	queue []*frame.Frame
	// room, unless it is nil, is closed when a Push that waits should look again.
	room chan struct{}
	// wake is set while a pipeline has the Source.
	wake stage.Signal
	// refusal is what Push returns once either side has ended the stream.
	refusal         error
	pushed, dropped int64
	// untimed says that the latest frame came with no timestamp.
	untimed bool
	pace    pace
}

// Attach gives the queue to the scheduler, and reports false if one has had it.
func (s *Scheduler) Attach(q *SourceQueue) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.wake != nil {
		return false
	}
	q.wake, s.sources = s.wake, append(s.sources, q)
	return true
}

// Push borrows a frame.
func (q *SourceQueue) Push(ctx context.Context, f *frame.Frame) error {
	for ctx.Err() == nil {
		displaced, room, err := q.offer(f)
		displaced.Release() // without the lock, since it may call the application
		if room == nil {
			return err
		}
		select {
		case <-room:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// Refuse ends the stream after the frames that have been pushed. Push returns the first such error from now on.
func (q *SourceQueue) Refuse(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.refusal = cmp.Or(q.refusal, err)
	q.makeRoom()
	q.wake.Raise()
}

func (q *SourceQueue) isFull() bool { return len(q.queue) >= q.Limit && !q.DropOldest && !q.DropNewest }

// offer queues a reference to f and returns any frame that lost its place, or else what to wait for.
func (q *SourceQueue) offer(f *frame.Frame) (displaced *frame.Frame, room <-chan struct{}, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.refusal != nil:
		return nil, nil, q.refusal
	case q.isFull():
		if q.room == nil {
			q.room = make(chan struct{})
		}
		q.pace.holdUp()
		return nil, q.room, nil
	}
	q.untimed = f.PTS() == frame.NoTimestamp
	f = q.Prepare(f)
	q.pushed++
	at, _ := f.Time()
	q.pace.note(at, time.Now())
	if len(q.queue) >= q.Limit {
		if !q.Description.Still {
			q.dropped++
		}
		if q.DropNewest {
			return f, nil, nil
		}
		displaced, q.queue = q.queue[0], q.queue[1:]
	}
	q.queue = append(q.queue, f)
	q.wake.Raise()
	return displaced, nil, nil
}

// isHeldUp reports whether a Push would wait.
func (q *SourceQueue) isHeldUp() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.refusal == nil && q.isFull()
}

func (q *SourceQueue) isUntimed() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.untimed
}

// keepsTime reports whether the application pushes at the pace of the clock.
func (q *SourceQueue) keepsTime() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.pace.kept
}

func (q *SourceQueue) makeRoom() {
	if q.room != nil {
		close(q.room)
		q.room = nil
	}
}

func (q *SourceQueue) describe() graph.Input { return q.Description }

// next never waits: the scheduler does, for the signal.
func (q *SourceQueue) next(context.Context, bool) (f *frame.Frame, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.queue) > 0:
		f, q.queue = q.queue[0], q.queue[1:]
		q.makeRoom()
		return f, nil
	case q.refusal != nil:
		return nil, io.EOF
	}
	return nil, errNotYet
}

// stop ends the stream on behalf of the pipeline, which may have failed. It releases what is queued.
func (q *SourceQueue) stop(failure error) {
	refusal := stage.ErrClosed
	if failure != nil && !errors.Is(failure, stage.ErrClosed) {
		refusal = fmt.Errorf("%w: %w", stage.ErrClosed, failure)
	}
	q.Refuse(refusal)
	q.mu.Lock()
	queued := q.queue
	q.queue = nil
	q.mu.Unlock()
	for _, f := range queued {
		f.Release()
	}
}

func (q *SourceQueue) close() {} // stop has released everything

func (q *SourceQueue) stats() (pushed, dropped int64, queued int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.pushed, q.dropped, len(q.queue)
}
