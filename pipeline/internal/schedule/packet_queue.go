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
	// A file is also read until they hold packetBatchBytes in all. From a local one, that much is enough for a queue.
	packetBatchBytes = 256 << 10
)

// packetBuffer lies between the reader of an input and the users of its streams.
// A full buffer stops the reader even if one queue is empty, since that stream may have ended without saying so.
// The package comment tells how such an underrun is resolved.
type packetBuffer struct {
	mu         sync.Mutex
	queues     []*packetQueue
	bytes      int64
	overfilled bool
	ended      bool
	// failure is what ended the input, and missed says that a user wanted more than came before it.
	failure error
	missed  bool
	// wake is raised at every change, if the input is live.
	wake stage.Signal
	// room wakes the reader.
	room stage.Signal
	// batches says that the input is a file, and local that it is no download.
	batches, local bool
}

// packetQueue holds the packets of one stream for one user.
type packetQueue struct {
	buffer  *packetBuffer
	stream  *av.Stream
	packets []av.Packet
	bytes   int64
	// lent is the part of bytes that the user has taken, if that counts until it comes for more.
	lent int64
	// waiting says that the user waits for a packet, and napping that it would rather have a batch.
	waiting, napping bool
	// ready wakes the user, and stuck the scheduler if it waits for a decoder that has an underrun.
	ready, stuck stage.Signal
	napper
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
	b.notify()
}

// notify wakes those who can go on. It is called with the lock held, as are all the methods that only report.
func (b *packetBuffer) notify() {
	b.wake.Raise()
	if len(b.queues) == 0 || b.isWorthReading() {
		b.room.Raise()
	}
	for _, q := range b.queues {
		if !q.waiting {
			continue
		}
		state := q.state()
		if state == underrun {
			q.stuck.Raise()
		}
		if state != dry && (!q.napping || !b.wantsMore() || b.ended || q.hasEnough(1) && b.bytes >= packetBatchBytes*3/4) {
			q.ready.Raise()
		}
	}
}

// await is for the reader. It returns once ready, which is called with the lock held, has reported true.
func (b *packetBuffer) await(ctx context.Context, ready func() bool) error {
	for ctx.Err() == nil {
		b.mu.Lock()
		isReady := ready()
		if !isReady {
			b.room.Clear()
		}
		b.mu.Unlock()
		if isReady {
			return nil
		}
		select {
		case <-b.room:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func (b *packetBuffer) isFull() bool { return b.bytes >= readAheadBytes && !b.overfilled }

func (b *packetBuffer) wantsMore() bool {
	return !b.isFull() && (b.batches && b.bytes < packetBatchBytes || slices.ContainsFunc(b.queues, func(q *packetQueue) bool { return !q.hasEnough(1) }))
}

// isWorthReading reports whether a reader that has stopped is to go on: for a file, if it would then read a batch or is waited for.
func (b *packetBuffer) isWorthReading() bool {
	if !b.batches || b.overfilled || b.isFull() {
		return b.wantsMore()
	}
	hasRoom := b.bytes < readAheadBytes-packetBatchBytes
	return b.bytes < packetBatchBytes/4 || slices.ContainsFunc(b.queues, func(q *packetQueue) bool { return !q.hasEnough(2) && (hasRoom || q.waiting) })
}

// hasEnough reports whether the queue holds one part in so many of what is read ahead for it.
func (q *packetQueue) hasEnough(parts int) bool {
	return len(q.packets)*parts >= enoughPackets || q.buffer.local && q.bytes*int64(parts) >= packetBatchBytes
}

// push takes over a packet. It is called with the lock held.
func (q *packetQueue) push(packet av.Packet) {
	q.packets, q.buffer.overfilled = append(q.packets, packet), false
	q.weigh(q.weight(packet))
}

// weigh counts bytes in, or out if they are negative.
func (q *packetQueue) weigh(bytes int64) {
	q.bytes, q.buffer.bytes = q.bytes+bytes, q.buffer.bytes+bytes
}

var wrappedFrames, rawVideo = av.FindCodecID("wrapped_avframe"), av.FindCodecID("rawvideo")

// weight estimates the memory that a packet holds.
func (q *packetQueue) weight(packet av.Packet) int64 {
	const overhead, bytesPerPixel = 512, 2
	if q.stream.Codec == wrappedFrames {
		return overhead + int64(q.stream.Width)*int64(q.stream.Height)*bytesPerPixel
	}
	return overhead + int64(packet.Size())
}

// take hands over the first packet. A raw picture needs no decoding, so the one that waits behind the decoder is
// all that is read ahead of a local file. Any more would only push it out of the cache.
func (q *packetQueue) take(byDecoder bool) (packet av.Packet) {
	packet, q.packets = q.packets[0], q.packets[1:]
	if byDecoder && q.buffer.local && q.stream.Codec == rawVideo {
		q.lent = q.weight(packet)
	} else {
		q.weigh(-q.weight(packet))
	}
	return packet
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

// isStuck reports whether a decoder waits in an underrun.
func (q *packetQueue) isStuck() (stuck bool) {
	q.buffer.look(func() { stuck = q.waiting && q.state() == underrun })
	return stuck
}

// pop waits for the next packet, which the caller frees, and returns io.EOF after the last. The scheduler must not
// wait for a reader that waits for it, so unless it is patient it gets errUnderrun.
func (q *packetQueue) pop(ctx context.Context, patient bool) (packet av.Packet, err error) {
	b := q.buffer
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.notify()
	q.weigh(-q.lent)
	q.lent = 0
	for naps := b.batches; ctx.Err() == nil; naps = false {
		switch state := q.state(); {
		case state == hasPacket:
			return q.take(patient), nil
		case state == atEnd:
			b.missed = true
			return packet, io.EOF
		case state == underrun && !patient:
			return packet, errUnderrun
		default:
			q.sleep(ctx, naps && state == dry)
		}
	}
	return packet, context.Cause(ctx)
}

// sleep gives up the lock until the queue may have changed.
func (q *packetQueue) sleep(ctx context.Context, naps bool) {
	b := q.buffer
	q.waiting, q.napping = true, naps
	b.notify()
	q.ready.Clear()
	b.mu.Unlock()
	if naps {
		q.nap(ctx, q.ready)
	} else {
		select {
		case <-q.ready:
		case <-ctx.Done():
		}
	}
	b.mu.Lock()
	q.waiting = false
}

// close frees what the queue holds, and takes no more.
func (q *packetQueue) close() {
	b := q.buffer
	b.update(func() {
		for _, packet := range q.packets {
			packet.Free()
		}
		q.weigh(-q.bytes)
		q.packets, q.lent = nil, 0
		b.queues = slices.DeleteFunc(b.queues, func(other *packetQueue) bool { return other == q })
	})
}
