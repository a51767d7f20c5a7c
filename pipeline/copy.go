package pipeline

import (
	"context"
	"fmt"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// copier passes the packets of a stream to a track as they are.
type copier struct {
	track *track
	queue *packetQueue
	// next is when the next packet should be decoded.
	next    int64
	started bool
}

func (out *output) addCopiedTrack(k pick) error {
	s := k.inputStream
	if s.input.renumbers() || s.input.loopsPicture() {
		return invalid("%s cannot be copied with -r or -loop before its -i; name an encoder", s.input)
	}
	if kind := s.stream.Kind; (out.Frames != nil || out.Packets != nil) && (s.stream.Cover || kind != av.VideoStream && kind != av.AudioStream) {
		return out.leaveOut(k, "an application gets only moving pictures and sound")
	}
	if s.stream.Cover && out.container.isFragmented() {
		return out.leaveOut(k, fmt.Sprintf("the fragments of %s have no place for cover art", out))
	}
	t, err := out.addTrack(s.stream.Kind, s)
	if err != nil {
		return err
	}
	t.copier = &copier{track: t, queue: s.input.newQueue(s.stream)}
	if !out.format.Holds(s.stream.Codec) && !t.isSparse() {
		out.container.headerHint = "; a stream that is not copied is encoded to suit the format"
	}
	timeBase := s.stream.TimeBase
	if t.kind == av.VideoStream && out.countsFrames() {
		timeBase = av.Rational(period(knownRate(frame.Rational(s.stream.FrameRate))))
	}
	return out.writer.describe(t.stream, func() error {
		if err := t.stream.Copied(s.stream, out.format, timeBase); err != nil {
			return err
		}
		return t.stream.Inherit(s.stream, false)
	})
}

// advance copies one packet. It may return io.EOF or errStarved.
func (c *copier) advance(ctx context.Context) error {
	packet, err := c.queue.popUnlessStarved(ctx)
	if err != nil {
		return err
	}
	t, out, timeBase := c.track, c.track.output, c.queue.stream.TimeBase
	times := c.complete(packet.Times()).Shift(-toTicks(out.Start, timeBase))
	packet.SetTimes(times)
	shown, decoded := toTime(max(times.PTS, times.DTS), timeBase), toTime(times.DTS, timeBase)
	// A copy starts at a key frame. What a seek finds before the input's Start is kept for that reason.
	switch {
	case t.isCover():
	case decoded >= min(out.window.end, t.origin.input.window().end-out.Start):
		packet.Free()
		return io.EOF
	case t.count.Load() == 0 && (shown < out.window.start || t.kind == av.VideoStream && !packet.IsKey()):
		packet.Free()
		return nil
	}
	if err := out.writer.write(t.stream, packet, timeBase); err != nil {
		return out.failure(err)
	}
	return t.advanced(shown + toTime(times.Duration, timeBase))
}

// complete estimates the times that a packet lacks. Matroska has no decoding times for its first
// packets, and a bare stream has no times at all.
func (c *copier) complete(times av.Times) av.Times {
	stream := c.queue.stream
	if times.Duration <= 0 && stream.Kind == av.VideoStream {
		times.Duration = rescale(1, period(knownRate(frame.Rational(stream.FrameRate))), stream.TimeBase)
	}
	switch {
	case times.DTS != av.NoTimestamp:
	case times.PTS == av.NoTimestamp:
		times.DTS = c.next
	case c.started && stream.Delay > 0:
		times.DTS = min(c.next, times.PTS)
	default:
		times.DTS = times.PTS - int64(stream.Delay)*times.Duration
	}
	if times.PTS == av.NoTimestamp && stream.Delay == 0 {
		times.PTS = times.DTS
	}
	c.started, c.next = true, times.DTS+times.Duration
	return times
}
