package pipeline

import (
	"fmt"
	"slices"
	"sync"
)

// mostSpooled is how far a reader may fall behind a recording, in bytes. It is a minute of 4K.
const mostSpooled = 256 << 20

// shieldRecordings keeps a live job's recordings from waiting for its other outputs, and from ending with them.
func (p *Pipeline) shieldRecordings() {
	if !p.isLive() {
		return
	}
	// A pipe's writer may be sending a whole file, which loses nothing by waiting.
	waits := !slices.ContainsFunc(p.inputs, (*input).isRealTime)
	for _, d := range p.destinations() {
		d.sparesRecording = func() bool {
			return slices.ContainsFunc(p.destinations(), func(other *destination) bool { return other != d && other.records() })
		}
		if d.sparesRecording() && !d.target.staged && d.format.Name() != "null" {
			d.spool = newSpool(int(min(mostSpooled, p.job.Limits.BufferedBytes)), waits)
		}
	}
}

// records reports whether the destination keeps the streams on disk, and not just pictures of them.
func (d *destination) records() bool {
	return d.target.isOnDisk() && !d.isLost() && !slices.Contains([]string{"null", "image2"}, d.format.Name())
}

// spool does tasks in order on a goroutine of its own.
type spool struct {
	most  int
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
func newSpool(most int, waits bool) *spool {
	s := &spool{most: most, waits: waits, done: make(chan struct{}), changed: sync.NewCond(new(sync.Mutex))}
	go s.work()
	return s
}

func (s *spool) add(size int, run func()) error {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for s.bytes > 0 && s.bytes+size > s.most {
		if !s.waits {
			return fmt.Errorf("it has fallen more than %d MiB behind", s.most>>20)
		}
		s.changed.Wait()
	}
	s.tasks, s.bytes = append(s.tasks, spooled{size, run}), s.bytes+size
	s.changed.Broadcast()
	return nil
}

func (s *spool) work() {
	defer close(s.done)
	for task, more := s.next(0); more; task, more = s.next(task.size) {
		task.run()
	}
}

func (s *spool) next(freed int) (task spooled, found bool) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	s.bytes -= freed
	s.changed.Broadcast()
	for len(s.tasks) == 0 {
		if s.closed {
			return task, false
		}
		s.changed.Wait()
	}
	task, s.tasks = s.tasks[0], s.tasks[1:]
	return task, true
}

// close waits for the tasks that are left. None may be added after it.
func (s *spool) close() {
	s.changed.L.Lock()
	s.closed = true
	s.changed.Broadcast()
	s.changed.L.Unlock()
	<-s.done
}
