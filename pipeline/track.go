package pipeline

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// track is one stream of an output: either an output of a graph, encoded, or a stream of an input,
// copied. Its methods belong to the scheduler.
type track struct {
	output *output
	kind   av.StreamKind
	stream av.MuxStream
	// origin is the stream that it was made from, unless one of the job's Graphs lies between.
	origin  inputStream
	offered map[string]offeredOption

	graph   *filterGraph
	port    int
	idle    idleEdges
	retimer retimer
	// frames leads to the consumer, which is the encoder unless the application takes the frames.
	frames   chan *frame.Frame
	consumer consumer
	encoder  *encoder

	copier *copier

	// position is the time up to which the track has been made, and count its frames.
	position, count atomic.Int64
	begun, ended    bool
	// writing is set while the encoder hands something to the output.
	writing atomic.Bool
}

// A consumer takes the frames of a track, on a goroutine of its own.
type consumer interface {
	choose(*hwctx.Device) error
	// needs returns what the graph must give, and prepare is told what it will. That may return errFellBack.
	needs() (graph.Output, error)
	prepare(format frame.Format, graphRate frame.Rational) error
	// run returns after the last frame.
	run(context.Context) error
	close()
}

// offeredOption is one of an Output's Options, with the key that it was given under.
type offeredOption struct{ key, value string }

func (out *output) addTrack(kind av.StreamKind, origin inputStream) (*track, error) {
	stream, err := out.container.addStream(kind)
	if err != nil {
		return nil, err
	}
	out.writer.addStream(stream)
	t := &track{output: out, kind: kind, stream: stream, origin: origin, offered: map[string]offeredOption{}}
	out.tracks = append(out.tracks, t)
	return t, nil
}

func (out *output) addEncodedTrack(k pick, codec string) error {
	t, err := out.addTrack(k.kind(), k.inputStream)
	if err != nil {
		return err
	}
	t.graph, t.port, k.graph.tracks[k.port] = k.graph, k.port, t
	t.frames, t.consumer = make(chan *frame.Frame, queuedFrames(t.kind)), frameTap{t}
	if out.Frames == nil {
		t.encoder = newEncoder(t, codec)
		t.consumer = t.encoder
	}
	if k.stream == nil {
		return nil
	}
	return t.stream.Inherit(k.stream, !k.input.NoAutorotate)
}

func (t *track) coder() Coder {
	coder := Coder{File: t.output.String(), Stream: t.stream.Index(), Name: Copy}
	switch {
	case t.encoder != nil:
		coder.Name = t.encoder.codec().Name()
		if t.encoder.fallback != nil {
			coder.Reason = t.encoder.fallback.Error()
		}
	case t.consumer != nil:
		coder.Name = "none"
	}
	return coder
}

func (t *track) isAudio() bool { return t.kind == av.AudioStream }

func (t *track) time() time.Duration { return time.Duration(t.position.Load()) }

// urgency orders tracks: the least goes first, so that the streams of a file are made side by side.
// One with long gaps, such as subtitles, is not waited for while others can go on.
func (t *track) urgency() time.Duration {
	switch {
	case t.isAudio():
		return t.time() - 1 // if it ends just where a picture would start, Shortest must know that first
	case !t.isSparse():
		return t.time()
	case t.copier.queue.isEmpty():
		return never
	default:
		return -never
	}
}

// advanced notes a frame or packet that ends at the given time. It returns io.EOF if that was the last wanted.
func (t *track) advanced(end time.Duration) error {
	if t.output.writer.isLost() {
		return io.EOF
	}
	t.position.Store(int64(max(end, t.time())))
	if count := t.count.Add(1); t.kind == av.VideoStream && count == t.output.Video.Frames && !t.isCover() {
		t.output.shorten(t.time())
		return io.EOF
	}
	return nil
}

func (t *track) isCover() bool { return t.copier != nil && t.origin.stream.Cover }

func (t *track) isSparse() bool { return t.kind != av.VideoStream && !t.isAudio() || t.isCover() }

// accept takes over a frame from the graph. It returns io.EOF if the track wants no more.
func (t *track) accept(ctx context.Context, f *frame.Frame) error {
	defer f.Release()
	if !t.begun {
		t.begun = true
		t.warnIfHeldBack(f)
	}
	retime := func(f *frame.Frame) error { return t.retime(ctx, f) }
	if f.PTS() != frame.NoTimestamp {
		f.SetPTS(f.PTS() - toTicks(t.output.Start, f.Format().TimeBase))
		if f.Bands().Rows > 0 && (t.output.Start > 0 || t.output.Duration > 0) {
			if err := t.idle.before(f, t.output.window, retime); err != nil {
				return err
			}
		}
	}
	return retime(f)
}

func (t *track) retime(ctx context.Context, f *frame.Frame) error {
	if t.kind == av.VideoStream && f.PTS() != frame.NoTimestamp && f.PTS() < toTicks(t.output.window.start, f.Format().TimeBase) {
		return nil
	}
	return t.retimer.retime(f, func(timed *frame.Frame) error { return t.send(ctx, timed) })
}

func (t *track) send(ctx context.Context, f *frame.Frame) error {
	part, more, err := t.output.window.cut(f)
	if part != nil {
		if t.count.Load() > 0 && t.output.container.isOnePicture() {
			part.Release()
			return t.output.failure(invalid("there is more than one frame; add -frames:v 1, or number the pictures with %%04d in the name"))
		}
		err = t.advanced(toTime(part.PTS()+part.Duration(), part.Format().TimeBase))
		select {
		case t.frames <- part:
		case <-ctx.Done():
			part.Release()
			return context.Cause(ctx)
		}
	}
	if err == nil && !more {
		return io.EOF
	}
	return err
}

// endIfDone ends the track if err is io.EOF, and returns any other error.
func (t *track) endIfDone(err error) error {
	if !errors.Is(err, io.EOF) {
		return err
	}
	t.ended = true
	if t.output.Shortest && !t.isSparse() {
		t.output.shorten(t.time())
	}
	if t.copier != nil {
		t.copier.queue.close()
	} else {
		t.output.scope.Run(func() { t.graph.running.CloseOutput(t.port) })
		close(t.frames)
	}
	return nil
}

func (t *track) close() {
	t.idle.close()
	if t.retimer != nil {
		t.retimer.close()
	}
	if t.consumer != nil {
		releaseQueued(t.frames)
		t.consumer.close()
	}
}
