package schedule

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

const (
	// An input is read until each of its queues has enoughPackets, or they hold readAheadBytes in all.
	enoughPackets  = 32
	readAheadBytes = 12 << 20
)

// packetBuffer lies between the reader of an input and the users of its streams.
// A full buffer stops the reader even if one queue is empty, since that stream may have ended without saying so.
// The package comment tells how such an underrun is resolved.
type packetBuffer struct {
	mu         sync.Mutex
	changed    chan struct{} // closed and replaced at every change
	queues     []*packetQueue
	bytes      int64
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

func (b *packetBuffer) look(at func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	at()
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

func (b *packetBuffer) isFull() bool { return b.bytes >= readAheadBytes && !b.overfilled }

// wantsMore is called with the lock held.
func (b *packetBuffer) wantsMore() bool {
	return !b.isFull() && slices.ContainsFunc(b.queues, func(q *packetQueue) bool { return len(q.packets) < enoughPackets })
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

// queueState is what the user of a queue would get.
type queueState int

const (
	hasPacket queueState = iota
	atEnd
	// underrun is for a packet that will not be read as things are, and dry for one that is being waited for.
	underrun
	dry
)

// state is called with the lock held.
func (q *packetQueue) state() queueState {
	switch {
	case len(q.packets) > 0:
		return hasPacket
	case q.buffer.ended:
		return atEnd
	case q.buffer.isFull():
		return underrun
	}
	return dry
}

func (q *packetQueue) is(state queueState) (is bool) {
	q.buffer.look(func() { is = q.state() == state })
	return is
}

// isStuck reports whether a decoder waits in an underrun, and returns a channel that closes when things change.
func (q *packetQueue) isStuck() (stuck bool, changed <-chan struct{}) {
	q.buffer.look(func() { stuck, changed = q.waiting && q.state() == underrun, q.buffer.changed })
	return stuck, changed
}

// pop waits for the next packet, which the caller frees, and returns io.EOF after the last. The scheduler must not
// wait for a reader that waits for it, so unless it is patient it gets errUnderrun.
func (q *packetQueue) pop(ctx context.Context, patient bool) (packet av.Packet, err error) {
	b := q.buffer
	if patient {
		b.update(func() { q.waiting = true })
	}
	if err := b.await(ctx, func() bool { return q.state() != dry && (q.state() != underrun || !patient) }); err != nil {
		return packet, err
	}
	b.update(func() {
		switch q.waiting = false; q.state() {
		case hasPacket:
			packet, q.packets = q.packets[0], q.packets[1:]
			b.bytes -= q.weight(packet)
		case atEnd:
			b.missed, err = true, io.EOF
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
