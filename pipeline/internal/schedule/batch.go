package schedule

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Waking a thread costs as much as a small frame or several packets do. So where nothing is live, a receiver that
// finds its queue empty naps until a batch has gathered, and a sender that finds it full until there is room for one.

const (
	// maxNap bounds the wait for a batch, since its sender may have stalled.
	maxNap = 10 * time.Millisecond
	// A queue for batches holds up to maxBatchFrames, and up to maxBatchBytes.
	maxBatchFrames = 32
	maxBatchBytes  = 1 << 20
	// soundFrames is the least room for sound, and soundFrameBytes the usual size of such a frame.
	soundFrames     = 16
	soundFrameBytes = 8 << 10
)

// napper belongs to one receiver.
type napper struct{ timer *time.Timer }

// nap returns when the signal is raised or ctx ends, and after maxNap at the latest.
func (n *napper) nap(ctx context.Context, signal stage.Signal) {
	if n.timer == nil {
		n.timer = time.NewTimer(maxNap)
	}
	n.timer.Reset(maxNap)
	defer n.timer.Stop()
	select {
	case <-signal:
	case <-n.timer.C:
	case <-ctx.Done():
	}
}

// frameChannel takes frames from one goroutine to another.
type frameChannel struct {
	frames chan *frame.Frame
	// batchBytes is the room for batches, or 0 if each frame is handed over at once.
	batchBytes int64
	// filled wakes a receiver that naps, and drained a sender.
	filled, drained stage.Signal
	ended           atomic.Bool
	napper
}

// open makes room for a batch if several frames fit into the bytes. Otherwise pictures pass from hand to hand:
// each stage has one to work on, and queues of large ones only add to a job's memory.
func (c *frameChannel) open(kind av.StreamKind, width, height, leastPictures int, batchBytes int64) {
	least, frameBytes := leastPictures, max(int64(width)*int64(height)*3/2, 1)
	if kind == av.AudioStream {
		least, frameBytes = soundFrames, soundFrameBytes
	}
	const fewest = 4
	if fit := int(min(batchBytes/frameBytes, maxBatchFrames)); fit >= fewest {
		least, c.batchBytes = max(least, fit), batchBytes
	}
	c.frames, c.drained = make(chan *frame.Frame, least), make(stage.Signal, 1)
}

// A batch leaves a quarter of the room, so that the slower side never stops.
func (c *frameChannel) margin() int { return cap(c.frames) / 4 }

// send takes over a frame.
func (c *frameChannel) send(ctx context.Context, f *frame.Frame) error {
	if c.batchBytes > 0 {
		c.awaitRoom(ctx, f)
	}
	select {
	case c.frames <- f:
	case <-ctx.Done():
		f.Release()
		return context.Cause(ctx)
	}
	if c.batchBytes > 0 && len(c.frames) >= cap(c.frames)-c.margin() {
		c.filled.Raise()
	}
	return nil
}

func (c *frameChannel) awaitRoom(ctx context.Context, f *frame.Frame) {
	room := cap(c.frames)
	if f.Format().Media == frame.Video { // which may be deeper or larger than open has assumed
		room = min(room, int(c.batchBytes/lavfi.PictureBytes(f.Format())))
	}
	for full := len(c.frames) >= room; full && len(c.frames) > room/4 && ctx.Err() == nil; {
		c.filled.Raise()
		select {
		case <-c.drained:
		case <-ctx.Done():
		}
	}
}

// noteTaken is called by the receiver after each frame.
func (c *frameChannel) noteTaken() {
	if c.batchBytes > 0 && len(c.frames) <= c.margin() {
		c.drained.Raise()
	}
}

// end says that no more frames will come.
func (c *frameChannel) end() {
	close(c.frames)
	c.ended.Store(true)
	c.filled.Raise()
}

func (c *frameChannel) release() {
	for len(c.frames) > 0 {
		(<-c.frames).Release()
	}
}

// batchBytes returns the room for batches in each of so many channels, which is none if any input is live.
func (s *Scheduler) batchBytes(channels int) int64 {
	if slices.ContainsFunc(s.inputs, func(in *Input) bool { return in.Kind != endpoint.File }) {
		return 0
	}
	return min(maxBatchBytes, 2*maxBatchBytes/int64(channels))
}
