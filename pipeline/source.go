package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
)

// DropPolicy says what Push does when the pipeline is behind and the Source's queue is full.
type DropPolicy int

const (
	// Wait makes Push block, so that nothing is lost.
	Wait DropPolicy = iota
	// DropOldest discards the frame that has waited longest, which keeps the delay short.
	DropOldest
	// DropNewest discards the frame that is being pushed.
	DropNewest
)

// SourceConfig describes a Source.
type SourceConfig struct {
	// Format is what the graphs are planned for. A frame takes from it the colour tags and the time
	// base that it lacks. One that still differs is converted, and fitted into this size on black.
	// With no TimeBase here either, timestamps count frames of video, or samples of audio.
	Format frame.Format
	// FrameRate is the usual rate of video. Frames may come at any spacing. The default is 25.
	FrameRate frame.Rational
	// WhenFull should drop for a screen or a camera, which cannot wait.
	WhenFull DropPolicy
	// Queue is how many frames may wait. The default is 2 for video and 64 for audio.
	Queue int
	// Still makes the Source a background: one picture, which lasts until a Push replaces it. Such a
	// Push never waits. The frames that need the picture wait for the first.
	Still bool
}

// Source is one stream, of video or audio, that the application pushes into a pipeline. It serves as
// one Input of one Job. Its methods may be called from any goroutine, also before Open.
//
// Timestamps are kept as they are, so count those of all Sources from the same zero. A Source that
// is silent for a while does not hold back the streams of other live inputs. But a graph that joins
// Sources takes from them in its own order, so push each that may Wait from a goroutine of its own.
type Source struct {
	config SourceConfig
	// fault is what is wrong with the config.
	fault error

	mu    sync.Mutex
	clock clock
	queue []*frame.Frame
	// room is closed, and replaced, when a Push that waits should look again.
	room chan struct{}
	// wake is set while a pipeline has the Source.
	wake signal
	// refusal is what Push returns once either side has ended the stream.
	refusal         error
	pushed, dropped int64
}

// NewSource returns a Source. If config is wrong, Open and Push say so.
func NewSource(config SourceConfig) *Source {
	s := &Source{config: config, room: make(chan struct{})}
	s.fault = s.config.complete()
	s.refusal, s.clock = s.fault, s.config.newClock()
	return s
}

// Push queues a frame, which is borrowed: the caller releases it, and no longer writes to it. A frame
// with no timestamp follows the one before. Push gives ErrClosed once the Source is closed or the
// pipeline takes no more, together with the pipeline's error if it failed.
func (s *Source) Push(ctx context.Context, f *frame.Frame) error {
	switch media := s.config.Format.Media; {
	case f == nil || f.AVFrame() == nil:
		return errors.New("the frame is nil or has been released")
	case f.Format().Media != media:
		return fmt.Errorf("the Source takes %v, not %v", media, f.Format().Media)
	}
	for ctx.Err() == nil {
		displaced, room, err := s.offer(f)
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

// PushBytes pushes one frame in the Source's Format, with no gaps between its rows or planes, to follow
// the one before. It makes no copy of a picture: see frame.Wrap, also for release, which may be nil.
func (s *Source) PushBytes(ctx context.Context, data []byte, release func()) error {
	f, err := frame.Wrap(s.config.Format, release, frame.Buffer{Data: data})
	if err != nil {
		return cmp.Or(s.fault, err)
	}
	defer f.Release()
	return s.Push(ctx, f)
}

// Close ends the stream after the frames that have been pushed. The stream ends with its last frame,
// so after an idle time, push the picture once more first. A Still keeps its picture.
func (s *Source) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuse(ErrClosed)
}

// offer queues a reference to f and returns any frame that lost its place, or else what to wait for.
func (s *Source) offer(f *frame.Frame) (displaced *frame.Frame, room <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	full := len(s.queue) >= s.config.Queue
	switch {
	case s.refusal != nil:
		return nil, nil, s.refusal
	case full && s.config.WhenFull == Wait:
		return nil, s.room, nil
	}
	f = s.config.label(f)
	s.clock.stamp(f) // a frame that is dropped still takes its time
	s.pushed++
	if full && !s.config.Still {
		s.dropped++
	}
	switch {
	case full && s.config.WhenFull == DropNewest:
		return f, nil, nil
	case full:
		displaced, s.queue = s.queue[0], s.queue[1:]
	}
	s.queue = append(s.queue, f)
	s.wake.raise()
	return displaced, nil, nil
}

func (s *Source) check(limits graph.Limits) error {
	return cmp.Or(s.fault, limits.CheckSize(s.config.Format.Width, s.config.Format.Height))
}

// isHeldUp reports whether a Push would wait.
func (s *Source) isHeldUp() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config.WhenFull == Wait && s.refusal == nil && len(s.queue) >= s.config.Queue
}

func (s *Source) makeRoom() {
	close(s.room)
	s.room = make(chan struct{})
}

func (s *Source) refuse(err error) {
	s.refusal = cmp.Or(s.refusal, err)
	s.makeRoom()
	s.wake.raise()
}

// attach gives the Source to a pipeline, and reports false if one has had it.
func (s *Source) attach(wake signal) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wake != nil {
		return false
	}
	s.wake = wake
	return true
}

// next never waits: the scheduler does, for the signal.
func (s *Source) next(context.Context, bool) (f *frame.Frame, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.queue) > 0:
		f, s.queue = s.queue[0], s.queue[1:]
		s.makeRoom()
		return f, nil
	case s.refusal != nil:
		return nil, io.EOF
	}
	return nil, errNotYet
}

// stop is Close on behalf of the pipeline, which may have failed. It releases what is queued.
func (s *Source) stop(failure error) {
	refusal := ErrClosed
	if failure != nil && !errors.Is(failure, ErrClosed) {
		refusal = fmt.Errorf("%w: %w", ErrClosed, failure)
	}
	s.mu.Lock()
	s.refuse(refusal)
	queued := s.queue
	s.queue = nil
	s.mu.Unlock()
	for _, f := range queued {
		f.Release()
	}
}

func (s *Source) stats() InputStats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return InputStats{Frames: s.pushed, Dropped: s.dropped, Queued: len(s.queue)}
}
