package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// FrameQueue is where a decoder gets its packets and sends its frames.
type FrameQueue struct {
	Stream
	// Description is set by the decoder before its first Send or its End.
	Description graph.Input

	packets *packetQueue
	frameChannel
	// cancel ends the decoder's goroutine.
	cancel context.CancelFunc
	// ahead holds the frames that Prime has looked at.
	ahead  []*frame.Frame
	primed bool
}

func newFrameQueue(s Stream) *FrameQueue {
	q := &FrameQueue{Stream: s, packets: s.newQueue()}
	q.filled = q.packets.stuck
	return q
}

// Start runs the decoder on a goroutine of its own, until its frames are no longer wanted. One that may use the GPU
// gets no room for batches, since it has few surfaces.
func (q *FrameQueue) Start(decode func(context.Context) error, mayUseGPU bool) {
	s := q.Input.scheduler
	switch {
	case q.Input.Kind.IsLive():
		q.open(q.Kind, q.Width, q.Height, 1, 0) // the scheduler does not wait at the channel
	case mayUseGPU:
		q.open(q.Kind, q.Width, q.Height, 0, 0)
	default:
		q.open(q.Kind, q.Width, q.Height, 0, s.batchBytes(len(s.inlets)))
	}
	var ctx context.Context
	ctx, q.cancel = context.WithCancel(s.Reading)
	s.decoders.Go(func() { s.supervise(ctx, decode) })
}

// NextPacket waits for one, which the caller frees, and returns io.EOF after the last.
func (q *FrameQueue) NextPacket(ctx context.Context) (av.Packet, error) {
	return q.packets.pop(ctx, true)
}

// Send takes over a frame, and moves it to the job's timeline.
func (q *FrameQueue) Send(ctx context.Context, f *frame.Frame) error {
	if shift := q.Input.ShiftOf(q.Stream.Stream); shift != 0 {
		f.SetPTS(f.PTS() + timeline.ToTicks(shift, f.Format().TimeBase))
	}
	defer q.Input.buffer.wake.Raise()
	return q.send(ctx, f)
}

// End says that no more frames will come, and that no more packets are wanted.
func (q *FrameQueue) End() {
	q.end()
	q.packets.close()
}

// Prime waits for the first frame, whose format the graphs are planned for. From a file of pictures
// it also waits for a second, to tell a still from a film. What a cut leaves of a film is no still.
func (q *FrameQueue) Prime() error {
	wanted := 1
	mayBeStill := q.Kind == av.VideoStream && (q.Input.Pictures && !q.Input.Loop && q.Input.Start == 0 && q.Input.Shift == 0 || q.Cover)
	if mayBeStill && !q.Cover {
		wanted = 2
	}
	for len(q.ahead) < wanted {
		f, err := q.receive(q.Input.scheduler.Reading, true)
		if errors.Is(err, io.EOF) {
			break
		}
		if errors.Is(err, errUnderrun) {
			err = q.Input.overfill()
		} else if err == nil {
			q.ahead = append(q.ahead, f)
		}
		if err != nil {
			return err
		}
	}
	if len(q.ahead) > 0 {
		q.Description.Format = q.ahead[0].Format()
	} else if format := q.Description.Format; format.Pixel == "" && format.Sample == "" {
		return fmt.Errorf("%s has no frames", q)
	}
	q.primed = true
	q.Description.Still = q.Description.Loop || mayBeStill && len(q.ahead) == 1
	return nil
}

func (q *FrameQueue) describe() graph.Input { return q.Description }

func (q *FrameQueue) stop(error) { q.cancel() }

func (q *FrameQueue) next(ctx context.Context, wait bool) (f *frame.Frame, err error) {
	if len(q.ahead) > 0 {
		f, q.ahead = q.ahead[0], q.ahead[1:]
		return f, nil
	}
	if q.Description.Still {
		return nil, io.EOF
	}
	return q.receive(ctx, wait)
}

func (q *FrameQueue) receive(ctx context.Context, wait bool) (*frame.Frame, error) {
	defer q.noteTaken()
	for naps := q.batchBytes > 0 && q.primed; ; naps = false {
		q.filled.Clear()
		// A decoder sends all that it has before it waits, so an underrun is asked about first.
		stuck := q.packets.isStuck()
		select {
		case f := <-q.frames:
			return frameOrEnd(ctx, f)
		default:
		}
		switch {
		case stuck:
			return nil, errUnderrun
		case !wait:
			return nil, errNotYet
		case naps:
			q.nap(ctx, q.filled)
			continue
		}
		select {
		case f := <-q.frames:
			return frameOrEnd(ctx, f)
		case <-q.filled:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// frameOrEnd does not take the job's being called off for the end of the stream.
func frameOrEnd(ctx context.Context, f *frame.Frame) (*frame.Frame, error) {
	if f == nil {
		return nil, cmp.Or(context.Cause(ctx), io.EOF)
	}
	return f, nil
}

func (q *FrameQueue) close() {
	for _, f := range q.ahead {
		f.Release()
	}
	q.release()
	q.packets.close()
}
