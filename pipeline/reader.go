package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

const (
	// In formats whose timestamps may start again, steps larger than these are such breaks.
	largestStepForward = 10 * time.Second
	largestStepBack    = 100 * time.Millisecond
	// longestDrain is how long the packets that came before a live input failed may take to be used.
	longestDrain = 5 * time.Second
	// deviceRetry is the wait before asking again a device that had nothing.
	deviceRetry = 5 * time.Millisecond
)

// reader moves the packets of an input into its buffer, on a timeline that starts at zero.
type reader struct {
	*input
	stopJob func()
	// origin is the input's first timestamp, and offset what is added to every timestamp.
	origin, offset time.Duration
	// end is the latest time that a packet has reached, and next is where each stream should go on.
	end  time.Duration
	next map[int]time.Duration
}

// newReader is for an input whose streams have been chosen.
func newReader(in *input, stopJob func()) *reader {
	origin := in.firstTime()
	return &reader{input: in, stopJob: stopJob, origin: origin, offset: -origin - in.Start, next: map[int]time.Duration{}}
}

func (r *reader) run(ctx context.Context) error {
	err := r.scope.Claim(func() error { return r.seek(r.origin + r.Start) })
	if err == nil {
		err = r.readToEnd(ctx)
	}
	for repeats := r.Repeat; errors.Is(err, av.ErrEOF) && repeats != 0; repeats-- {
		if err = r.scope.Claim(r.rewind); err == nil {
			err = r.readToEnd(ctx)
		}
	}
	if errors.Is(err, av.ErrEOF) {
		err = cmp.Or(r.scope.Claim(r.demuxer.Finish), err)
	}
	// A download that broke off leaves damage too, but its error says more.
	wasRead := ctx.Err() != nil || errors.Is(err, av.ErrEOF) || errors.Is(err, io.EOF)
	if count := r.demuxer.Damage(); count > 0 && wasRead {
		r.job.Logger.Warn(fmt.Sprintf("%s is damaged or cut off, and was read up to %v; errors in reading: %d",
			r.input, r.end.Round(time.Millisecond), count))
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, av.ErrEOF) || errors.Is(err, io.EOF):
		r.buffer.end(nil)
		return nil
	case r.isConfinedBy(err):
		err = confined("%w", err)
	}
	if !r.isLive() || r.read.Load() == 0 {
		return r.failure(err)
	}
	r.windDown(ctx, r.failure(err))
	return nil
}

// windDown ends a job whose live input has failed only when what came before is through, since that
// cannot be read again. Run then finishes the outputs, and returns the failure.
func (r *reader) windDown(ctx context.Context, failure error) {
	r.buffer.end(failure)
	ctx, cancel := context.WithTimeout(ctx, longestDrain)
	defer cancel()
	if r.buffer.awaitUsers(ctx); r.buffer.loss() != nil {
		r.stopJob()
	}
}

// readToEnd returns av.ErrEOF at the end of the input, and io.EOF if nobody wants the rest.
func (r *reader) readToEnd(ctx context.Context) error {
	for {
		if err := r.awaitTurn(ctx); err != nil {
			return err
		}
		packet, err := r.readPacket()
		switch {
		case errors.Is(err, av.ErrAgain):
			err = sleep(ctx, deviceRetry)
		case err == nil:
			err = r.deliver(ctx, packet)
			packet.Free()
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) readPacket() (packet av.Packet, err error) {
	err = r.scope.Claim(func() (err error) {
		packet, err = r.demuxer.Read()
		return err
	})
	if r.job.FailOnDamage && r.demuxer.Damage() > 0 && (err == nil || errors.Is(err, av.ErrEOF)) {
		packet.Free()
		return av.Packet{}, fmt.Errorf("%w, and was read up to %v", ErrDamaged, r.end.Round(time.Millisecond))
	}
	return packet, err
}

// awaitTurn does not hold up a capture device, whose pictures would only grow old.
func (r *reader) awaitTurn(ctx context.Context) error {
	if r.mustDrop() {
		return context.Cause(ctx)
	}
	return r.buffer.awaitRoom(ctx)
}

func (r *reader) mustDrop() bool { return r.dropsLate.Load() && r.buffer.isBackedUp() }

// mayDropLate reports whether the input is a capture whose packets can be left out with no harm to the
// others: pictures that stand alone and keep their own timestamps.
func (in *input) mayDropLate() bool {
	harmed := func(s *av.Stream) bool { return s.Kind != av.VideoStream || !s.Codec.IsIntraOnly() }
	return in.demuxer.Format.CapturesVideo() && !in.renumbers() && !slices.ContainsFunc(in.kept, harmed)
}

func (r *reader) deliver(ctx context.Context, packet av.Packet) error {
	index := slices.IndexFunc(r.kept, func(s *av.Stream) bool { return s.Index == packet.Stream() })
	if index < 0 {
		return nil
	}
	stream := r.kept[index]
	r.bridgeBreak(stream, packet.Times())
	times := packet.Times().Shift(toTicks(r.offset, stream.TimeBase))
	packet.SetTimes(times)

	duration, at := toTime(times.Duration, stream.TimeBase), r.next[stream.Index]
	if times.DTS != av.NoTimestamp {
		at = toTime(times.DTS, stream.TimeBase)
	}
	r.next[stream.Index] = at + duration
	r.end = max(r.end, max(at, toTime(times.PTS, stream.TimeBase))+duration)
	if err := r.pace(ctx, at); err != nil {
		return err
	}
	if r.read.Add(1); r.mustDrop() {
		r.noteDrop()
	} else {
		r.buffer.push(packet)
	}
	return nil
}

// bridgeBreak moves the timeline where a broadcast or a joined file starts its clock again.
func (r *reader) bridgeBreak(stream *av.Stream, times av.Times) {
	expected, started := r.next[stream.Index]
	continuous := stream.Kind == av.VideoStream || stream.Kind == av.AudioStream
	if !r.demuxer.Format.MayJump() || !started || !continuous || times.DTS == av.NoTimestamp {
		return
	}
	step := toTime(times.DTS, stream.TimeBase) + r.offset - expected
	if step > largestStepForward || step < -largestStepBack-toTime(times.Duration, stream.TimeBase) {
		r.offset -= step
	}
}

func (r *reader) rewind() error {
	offset := r.end - r.origin
	if offset == r.offset {
		return io.EOF // the last pass took no time, and so would all others
	}
	r.offset = offset
	clear(r.next)
	return r.demuxer.Rewind()
}

// pace waits until a Realtime input would have played up to a time.
func (in *input) pace(ctx context.Context, at time.Duration) error {
	if !in.Realtime {
		return nil
	}
	return sleep(ctx, time.Until(in.began().Add(at)))
}
