package demux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

const (
	// In formats whose timestamps may start again, steps larger than these are such breaks.
	maxStepForward = 10 * time.Second
	maxStepBack    = 100 * time.Millisecond
	// deviceRetry is the wait before asking again a device that had nothing.
	deviceRetry = 5 * time.Millisecond
)

// reader moves the packets of an input to the scheduler, on a timeline that starts at zero.
type reader struct {
	*Demuxer
	out *schedule.Input
	// origin is the input's first timestamp, and offset what is added to every timestamp.
	origin, offset time.Duration
	// end is the latest time that a packet has reached, and next is where each stream should go on.
	end   time.Duration
	next  map[int]time.Duration
	tails map[int]*tail
	// ticked is the time that painted subtitles were last told.
	ticked time.Duration
}

// Read starts the goroutine, once the streams to use have been chosen.
func (in *Demuxer) Read(out *schedule.Input) {
	for _, stream := range out.Used {
		in.demuxer.Keep(stream)
	}
	origin := in.FirstTime(out.Used)
	r := &reader{Demuxer: in, out: out, origin: origin, offset: -origin - in.Start, next: map[int]time.Duration{}}
	r.findTails()
	// The claim also keeps it on one thread, and so its packets in one of the C library's heaps.
	in.occupy(func() { in.Scope.Run(func() { out.Supervise(r.run) }) })
}

func (r *reader) run(ctx context.Context) error {
	err := r.seek(r.Start + r.Skip)
	if err == nil {
		err = r.readToEnd(ctx)
	}
	for repeats := r.out.Repeat; errors.Is(err, av.ErrEOF) && repeats != 0; repeats-- {
		if err = r.rewind(); err == nil {
			err = r.readToEnd(ctx)
		}
	}
	if errors.Is(err, av.ErrEOF) {
		err = cmp.Or(r.drainFilters(), r.demuxer.Finish(), err)
	}
	// A download that broke off leaves damage too, but its error says more.
	wasRead := ctx.Err() != nil || errors.Is(err, av.ErrEOF) || errors.Is(err, io.EOF)
	if count := r.demuxer.Damage(); count > 0 && wasRead && !r.IsExcerpt {
		r.Warnf("%s is damaged or cut off, and was read up to %v; errors in reading: %d",
			r.out, r.end.Round(time.Millisecond), count)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, av.ErrEOF) || errors.Is(err, io.EOF):
		return r.out.End(ctx, nil)
	case av.IsNotOnWhitelist(err):
		err = r.explainRefusal(err)
	}
	return r.out.End(ctx, r.out.Failure(err))
}

// readToEnd returns av.ErrEOF at the end of the input, and io.EOF if nobody wants the rest.
func (r *reader) readToEnd(ctx context.Context) error {
	for _, t := range r.tails {
		defer t.drop()
	}
	for {
		if err := r.out.AwaitRoom(ctx); err != nil {
			return err
		}
		packet, err := r.readPacket()
		switch {
		case errors.Is(err, av.ErrAgain):
			err = timeline.Sleep(ctx, deviceRetry)
		case err == nil:
			err = r.admit(ctx, packet)
		default:
			err = cmp.Or(r.endTails(ctx, errors.Is(err, av.ErrEOF)), err)
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) readPacket() (packet av.Packet, err error) {
	packet, err = r.demuxer.Read()
	if r.FailOnDamage && r.demuxer.Damage() > 0 && (err == nil || errors.Is(err, av.ErrEOF)) {
		packet.Free()
		return av.Packet{}, fmt.Errorf("%w, and was read up to %v", stage.ErrDamaged, r.end.Round(time.Millisecond))
	}
	return packet, err
}

// deliver takes over a packet.
func (r *reader) deliver(ctx context.Context, packet av.Packet) error {
	index := slices.IndexFunc(r.out.Used, func(s *av.Stream) bool { return s.Index == packet.Stream() })
	if index < 0 {
		packet.Free()
		return nil
	}
	stream := r.out.Used[index]
	r.bridgeBreak(stream, packet.Times())
	times := packet.Times().Shift(timeline.ToTicks(r.offset, stream.TimeBase))
	packet.SetTimes(times)

	duration, at := timeline.ToTime(times.Duration, stream.TimeBase), r.next[stream.Index]
	if times.DTS != av.NoTimestamp {
		at = timeline.ToTime(times.DTS, stream.TimeBase)
	}
	r.next[stream.Index] = at + duration
	r.end = max(r.end, max(at, timeline.ToTime(times.PTS, stream.TimeBase))+duration)
	if scale := r.out.Scales[stream]; scale != 0 {
		packet.SetTimes(scaled(times, scale))
		at = time.Duration(float64(at) * scale)
	}
	if err := r.out.Pace(ctx, at); err != nil {
		packet.Free()
		return err
	}
	return cmp.Or(r.send(stream, packet), r.tick(stream, at))
}

// bridgeBreak moves the timeline where a broadcast or a joined file starts its clock again.
func (r *reader) bridgeBreak(stream *av.Stream, times av.Times) {
	expected, started := r.next[stream.Index]
	continuous := stream.Kind == av.VideoStream || stream.Kind == av.AudioStream
	if !r.demuxer.Format.MayJump() || !started || !continuous || times.DTS == av.NoTimestamp {
		return
	}
	step := timeline.ToTime(times.DTS, stream.TimeBase) + r.offset - expected
	if step > cmp.Or(r.MaxJump, maxStepForward) || step < -maxStepBack-timeline.ToTime(times.Duration, stream.TimeBase) {
		r.offset -= step
		r.jumped.Store(true)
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

// reorderMargin makes a seek by decoding time land before frames that are shown later.
const reorderMargin = 130 * time.Millisecond

// FirstTime returns the time in the input that becomes zero, given the streams in use.
func (in *Demuxer) FirstTime(used []*av.Stream) time.Duration {
	var starts []time.Duration
	if in.demuxer.Format.MayJump() {
		// The programmes of a broadcast have unrelated clocks, so only the streams in use count.
		for _, stream := range used {
			if stream.Start != av.NoTimestamp {
				starts = append(starts, timeline.ToTime(stream.Start, stream.TimeBase))
			}
		}
	}
	var ofFile time.Duration
	if in.demuxer.Start != av.NoTimestamp {
		ofFile = timeline.ToTime(in.demuxer.Start, av.Microsecond)
	}
	// Cuts of different streams must agree on where a time is.
	if len(starts) == 0 || in.Start > 0 && !in.CountsFromUsed && (slices.Min(starts)-ofFile).Abs() < maxStepForward {
		return ofFile
	}
	return slices.Min(starts)
}

// seek goes to where decoding must begin to give the frames from so long after the origin on. What cannot seek stays
// at its beginning, which is slower but as exact.
func (r *reader) seek(distance time.Duration) error {
	target := r.origin + distance
	videos := slices.DeleteFunc(slices.Clone(r.out.Used), func(s *av.Stream) bool { return s.Kind != av.VideoStream || s.Cover })
	untimed := slices.ContainsFunc(videos, func(s *av.Stream) bool { return s.Start == av.NoTimestamp })
	if distance == 0 || untimed || r.out.LoopsPicture || r.out.Renumbers {
		return nil
	}
	var margin time.Duration
	if !r.demuxer.Format.SeeksByPTS() && slices.ContainsFunc(videos, func(s *av.Stream) bool { return s.Delay > 0 }) {
		margin = reorderMargin
	}
	seekBack := func() error { return r.demuxer.SeekBefore((target - margin).Microseconds()) }
	if moved := seekBack() == nil; !moved || !r.demuxer.Format.HasNoIndex() {
		return nil
	}
	for !r.findsKeyFrames(videos, target) {
		if margin = 2*margin + time.Second; margin >= distance {
			return r.demuxer.Rewind()
		}
		if err := seekBack(); err != nil {
			return err
		}
	}
	return seekBack()
}

// findsKeyFrames reads on, and reports whether each of the streams has a key frame by a time.
func (in *Demuxer) findsKeyFrames(streams []*av.Stream, by time.Duration) bool {
	for lacking := slices.Clone(streams); len(lacking) > 0; {
		packet, err := in.demuxer.Read()
		if err != nil {
			return false
		}
		index := slices.IndexFunc(lacking, func(s *av.Stream) bool { return s.Index == packet.Stream() })
		times, isKey := packet.Times(), packet.IsKey()
		packet.Free()
		switch {
		case index < 0:
		case isKey && times.PTS != av.NoTimestamp && timeline.ToTime(times.PTS, lacking[index].TimeBase) <= by:
			lacking = slices.Delete(lacking, index, index+1)
		case timeline.ToTime(times.DTS, lacking[index].TimeBase) > by:
			return false
		}
	}
	return true
}
