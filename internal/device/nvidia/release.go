package nvidia

import (
	"sync"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

// releaser gives an application its memory back once the queued kernels have read it. Whoever drops the last
// reference does not wait for that: the stream may hold the work of other jobs.
type releaser struct {
	context cuda.Context

	mutex sync.Mutex
	// last is closed when the latest release has been made. They are made in order.
	last   chan struct{}
	closed bool
}

func (r *releaser) afterQueuedWork(release func()) {
	if r.context.IsIdle() {
		release()
		return
	}
	r.mutex.Lock()
	mark, err := r.context.Mark()
	previous, done := r.last, make(chan struct{})
	later := err == nil && !r.closed
	if later {
		r.last = done
	}
	r.mutex.Unlock()

	finish := func() {
		// After a failure, either the context has failed and reads nothing more, or only the call has.
		if err != nil || mark.Finish() != nil {
			_ = r.context.Wait()
		}
		release()
	}
	if !later {
		finish()
		return
	}
	go func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		finish()
	}()
}

func (r *releaser) await() {
	r.mutex.Lock()
	last := r.last
	r.mutex.Unlock()
	if last != nil {
		<-last
	}
}

// close waits for the releases that are due. Later ones are made at once.
func (r *releaser) close() {
	r.mutex.Lock()
	r.closed = true
	r.mutex.Unlock()
	r.await()
}
