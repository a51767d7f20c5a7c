package schedule

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Copy says how the packets of a stream pass to a track.
type Copy struct {
	// Leading keeps the packets before the first keyframe, and SkipsEarly drops those before the input's Start.
	Leading, SkipsEarly bool
	// Rate, unless it is zero, replaces that of a bare stream, whose times only count its frames.
	Rate frame.Rational
	// Convert, unless it is nil, borrows each packet and then the zero Packet. It returns those that take their place,
	// within a window of their own timeline.
	Convert func(av.Packet, timeline.Window) ([]av.Packet, error)
}

// copier passes the packets of a stream to a track with no graph between them.
type copier struct {
	Stream
	*Copy
	queue *packetQueue
	// next is when the next packet should be decoded.
	next    int64
	started bool
	// recounted is the number of the next packet at Rate.
	recounted int64
	// picture is the one packet of an input that LoopsPicture.
	picture av.Packet
}

// AddCopy adds a track for the packets of an input's stream. The caller describes it, and may change how until the job runs.
func (out *Output) AddCopy(stream av.MuxStream, origin Stream, how *Copy) *Track {
	return out.add(&Track{Kind: origin.Kind, Stream: stream, copier: &copier{Stream: origin, Copy: how, queue: origin.newQueue()}})
}

// copyPacket copies one. It may return io.EOF or errUnderrun.
func (t *Track) copyPacket(ctx context.Context) error {
	c := t.copier
	if c.picture != (av.Packet{}) {
		return t.repeatPicture(ctx)
	}
	packet, err := c.queue.pop(ctx, false)
	switch {
	case err == nil && t.Kind == av.SubtitleStream && packet.Size() == 0:
		packet.Free() // it only tells the time to a graph that has the same subtitles
		return nil
	case c.Convert != nil && (err == nil || errors.Is(err, io.EOF)):
		defer packet.Free()
		return cmp.Or(t.convert(packet), err)
	case err != nil:
		return err
	case c.Input.LoopsPicture:
		c.picture = packet
		return nil
	}
	return t.writeCopy(packet)
}

func (t *Track) repeatPicture(ctx context.Context) error {
	c := t.copier
	period := timeline.Period(timeline.KnownRate(frame.Rational(c.FrameRate)))
	if err := c.Input.Pace(ctx, timeline.ToTime(c.next, c.TimeBase)); err != nil {
		return err
	}
	packet := c.picture.Clone()
	packet.SetTimes(av.Times{PTS: c.next, DTS: c.next, Duration: max(timeline.Rescale(1, period, c.TimeBase), 1)})
	return t.writeCopy(packet)
}

func (c *copier) close() {
	c.picture.Free()
	c.picture = av.Packet{}
	c.queue.close()
}

// shift is what a copy adds to the times of its packets.
func (t *Track) shift() time.Duration {
	return t.copier.Input.ShiftOf(t.copier.Stream.Stream) - t.output.Start
}

// copyWindow returns the part of the output that the copied stream has a share in.
func (t *Track) copyWindow() timeline.Window {
	ofInput := t.copier.Input.Window().Shift(t.shift())
	return timeline.Window{Start: max(ofInput.Start, 0), End: min(ofInput.End, t.output.window.End)}
}

func (t *Track) convert(packet av.Packet) error {
	window := t.copyWindow().Shift(-t.shift())
	results, err := t.copier.Convert(packet, window)
	for _, result := range results {
		if err == nil {
			err = t.writeCopy(result)
		} else {
			result.Free()
		}
	}
	if err == nil && packet != (av.Packet{}) && timeline.ToTime(packet.Times().PTS, t.copier.TimeBase) >= window.End {
		return cmp.Or(t.convert(av.Packet{}), io.EOF)
	}
	return err
}

// writeCopy takes over a packet.
func (t *Track) writeCopy(packet av.Packet) error {
	c, out, timeBase, window := t.copier, t.output, t.copier.TimeBase, t.copyWindow()
	times := c.complete(packet.Times())
	if c.Rate.Num != 0 {
		times = c.atRate(times)
	}
	times = times.Shift(timeline.ToTicks(t.shift(), timeBase))
	if t.Kind == av.VideoStream && !t.isCover() {
		times.Duration = window.Shorten(times.PTS, times.Duration, frame.Rational(timeBase), cmp.Or(c.Rate, frame.Rational(c.FrameRate)))
	}
	packet.SetTimes(times)
	shown, decoded := timeline.ToTime(max(times.PTS, times.DTS), timeBase), timeline.ToTime(times.DTS, timeBase)
	// A copy starts at a key frame. What a seek finds before the input's Start is kept for that reason.
	isEarly := shown < out.window.Start || c.SkipsEarly && shown < window.Start
	switch {
	case t.isCover():
	case decoded >= window.End:
		packet.Free()
		return io.EOF
	case t.count.Load() == 0 && (isEarly || t.Kind == av.VideoStream && !packet.IsKey() && !c.Leading):
		packet.Free()
		return nil
	}
	if err := t.start(shown, nil); err != nil {
		packet.Free()
		return err
	}
	if err := out.Muxer.Write(t.Stream, packet, timeBase); err != nil {
		return endpoint.Named(out.Name, err)
	}
	return t.advanced(shown + timeline.ToTime(times.Duration, timeBase))
}

// atRate gives each packet one period of the Rate. Those of a bare stream may follow the rate in its headers.
func (c *copier) atRate(times av.Times) av.Times {
	at := func(number int64) int64 { return timeline.Rescale(number, timeline.Period(c.Rate), c.TimeBase) }
	if c.recounted == 0 && max(times.Duration-at(1), at(1)-times.Duration) <= 1 {
		c.Rate = frame.Rational{} // its own times are right, and may be those of a clock
		return times
	}
	counted := av.Times{PTS: times.PTS, DTS: at(c.recounted), Duration: at(c.recounted+1) - at(c.recounted)}
	if times.PTS != av.NoTimestamp {
		counted.PTS = at(c.recounted + (times.PTS-times.DTS+times.Duration/2)/max(times.Duration, 1))
	}
	c.recounted++
	return counted
}

// complete estimates the times that a packet lacks. Matroska has no decoding times for its first
// packets, and a bare stream has no times at all.
func (c *copier) complete(times av.Times) av.Times {
	if times.Duration <= 0 && c.Kind == av.VideoStream {
		times.Duration = timeline.Rescale(1, timeline.Period(timeline.KnownRate(frame.Rational(c.FrameRate))), c.TimeBase)
	}
	switch {
	case times.DTS != av.NoTimestamp:
	case times.PTS == av.NoTimestamp:
		times.DTS = c.next
	case c.started && c.Delay > 0:
		times.DTS = min(c.next, times.PTS)
	default:
		times.DTS = times.PTS - int64(c.Delay)*times.Duration
	}
	if times.PTS == av.NoTimestamp && c.Delay == 0 {
		times.PTS = times.DTS
	}
	c.started, c.next = true, times.DTS+times.Duration
	return times
}
