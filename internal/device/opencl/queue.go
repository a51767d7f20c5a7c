package opencl

import (
	"sync"
	"sync/atomic"

	"github.com/gofilter/gofilter/internal/device/cl"
)

// jobsPerMark bounds how far the host runs ahead, to twice as many. Drivers may queue without limit, and
// each job can hold a frame.
const jobsPerMark = 8

// queue adds to cl.Queue what waits for its work. It lasts as long as any memory that was allocated through it.
type queue struct {
	cl.Queue
	users atomic.Int64

	pacing sync.Mutex
	jobs   int
	behind cl.Mark

	releasing sync.Mutex
	// released is closed when the latest release has been made. They are made in order.
	released chan struct{}
	closed   bool
}

func openQueue(d cl.Device) (*queue, error) {
	inner, err := d.Open()
	q := &queue{Queue: inner, released: make(chan struct{})}
	close(q.released)
	q.retain()
	return q, err
}

func (q *queue) retain() { q.users.Add(1) }

func (q *queue) release() {
	if q.users.Add(-1) == 0 {
		q.Close()
	}
}

// submit ends a job.
func (q *queue) submit() error {
	if err := q.Flush(); err != nil {
		return err
	}
	q.pacing.Lock()
	defer q.pacing.Unlock()
	if q.jobs++; q.jobs%jobsPerMark != 0 {
		return nil
	}
	earlier := q.behind
	var err error
	if q.behind, err = q.Mark(); err != nil {
		_ = earlier.Finish()
		return err
	}
	return earlier.Finish()
}

// wait asks again after a failure. If only the call has failed, the device may still be using memory that the caller is about to free.
func (q *queue) wait() error {
	err := q.Wait()
	if err != nil {
		_ = q.Wait()
	}
	return err
}

// afterQueuedWork calls release, on any goroutine, once the work that is queued now has ended.
func (q *queue) afterQueuedWork(release func()) {
	q.releasing.Lock()
	if q.closed {
		q.releasing.Unlock()
		release()
		return
	}
	defer q.releasing.Unlock()
	mark, err := q.Mark()
	previous, done := q.released, make(chan struct{})
	q.released = done
	q.retain()
	go func() {
		defer close(done)
		defer q.release()
		<-previous
		if err != nil || mark.Finish() != nil {
			_ = q.wait()
		}
		release()
	}()
}

func (q *queue) awaitReleases() {
	for last := (chan struct{})(nil); ; <-last { // one release may lead to another
		q.releasing.Lock()
		latest := q.released
		q.releasing.Unlock()
		if latest == last {
			return
		}
		last = latest
	}
}

// close comes when the queue is empty. It waits for the releases that are due, and later ones are made at once.
func (q *queue) close() {
	_ = q.behind.Finish()
	q.releasing.Lock()
	q.closed = true
	q.releasing.Unlock()
	q.awaitReleases()
	q.release()
}
