package schedule

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Muxer takes the packets of one output, from any goroutine.
type Muxer interface {
	// Describe calls a function that fills in one stream's parameters. Packets are held until all are described.
	Describe(fill func() error) error
	// Overdue is closed when the streams must be described without their first frames.
	Overdue() <-chan struct{}
	// Write takes over a packet whose times count in timeBase.
	Write(stream av.MuxStream, packet av.Packet, timeBase av.Rational) error
	// TakesNoMore reports whether the output is full, or nothing is left of it.
	TakesNoMore() bool
}

// Output says what the tracks of one output share.
type Output struct {
	Name  string
	Muxer Muxer
	// Start, Duration and Shortest are as the user has given them.
	Start, Duration time.Duration
	Shortest        bool
	// OnePicture says that it can take no second one, and Recording that it must survive a crash.
	OnePicture, Recording bool
	// Concurrent says that the consumer of one track may wait for a frame of another. Each calls NoteConsumed.
	Concurrent bool

	scheduler *Scheduler
	tracks    []*Track
	// window, which belongs to the scheduler, is the span to keep, on the timeline where Start is zero.
	window timeline.Window
	// removed is set by Remove. busy counts the tracks and the consumers that have not ended, and done follows the last.
	removed atomic.Bool
	busy    atomic.Int64
	done    chan struct{}
}

// AddOutput takes over an Output, which can then be given tracks.
func (s *Scheduler) AddOutput(out *Output) {
	out.scheduler, out.window, out.done = s, timeline.NewWindow(out.Start, out.Duration), make(chan struct{})
	s.outputs = append(s.outputs, out)
}

// CountFromFirstFrame has the Duration count from there, and leaves the Start to a Branch. It comes before the job runs.
func (out *Output) CountFromFirstFrame() {
	duration := out.Duration
	out.Start, out.Duration, out.window = 0, 0, timeline.NewWindow(0, 0)
	for _, t := range out.tracks {
		t.OnStart(func(at, _ time.Duration, _ frame.Rational) error {
			if duration > 0 && !t.Ended {
				out.shorten(at + duration)
			}
			return nil
		})
	}
}

// shorten ends all tracks at a time, unless they end before it anyway.
func (out *Output) shorten(end time.Duration) { out.window.End = min(out.window.End, end) }

// warnOfEmptyTracks is for an output that has ended. One with nothing at all is left to its muxer.
func (out *Output) warnOfEmptyTracks() {
	s := out.scheduler
	if s.stopping || out.removed.Load() || out.Muxer.TakesNoMore() || !slices.ContainsFunc(out.tracks, func(t *Track) bool { return t.Count() > 0 }) {
		return
	}
	for _, t := range out.tracks {
		if t.Count() == 0 && !t.IsSparse() && !t.muted {
			s.Warnf("no frames reached the %v of %s; check %s and the filters", t.Kind, out.Name, s.Say("Start, Duration", "-ss, -t"))
		}
	}
}

// Track is one stream of an output: either an output of a graph, or a stream of an input, copied. An encoder
// gets its frames here and sends its packets here.
type Track struct {
	Kind   av.StreamKind
	Stream av.MuxStream
	// Consume takes the Frames, on a goroutine of its own, and returns after the last. It is nil for a copy.
	Consume func(context.Context) error
	// Discard, in its place, is for frames that go nowhere. The scheduler lends it each, and then nil.
	Discard func(*frame.Frame) error
	// Encoder is what messages call it, and is empty if the application takes the frames.
	Encoder string
	Timing  timeline.Timing
	// MaxFrames, unless it is zero, ends the output. Sound is counted in frames of FrameSamples, if its encoder has such.
	MaxFrames    int64
	FrameSamples int
	// Watcher is nil unless the track is surveyed, or made in chunks.
	Watcher Watcher
	// Ended belongs to the scheduler.
	Ended bool

	output  *Output
	channel frameChannel
	// format is what the graph gives.
	format          frame.Format
	copier          *copier
	graph           *Graph
	port            int
	outlet          *Outlet
	idle            timeline.IdleEdges
	retimer         timeline.Retimer
	rate, graphRate frame.Rational
	onStart         []StartFunc
	// pacer is the live inlet that it last asked for.
	pacer *inlet
	// awaited, which activity guards, is the stream that it last asked for.
	awaited Stream
	begun   bool
	muted   bool
	// sated says that the rest of the frames would be encoded for nothing.
	sated atomic.Bool
	// held is a picture that waits until the other tracks have caught up with its end, since Shortest may cut it.
	// heldFrom is the position before it.
	held     *frame.Frame
	heldFrom time.Duration
	// The track has been made from first up to position, in count frames.
	first, position, count atomic.Int64
	// writing is set while the encoder hands something to the muxer.
	writing atomic.Bool
	// unconsumed counts the frames that have been handed over, until NoteConsumed.
	unconsumed atomic.Int64
}

func (out *Output) add(t *Track) *Track {
	t.output, out.tracks, out.scheduler.tracks = out, append(out.tracks, t), append(out.scheduler.tracks, t)
	return t
}

// AddTrack adds one for the frames at an output of a graph.
func (out *Output) AddTrack(kind av.StreamKind, stream av.MuxStream, g *Graph, port int) *Track {
	g.tracks[port] = out.add(&Track{Kind: kind, Stream: stream, graph: g, port: port, outlet: &Outlet{}})
	return g.tracks[port]
}

// Retime is told what the graph will give, and returns the time base and the rate of the Frames.
func (t *Track) Retime(format frame.Format, graphRate frame.Rational) (timeBase, rate frame.Rational) {
	t.format, t.graphRate = format, graphRate
	timing := t.Timing
	timing.Pushed = t.graph.hasSource()
	timing.RealTime = slices.ContainsFunc(t.graph.inlets, func(i *inlet) bool { return i.Input.Kind.IsRealTime() })
	t.retimer, timeBase, t.rate = timeline.NewRetimer(timing, format, graphRate)
	return timeBase, t.rate
}

// open comes before Consume. An application that takes the frames gets each as it is made.
func (t *Track) open() {
	s := t.output.scheduler
	var batchBytes int64
	if t.Encoder != "" && t.format.Memory == frame.Host {
		batchBytes = s.batchBytes(len(s.tracks))
	}
	t.channel.filled = make(stage.Signal, 1)
	t.channel.open(t.Kind, t.format.Width, t.format.Height, 0, batchBytes)
}

// Frames is called before each frame is taken, and may wait a moment for a batch. The channel is closed after the last.
func (t *Track) Frames(ctx context.Context) <-chan *frame.Frame {
	c := &t.channel
	if c.noteTaken(); c.batchBytes > 0 && len(c.frames) == 0 {
		if c.filled.Clear(); len(c.frames) == 0 && !c.ended.Load() {
			c.nap(ctx, c.filled)
		}
	}
	return c.frames
}

// NoteConsumed says that the consumer is ready for another frame.
func (t *Track) NoteConsumed() {
	t.unconsumed.Add(-1)
	t.output.scheduler.Wake()
}

// wouldHoldUp reports whether another frame would have the scheduler wait for a consumer that may be waiting for it.
func (t *Track) wouldHoldUp() bool {
	return t.output.Concurrent && t.unconsumed.Load() > int64(cap(t.channel.frames))
}

// MayRepeat reports whether the encoder may keep a picture, and give it again at a time of its own choice. It
// may be an application's only buffer, unless the application has chosen band_hash, which keeps one too.
func (t *Track) MayRepeat(f *frame.Frame) bool {
	timing := t.Timing
	return timing.Rate.Num == 0 && timing.MaxRate.Num == 0 && !timing.Constant && !timing.CountsFrames && (f.Bands().Rows > 0 || !t.graph.hasSource())
}

// Keeps reports whether a picture of the graph's may be passed on. One with bands may be repeated at the start.
func (t *Track) Keeps(f *frame.Frame) bool {
	start := t.output.Start
	return start == 0 || f.PTS() == frame.NoTimestamp || f.Bands().Rows > 0 || f.PTS() >= timeline.ToTicks(start, f.Format().TimeBase)
}

// Overdue is that of the Muxer.
func (t *Track) Overdue() <-chan struct{} { return t.output.Muxer.Overdue() }

// Describe is that of the Muxer, for the track's Stream.
func (t *Track) Describe(fill func() error) error {
	t.writing.Store(true) // the last stream to be described starts the output
	defer t.writing.Store(false)
	return t.output.Muxer.Describe(fill)
}

// Write is that of the Muxer, for the track's Stream.
func (t *Track) Write(packet av.Packet, timeBase av.Rational) error {
	t.writing.Store(true)
	defer t.writing.Store(false)
	return t.output.Muxer.Write(t.Stream, packet, timeBase)
}

// Time returns how much of the track has been made.
func (t *Track) Time() time.Duration { return time.Duration(t.position.Load()) }

// First returns the time at which the track starts, once it has.
func (t *Track) First() time.Duration { return time.Duration(t.first.Load()) }

// Count returns how many frames or copied packets that is.
func (t *Track) Count() int64 { return t.count.Load() }

// IsSparse reports whether the track has long gaps, as subtitles have.
func (t *Track) IsSparse() bool {
	return t.Kind != av.VideoStream && t.Kind != av.AudioStream || t.isCover()
}

func (t *Track) isCover() bool { return t.copier != nil && t.copier.Cover }

// urgency orders tracks: the least goes first, so that the streams of a file are made side by side.
// A sparse one is not waited for while others can go on.
func (t *Track) urgency() time.Duration {
	switch {
	case t.Kind == av.AudioStream:
		return t.Time() - 1 // if it ends just where a picture would start, Shortest must know that first
	case !t.IsSparse():
		return t.Time()
	case !t.copier.queue.is(hasPacket):
		return timeline.Never
	default:
		return -timeline.Never
	}
}

// advanced notes a frame or packet that ends at the given time. It returns io.EOF if that was the last wanted.
func (t *Track) advanced(end time.Duration) error {
	if t.output.Muxer.TakesNoMore() || t.IsSated() {
		return io.EOF
	}
	t.position.Store(int64(max(end, t.Time())))
	if count := t.count.Add(1); count == t.MaxFrames && t.FrameSamples == 0 && !t.isCover() {
		t.output.shorten(t.Time())
		return io.EOF
	}
	return nil
}

// accept takes over a frame from the graph. It returns io.EOF if the track wants no more.
func (t *Track) accept(ctx context.Context, f *frame.Frame) error {
	defer f.Release()
	if t.isRelay() {
		return t.relay(f)
	}
	if admitted, err := t.admits(ctx, f); !admitted {
		return err
	}
	if t.outlet.offer(f); !t.begun {
		t.begun = true
		t.warnIfHeldBack(f)
	}
	retime := func(f *frame.Frame) error { return t.retime(ctx, f) }
	if f.PTS() != frame.NoTimestamp {
		f.SetPTS(f.PTS() - timeline.ToTicks(t.output.Start, f.Format().TimeBase))
		if f.Bands().Rows > 0 && (t.output.Start > 0 || t.output.Duration > 0) {
			if err := t.idle.Before(f, t.output.window, retime); err != nil {
				return err
			}
		}
	}
	return retime(f)
}

func (t *Track) retime(ctx context.Context, f *frame.Frame) error {
	if err := t.sendHeld(ctx); err != nil {
		return err
	}
	if window := t.output.window; t.Kind == av.VideoStream && window.IsBefore(f) && !window.Admit(f, t.rate) {
		return nil
	}
	if start, timed := f.Time(); timed && t.mayBeCut(f) {
		t.held, t.heldFrom = f.Ref(), t.Time()
		t.position.Store(int64(start + timeline.ToTime(f.Duration(), f.Format().TimeBase)))
		return nil
	}
	return t.pass(ctx, f)
}

func (t *Track) pass(ctx context.Context, f *frame.Frame) error {
	return t.retimer.Retime(f, func(timed *frame.Frame) error { return t.send(ctx, timed) })
}

func (t *Track) send(ctx context.Context, f *frame.Frame) error {
	if t.Kind == av.VideoStream {
		f.SetDuration(t.output.window.Shorten(f.PTS(), f.Duration(), f.Format().TimeBase, t.rate))
	} else if t.MaxFrames > 0 && t.FrameSamples > 0 && t.Count() == 0 {
		first := max(f.PTS(), timeline.ToTicks(t.output.window.Start, f.Format().TimeBase))
		t.output.shorten(timeline.ToTime(first+t.MaxFrames*int64(t.FrameSamples), f.Format().TimeBase))
	}
	part, more, err := t.output.window.Cut(f)
	if part != nil {
		if t.count.Load() > 0 && t.output.OnePicture {
			part.Release()
			return endpoint.Named(t.output.Name, stage.Invalid("there is more than one frame; %s, or number the pictures with %%04d in the name",
				t.output.scheduler.Say("set Video.Frames to 1", "add -frames:v 1")))
		}
		at, _ := part.Time()
		if err := t.start(at, part); err != nil {
			part.Release()
			return err
		}
		err = t.advanced(timeline.ToTime(part.PTS()+part.Duration(), part.Format().TimeBase))
		err = cmp.Or(t.handOverWatched(ctx, part), err)
	}
	if err == nil && !more {
		return io.EOF
	}
	return err
}

// handOver takes over a frame for the track's consumer, or with nil tells it of the end.
func (t *Track) handOver(ctx context.Context, f *frame.Frame) error {
	switch {
	case t.Discard != nil:
		defer f.Release()
		return endpoint.Named(t.output.Name, t.Discard(f))
	case f == nil:
		t.channel.end()
		return nil
	default:
		t.unconsumed.Add(1)
		return t.channel.send(ctx, f)
	}
}

// mayBeCut reports whether another track may end the output while a picture is held. Live ones cannot wait to see.
func (t *Track) mayBeCut(f *frame.Frame) bool {
	return t.output.Shortest && t.Kind == av.VideoStream && (timeline.IsHeld(f, t.graphRate) || timeline.IsHeld(f, t.rate)) &&
		!slices.ContainsFunc(t.graph.inlets, func(i *inlet) bool { return i.Input.source != nil || i.Input.Kind.IsRealTime() })
}

func (t *Track) sendHeld(ctx context.Context) error {
	f := t.held
	if t.held = nil; f == nil {
		return nil
	}
	defer f.Release()
	t.position.Store(int64(t.heldFrom))
	return t.pass(ctx, f)
}

// endIfDone ends the track if err is io.EOF, and returns any other error.
func (t *Track) endIfDone(err error) error {
	if !errors.Is(err, io.EOF) {
		return err
	}
	s := t.output.scheduler
	if err := t.sendHeld(s.life); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	t.Ended = true
	if t.output.Shortest && !t.IsSparse() {
		t.output.shorten(t.Time())
	}
	if t.copier != nil {
		t.copier.close()
	} else if err := cmp.Or(t.leaveGraph(), t.handOver(s.life, nil)); err != nil {
		return err
	}
	if t.isRelay() {
		return nil
	}
	s.idles = t.output.removed.Load() && slices.ContainsFunc(s.inputs, func(in *Input) bool { return in.Kind.IsLive() })
	s.changed.Store(true)
	if err := t.start(0, nil); err != nil {
		return err
	}
	t.output.noteDone()
	return nil
}

func (t *Track) close() {
	t.idle.Close()
	t.held.Release()
	if t.retimer != nil {
		t.retimer.Close()
	}
	if t.copier != nil {
		t.copier.close()
	}
	t.channel.release()
}
