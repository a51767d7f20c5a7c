package mux

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// onFailure says what becomes of a job when one of its destinations fails.
type onFailure int

const (
	// failJob ends it, but only at its end if a recording goes on. abortJob is tee's onfail=abort.
	failJob onFailure = iota
	abortJob
	// ignoreFailure is tee's onfail=ignore.
	ignoreFailure
)

// destination is a container as one of several that a job feeds: an output's URL, or a branch of its tee.
type destination struct {
	*container
	onFailure onFailure
	// branch is nil outside a tee, and spool unless the job must not wait for this destination.
	branch *branch
	spool  *spool

	// proven is set once the format has taken the streams.
	proven atomic.Bool
	// lost is the failure after which the job has gone on without the destination.
	lost atomic.Pointer[error]
	// awaited is when the work in hand was asked for, and nil while there is none.
	awaited atomic.Pointer[time.Time]
}

func each(destinations []*destination, action func(*destination) error) error {
	for _, d := range destinations {
		if err := action(d); err != nil {
			return err
		}
	}
	return nil
}

func (d *destination) isLost() bool { return d.lost.Load() != nil }

// sparesRecording reports whether the job is live and another destination keeps the streams on disk, and not
// just pictures of them.
func (d *destination) sparesRecording() bool {
	return d.group.Live && slices.ContainsFunc(d.group.destinations, func(other *destination) bool {
		return other != d && other.target.isOnDisk() && !other.isLost() && other.format.Name() != "null" && other.format.Name() != "image2"
	})
}

// fail returns nil if the job goes on.
func (d *destination) fail(err error) error {
	if err == nil || d.isLost() {
		return nil
	}
	err = endpoint.WriteFailure(d.config.URL, err)
	spares := d.onFailure == failJob && d.sparesRecording() && !errors.Is(err, stage.ErrInvalidJob)
	mayGoOn := spares || d.onFailure == ignoreFailure || errors.Is(err, errBlocked)
	if !mayGoOn || d.group.Life.Err() != nil {
		d.group.Fail(err)
		return err
	}
	if d.lost.CompareAndSwap(nil, &err) {
		if !errors.Is(err, errBlocked) {
			d.group.Warnf("%v; the job goes on without it", err)
		}
		d.giveUp(err)
	}
	return nil
}

// begin makes sure that the destination can be written. No policy passes over a refusal.
func (d *destination) begin() error {
	err := d.container.begin()
	if err != nil && (d.onFailure != ignoreFailure || errors.Is(err, fs.ErrExist) || errors.Is(err, stage.ErrInvalidJob)) {
		return endpoint.WriteFailure(d.config.URL, err)
	}
	return d.fail(err)
}

// submit runs one step of the writing, or with a spool has that done later. It takes over the packet, which may be zero.
func (d *destination) submit(packet av.Packet, size int, step func() error) error {
	asked := time.Now()
	task := func() error {
		defer packet.Free()
		if d.isLost() {
			return nil
		}
		d.awaited.Store(&asked)
		defer d.awaited.Store(nil)
		return d.fail(step())
	}
	if d.spool == nil {
		return task()
	}
	err := d.spool.add(size, func() { _ = task() }) // fail has reported it
	if err != nil {
		packet.Free()
	}
	return d.fail(err)
}

// start writes the header, once the streams of the output have been described.
func (d *destination) start(described *container) error {
	if d.branch != nil {
		if err := d.fail(d.branch.describe(described, d.container)); err != nil {
			return err
		}
	}
	return d.submit(av.Packet{}, 0, func() error {
		err := d.container.start()
		d.proven.Store(err == nil)
		return err
	})
}

// write takes over a packet.
func (d *destination) write(p Packet) error {
	if d.isLost() {
		p.Data.Free()
		return nil
	}
	return d.submit(p.Data, p.Data.Size(), func() error {
		if d.branch != nil {
			return d.branch.pass(p.Stream.Index(), p, d.container.write)
		}
		return d.container.write(p)
	})
}

// finish writes the trailer. With a spool, that is done only once the spool is closed.
func (d *destination) finish() error {
	return d.submit(av.Packet{}, 0, func() error {
		if d.branch != nil {
			if err := d.branch.drain(d.container.write); err != nil {
				return err
			}
		}
		return d.container.finish()
	})
}

func (d *destination) close() {
	d.giveUp(stage.ErrClosed)
	d.spool.close()
	d.container.close()
	if d.branch != nil {
		d.branch.close()
	}
}

// maxSpooled is how far a reader may fall behind a recording, in bytes. It is a minute of 4K.
const maxSpooled = 256 << 20

// spool does tasks in order on a goroutine of its own.
type spool struct {
	limit int
	waits bool
	done  chan struct{}

	changed *sync.Cond
	tasks   []spooled
	bytes   int
	closed  bool
}

type spooled struct {
	size int
	run  func()
}

// newSpool returns one that holds so many bytes. When it is full, it waits or it fails.
func newSpool(limit int, waits bool) *spool {
	s := &spool{limit: limit, waits: waits, done: make(chan struct{}), changed: sync.NewCond(new(sync.Mutex))}
	go s.work()
	return s
}

func (s *spool) add(size int, run func()) error {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for s.bytes > 0 && s.bytes+size > s.limit {
		if !s.waits {
			return fmt.Errorf("it has fallen more than %d MiB behind", s.limit>>20)
		}
		s.changed.Wait()
	}
	s.tasks, s.bytes = append(s.tasks, spooled{size, run}), s.bytes+size
	s.changed.Broadcast()
	return nil
}

func (s *spool) work() {
	defer close(s.done)
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for len(s.tasks) > 0 || !s.closed {
		if len(s.tasks) == 0 {
			s.changed.Wait()
			continue
		}
		task := s.tasks[0]
		s.changed.L.Unlock()
		task.run()
		s.changed.L.Lock()
		s.tasks, s.bytes = s.tasks[1:], s.bytes-task.size
		s.changed.Broadcast()
	}
}

// close waits for the tasks that are left. None may be added after it. It does nothing to nil.
func (s *spool) close() {
	if s == nil {
		return
	}
	s.changed.L.Lock()
	s.closed = true
	s.changed.Broadcast()
	s.changed.L.Unlock()
	<-s.done
}
