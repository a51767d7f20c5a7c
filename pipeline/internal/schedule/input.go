package schedule

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// drainTimeout is how long the packets that came before a live input failed may take to be used.
const drainTimeout = 5 * time.Second

// Input is where a demuxer sends its packets.
type Input struct {
	*endpoint.Input
	// Used lists the streams that a graph or a copy takes.
	Used []*av.Stream
	// DropsLate is set for a capture device once the job runs.
	DropsLate atomic.Bool

	scheduler *Scheduler
	buffer    *packetBuffer
	// source is nil unless the application pushes the frames.
	source *SourceQueue
	// began returns the moment at which it was first called.
	began         func() time.Time
	read, dropped atomic.Int64
	dropCauses    dropCauses
	// delay, which belongs to the scheduler, is how much silence has stood in for the input's sound.
	delay time.Duration
}

// AddInput is given a source, which has been attached, or else nil.
func (s *Scheduler) AddInput(description *endpoint.Input, source *SourceQueue) *Input {
	in := &Input{Input: description, scheduler: s, source: source, began: sync.OnceValue(time.Now)}
	in.buffer = &packetBuffer{changed: make(chan struct{}), limit: s.Limits.BufferedBytes}
	if in.Kind.IsLive() {
		in.buffer.wake = s.wake
	}
	s.inputs = append(s.inputs, in)
	return in
}

// Supervise does the work of the input's demuxer, on the caller's goroutine.
func (in *Input) Supervise(read func(context.Context) error) {
	in.scheduler.supervise(in.scheduler.Reading, read)
}

// AwaitRoom returns when another packet is wanted, or with io.EOF when none ever will be. It does not hold up a
// capture device, whose pictures would only grow old.
func (in *Input) AwaitRoom(ctx context.Context) error {
	if in.mustDrop() {
		return context.Cause(ctx)
	}
	return in.buffer.awaitRoom(ctx)
}

func (in *Input) mustDrop() bool { return in.DropsLate.Load() && in.buffer.isBackedUp() }

// Pace waits until a played input would have come to a time.
func (in *Input) Pace(ctx context.Context, at time.Duration) error {
	if !in.Kind.IsPlayed() {
		return nil
	}
	return timeline.Sleep(ctx, time.Until(in.began().Add(at)))
}

// Send borrows a packet.
func (in *Input) Send(packet av.Packet) {
	if in.read.Add(1); in.mustDrop() {
		in.noteDrop()
	} else {
		in.buffer.push(packet)
	}
}

// End says that no more packets will come, and returns the failure, if any, that is to end the job at once. A live
// input cannot be read again, so its failure stops the job only when what came before is through: see LostInput.
func (in *Input) End(ctx context.Context, failure error) error {
	if failure != nil && (!in.Kind.IsLive() || in.read.Load() == 0) {
		return failure
	}
	if in.buffer.end(failure); failure == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	if in.buffer.awaitUsers(ctx); in.buffer.loss() != nil {
		in.scheduler.Stop()
	}
	return nil
}

// Stats counts the packets or frames that have come, those that were dropped, and those that wait.
func (in *Input) Stats() (came, dropped int64, queued int) {
	if in.source != nil {
		return in.source.stats()
	}
	return in.read.Load(), in.dropped.Load(), in.buffer.depth()
}

func (in *Input) overfill() error {
	if err := in.buffer.overfill(); err != nil {
		return in.Failure(err)
	}
	return nil
}

// Stream is one stream of one input.
type Stream struct {
	Input *Input
	*av.Stream
}

func (s Stream) String() string { return fmt.Sprintf("the %v of %s", s.Kind, s.Input) }

func (s Stream) newQueue() *packetQueue {
	s.Input.Used = append(s.Input.Used, s.Stream)
	return s.Input.buffer.newQueue(s.Stream)
}

// isDry reports whether a stream that has no frame ready waits for its sender, and not for its decoder.
func (s Stream) isDry() bool {
	return s.Input.source != nil ||
		slices.ContainsFunc(s.Input.buffer.openQueues(), func(q *packetQueue) bool { return q.stream == s.Stream && q.wouldWait() })
}

// isQueued reports whether a live stream has given something that has not been taken.
func (s Stream) isQueued() bool {
	if s.Input.source != nil {
		_, _, queued := s.Input.Stats()
		return queued > 0
	}
	return s.Input.Kind.IsLive() &&
		slices.ContainsFunc(s.Input.buffer.openQueues(), func(q *packetQueue) bool { return q.stream == s.Stream && !q.isEmpty() })
}
