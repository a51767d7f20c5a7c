package pipeline

import (
	"cmp"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gofilter/gofilter/internal/gate"
)

// syncInterval bounds what a power cut takes from a recording, beyond what a crash would.
const syncInterval = 2 * time.Second

// recording is the file of a live container, once it has taken its place. Its methods do nothing to nil.
type recording struct {
	file *os.File
	// size is what it had at the last flush.
	size int64

	// The disk may take seconds to answer, so syncs have a goroutine of their own.
	dirty  signal
	closed chan struct{}
	syncer sync.WaitGroup
	mu     sync.Mutex
	failed error
}

// noteFlushed lets a recording replace the earlier file, now that it plays.
func (c *container) noteFlushed() error {
	if err := c.access.Err(); err != nil {
		return err
	}
	if c.recording == nil {
		if c.target.info != nil && c.mayReplace != nil && !c.mayReplace() {
			c.scheduleFlush()
			return nil
		}
		if err := c.filing.gate.Commit(c.access); err != nil {
			return err
		}
		file, err := os.OpenFile(c.target.path, os.O_WRONLY, 0)
		if err != nil {
			return withoutPath(err)
		}
		c.recording = &recording{file: file, dirty: newSignal(), closed: make(chan struct{})}
		c.recording.syncer.Go(c.recording.keepSynced)
	}
	return c.recording.flushed()
}

// mayReplace has a recording wait, for a moment, until the other outputs have shown that they take their streams.
func (p *Pipeline) mayReplace(since time.Time) bool {
	unproven := slices.ContainsFunc(p.destinations(), func(d *destination) bool {
		return !d.isLost() && (!d.proven.Load() || d.isOnePicture()) // a second picture would be refused
	})
	return !unproven || p.life.Err() == nil && time.Since(since) >= longestHold
}

func (r *recording) flushed() (err error) {
	r.dirty.raise()
	if r.size, err = r.file.Seek(0, io.SeekEnd); err != nil {
		return withoutPath(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

func (r *recording) keepSynced() {
	for {
		select {
		case <-r.closed:
			return
		case <-r.dirty:
		}
		select {
		case <-r.closed:
			return
		case <-time.After(syncInterval):
			_ = r.sync() // the next flush reports it
		}
	}
}

// sync also returns an earlier failure, which the system reports only once.
func (r *recording) sync() error {
	if r == nil {
		return nil
	}
	err := gate.Sync(r.file)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed = cmp.Or(r.failed, withoutPath(err))
	return r.failed
}

// cutBack removes from a recording that has failed the piece that was written only in part.
func (c *container) cutBack() {
	if r := c.recording; r != nil {
		c.muxer.Abandon()
		_ = r.file.Truncate(r.size) // players cope with the rest, too
	}
}

func (r *recording) close() {
	if r != nil {
		close(r.closed)
		r.syncer.Wait()
		_ = r.file.Close() // nothing was written through it
	}
}
