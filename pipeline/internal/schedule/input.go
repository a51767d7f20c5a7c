package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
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
	buffer    packetBuffer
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
	in.buffer.room, in.buffer.batches = make(stage.Signal, 1), in.Kind == endpoint.File
	if in.buffer.local = in.buffer.batches && !in.Remote; in.Kind.IsLive() {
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
	b, abandoned := &in.buffer, false
	err := b.await(ctx, func() bool {
		abandoned = len(b.queues) == 0
		return abandoned || b.wantsMore()
	})
	if abandoned {
		return io.EOF
	}
	return err
}

func (in *Input) mustDrop() (drop bool) {
	if b := &in.buffer; in.DropsLate.Load() {
		b.look(func() { drop = len(b.queues) > 0 && !b.wantsMore() })
	}
	return drop
}

// Pace waits until an input that is played, or has a ReadRate, would have come to a time.
func (in *Input) Pace(ctx context.Context, at time.Duration) error {
	if !in.Kind.IsPlayed() && in.ReadRate == 0 {
		return nil
	}
	due := time.Duration(float64(at-in.ReadBurst) / cmp.Or(in.ReadRate, 1))
	return timeline.Sleep(ctx, time.Until(in.began().Add(due)))
}

// Send takes over a packet, and gives it to every queue of its stream.
func (in *Input) Send(packet av.Packet) {
	if in.read.Add(1); in.mustDrop() {
		packet.Free()
		in.noteDrop()
		return
	}
	b := &in.buffer
	b.update(func() {
		var last *packetQueue
		for _, queue := range b.queues {
			if queue.stream.Index != packet.Stream() {
				continue
			}
			if last != nil {
				last.push(packet.Clone())
			}
			last = queue
		}
		if last == nil {
			packet.Free()
		} else {
			last.push(packet)
		}
	})
}

// End says that no more packets will come, and returns the failure, if any, that is to end the job at once. A live
// input cannot be read again, so its failure stops the job only when what came before is through: see LostInput.
func (in *Input) End(ctx context.Context, failure error) error {
	if failure != nil && (!in.Kind.IsLive() || in.read.Load() == 0) {
		return failure
	}
	b := &in.buffer
	if b.update(func() { b.ended, b.failure = true, failure }); failure == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	if errors.Is(b.await(ctx, func() bool { return len(b.queues) == 0 }), context.DeadlineExceeded) {
		b.update(func() { b.missed = true }) // those that have not finished count as having missed the rest
	}
	if in.loss() != nil {
		in.scheduler.Stop()
	}
	return nil
}

// loss returns the failure, unless it lies beyond all that was wanted.
func (in *Input) loss() (err error) {
	in.buffer.look(func() {
		if in.buffer.missed {
			err = in.buffer.failure
		}
	})
	return err
}

// Stats counts the packets or frames that have come, those that were dropped, and those that wait.
func (in *Input) Stats() (came, dropped int64, queued int) {
	if in.source != nil {
		return in.source.stats()
	}
	in.buffer.look(func() {
		for _, queue := range in.buffer.queues {
			queued += len(queue.packets)
		}
	})
	return in.read.Load(), in.dropped.Load(), queued
}

// overfill lets one more packet in, unless the streams are needed too far from where the file has them.
func (in *Input) overfill() (err error) {
	b, limit := &in.buffer, in.scheduler.Limits.BufferedBytes
	b.update(func() {
		if b.overfilled = b.bytes < limit; !b.overfilled {
			err = in.Failure(fmt.Errorf("its streams are needed too far apart, so open it as two inputs, one for each stream; %w",
				&graph.LimitError{Limit: graph.LimitBufferedBytes, Max: limit}))
		}
	})
	return err
}

// Stream is one stream of one input.
type Stream struct {
	Input *Input
	*av.Stream
}

func (s Stream) String() string { return fmt.Sprintf("the %v of %s", s.Kind, s.Input) }

func (s Stream) newQueue() *packetQueue {
	b, queue := &s.Input.buffer, &packetQueue{buffer: &s.Input.buffer, stream: s.Stream}
	queue.ready, queue.stuck = make(stage.Signal, 1), make(stage.Signal, 1)
	b.update(func() { b.queues = append(b.queues, queue) })
	s.Input.Used = append(s.Input.Used, s.Stream)
	return queue
}

func (s Stream) hasQueueIn(state queueState) (has bool) {
	b := &s.Input.buffer
	b.look(func() {
		has = slices.ContainsFunc(b.queues, func(q *packetQueue) bool { return q.stream == s.Stream && q.state() == state })
	})
	return has
}

// isDry reports whether a stream that has no frame ready waits for its sender, and not for its decoder.
func (s Stream) isDry() bool { return s.Input.source != nil || s.hasQueueIn(dry) }

// isQueued reports whether a live stream has given something that has not been taken.
func (s Stream) isQueued() bool {
	if s.Input.source != nil {
		_, _, queued := s.Input.Stats()
		return queued > 0
	}
	return s.Input.Kind.IsLive() && s.hasQueueIn(hasPacket)
}
