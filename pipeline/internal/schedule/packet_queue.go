package schedule

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

const (
	// An input is read until each of its queues has enoughPackets, or they hold readAheadBytes in all.
	enoughPackets  = 32
	readAheadBytes = 12 << 20
)

// packetBuffer lies between the reader of an input and the users of its streams.
//
// A full buffer stops the reader even if one queue is empty, since that stream may have ended
// without saying so. That is an underrun. The scheduler lets others empty their queues and,
// only if none can, overfills the buffer by one packet. So it neither deadlocks nor grows needlessly.
type packetBuffer struct {
	mu      sync.Mutex
	changed chan struct{} // closed and replaced at every change
	queues  []*packetQueue
	bytes   int64
	// limit ends a job whose streams are needed too far from where the file has them.
	limit      int64
	overfilled bool
	ended      bool
	// failure is what ended the input, and missed says that a user wanted more than came before it.
	failure error
	missed  bool
	// wake is raised at every change, if the input is live.
	wake stage.Signal
}

// packetQueue holds the packets of one stream for one user.
type packetQueue struct {
	buffer  *packetBuffer
	stream  *av.Stream
	packets []av.Packet
	waiting bool
}

func (b *packetBuffer) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	close(b.changed)
	b.changed = make(chan struct{})
	b.wake.Raise()
}

// await returns once ready, which is called with the lock held, has reported true.
func (b *packetBuffer) await(ctx context.Context, ready func() bool) error {
	for ctx.Err() == nil {
		b.mu.Lock()
		isReady, changed := ready(), b.changed
		b.mu.Unlock()
		if isReady {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func (b *packetBuffer) newQueue(stream *av.Stream) *packetQueue {
	queue := &packetQueue{buffer: b, stream: stream}
	b.update(func() { b.queues = append(b.queues, queue) })
	return queue
}

func (b *packetBuffer) isFull() bool { return b.bytes >= readAheadBytes && !b.overfilled }

// wantsMore is called with the lock held.
func (b *packetBuffer) wantsMore() bool {
	return !b.isFull() && slices.ContainsFunc(b.queues, func(q *packetQueue) bool { return len(q.packets) < enoughPackets })
}

// isBackedUp reports whether awaitRoom would wait.
func (b *packetBuffer) isBackedUp() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.queues) > 0 && !b.wantsMore()
}

// awaitRoom returns when another packet is wanted, or with io.EOF when none ever will be.
func (b *packetBuffer) awaitRoom(ctx context.Context) error {
	var abandoned bool
	err := b.await(ctx, func() bool {
		abandoned = len(b.queues) == 0
		return abandoned || b.wantsMore()
	})
	if abandoned {
		return io.EOF
	}
	return err
}

// push gives a borrowed packet to every queue of its stream.
func (b *packetBuffer) push(packet av.Packet) {
	b.update(func() {
		for _, queue := range b.queues {
			if queue.stream.Index == packet.Stream() {
				queue.packets = append(queue.packets, packet.Clone())
				b.bytes += queue.weight(packet)
				b.overfilled = false
			}
		}
	})
}

// depth returns the number of packets that wait.
func (b *packetBuffer) depth() (packets int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, queue := range b.queues {
		packets += len(queue.packets)
	}
	return packets
}

// end says that no more will come, because of a failure or with nil.
func (b *packetBuffer) end(failure error) { b.update(func() { b.ended, b.failure = true, failure }) }

// awaitUsers returns when all have finished. If ctx ends first, they count as having missed the rest.
func (b *packetBuffer) awaitUsers(ctx context.Context) {
	if errors.Is(b.await(ctx, func() bool { return len(b.queues) == 0 }), context.DeadlineExceeded) {
		b.update(func() { b.missed = true })
	}
}

// loss returns the failure, unless it lies beyond all that was wanted.
func (b *packetBuffer) loss() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.missed {
		return nil
	}
	return b.failure
}

func (b *packetBuffer) openQueues() []*packetQueue {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.queues)
}

func (b *packetBuffer) overfill() (err error) {
	b.update(func() {
		if b.overfilled = b.bytes < b.limit; !b.overfilled {
			err = fmt.Errorf("its streams are needed too far apart, so open it as two inputs, one for each stream; %w",
				&graph.LimitError{Limit: graph.LimitBufferedBytes, Max: b.limit})
		}
	})
	return err
}

var wrappedFrames = av.FindCodecID("wrapped_avframe")

// weight estimates the memory that a packet holds.
func (q *packetQueue) weight(packet av.Packet) int64 {
	const overhead, bytesPerPixel = 512, 2
	if q.stream.Codec == wrappedFrames {
		return overhead + int64(q.stream.Width)*int64(q.stream.Height)*bytesPerPixel
	}
	return overhead + int64(packet.Size())
}

func (q *packetQueue) hasUnderrun() bool {
	return len(q.packets) == 0 && !q.buffer.ended && q.buffer.isFull()
}

// underrun reports whether the queue's user waits for a packet that will not be read as things
// are, and returns a channel that closes when they change.
func (q *packetQueue) underrun() (is bool, changed <-chan struct{}) {
	q.buffer.mu.Lock()
	defer q.buffer.mu.Unlock()
	return q.waiting && q.hasUnderrun(), q.buffer.changed
}

func (q *packetQueue) isEmpty() bool {
	q.buffer.mu.Lock()
	defer q.buffer.mu.Unlock()
	return len(q.packets) == 0
}

// wouldWait reports whether popUnlessUnderrun would.
func (q *packetQueue) wouldWait() bool {
	q.buffer.mu.Lock()
	defer q.buffer.mu.Unlock()
	return len(q.packets) == 0 && !q.buffer.ended && !q.hasUnderrun()
}

// pop waits for the next packet, which the caller frees, and returns io.EOF after the last.
func (q *packetQueue) pop(ctx context.Context) (av.Packet, error) {
	q.buffer.update(func() { q.waiting = true })
	err := q.buffer.await(ctx, func() bool { return len(q.packets) > 0 || q.buffer.ended })
	if err != nil {
		return av.Packet{}, err
	}
	return q.take()
}

// popUnlessUnderrun is pop for the scheduler, which must not wait for a reader that waits for it.
func (q *packetQueue) popUnlessUnderrun(ctx context.Context) (av.Packet, error) {
	err := q.buffer.await(ctx, func() bool { return len(q.packets) > 0 || q.buffer.ended || q.hasUnderrun() })
	if err != nil {
		return av.Packet{}, err
	}
	return q.take()
}

func (q *packetQueue) take() (packet av.Packet, err error) {
	q.buffer.update(func() {
		q.waiting = false
		switch {
		case len(q.packets) > 0:
			packet, q.packets = q.packets[0], q.packets[1:]
			q.buffer.bytes -= q.weight(packet)
		case q.buffer.ended:
			q.buffer.missed, err = true, io.EOF
		default:
			err = errUnderrun
		}
	})
	return packet, err
}

// close frees what the queue holds, and takes no more.
func (q *packetQueue) close() {
	b := q.buffer
	b.update(func() {
		for _, packet := range q.packets {
			b.bytes -= q.weight(packet)
			packet.Free()
		}
		q.packets = nil
		b.queues = slices.DeleteFunc(b.queues, func(other *packetQueue) bool { return other == q })
	})
}
