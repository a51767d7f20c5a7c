package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

// queuedFrames is how many frames wait between a decoder and the filters, and between them and an
// encoder. Pictures are large and pass from hand to hand: each stage has one to work on, and queues
// only added to a job's memory.
func queuedFrames(kind av.StreamKind) int {
	if kind == av.AudioStream {
		return 16
	}
	return 0
}

// decodedStream is one stream of an input, decoded on a goroutine of its own for all the graphs that use it.
type decodedStream struct {
	input   *input
	stream  *av.Stream
	decoder *decoder
	rate    frame.Rational
	frames  chan *frame.Frame
	// cancel ends the goroutine.
	cancel context.CancelFunc

	// The goroutine sets these before it sends the first frame or closes the channel.
	description graph.Input
	coder       Coder

	// ahead holds the frames that prime has looked at.
	ahead []*frame.Frame
}

func (s *decodedStream) String() string { return fmt.Sprintf("the %v of %s", s.stream.Kind, s.input) }

func (s *decodedStream) run(ctx context.Context) error {
	defer s.decoder.close() // at once: its threads and pictures are much of a job's memory
	if err := s.decode(ctx); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot decode %s: %w", s, err)
	}
	s.reportDamage()
	close(s.frames)
	s.input.wake.raise()
	return nil
}

func (s *decodedStream) decode(ctx context.Context) error {
	f, err := s.decoder.next(ctx)
	if errors.Is(err, io.EOF) && s.decoder.damage.first != nil {
		return fmt.Errorf("none of it is valid (%w)%s", s.decoder.damage.first, s.damageHint())
	}
	s.describe(f)
	if err == nil && s.input.loopsPicture() {
		return s.repeat(ctx, f)
	}
	for clock := s.newClock(); err == nil; {
		avFrame(f).TakeDisplayMatrix()
		if err = s.emit(ctx, clock, f); err == nil {
			f, err = s.decoder.next(ctx)
		}
	}
	return err
}

func (s *decodedStream) newClock() clock {
	switch {
	case s.stream.Kind == av.AudioStream:
		return &audioClock{}
	case s.input.renumbers() || s.input.loopsPicture():
		start := -toTicks(s.input.Start, period(s.rate))
		return &videoClock{timeBase: period(s.rate), rate: s.rate, renumber: true, anchor: start}
	default:
		timeBase := frame.Rational(s.stream.TimeBase)
		return &videoClock{timeBase: timeBase, rate: s.rate, anchor: -toTicks(s.input.Start, timeBase)}
	}
}

// emit takes over a frame. It returns io.EOF once the input's Duration has passed.
func (s *decodedStream) emit(ctx context.Context, clock clock, f *frame.Frame) error {
	clock.stamp(f)
	part, more, err := s.input.window().cut(f)
	if part != nil {
		select {
		case s.frames <- part:
			s.input.wake.raise()
		case <-ctx.Done():
			part.Release()
			return ctx.Err()
		}
	}
	if err == nil && !more {
		return io.EOF
	}
	return err
}

// graphRepeats reports whether a looped picture is left to the graph, which converts it only once
// and ends it with the moving inputs.
func (s *decodedStream) graphRepeats() bool {
	in := s.input
	return in.loopsPicture() && in.Start == 0 && in.Duration == 0 && !in.Realtime
}

func (s *decodedStream) repeat(ctx context.Context, picture *frame.Frame) error {
	defer picture.Release()
	clock := s.newClock()
	for count := int64(0); ctx.Err() == nil && (count == 0 || !s.graphRepeats()); count++ {
		if err := s.input.pace(ctx, toTime(count, period(s.rate))-s.input.Start); err != nil {
			return err
		}
		if err := s.emit(ctx, clock, picture.Ref()); err != nil {
			return err
		}
	}
	return io.EOF
}

// describe notes what the graphs need to know, from the first frame or, with none, from the container.
func (s *decodedStream) describe(first *frame.Frame) {
	s.coder = Coder{File: s.input.String(), Stream: s.stream.Index, Name: s.decoder.name()}
	if s.decoder.fallback != nil {
		s.coder.Reason = s.decoder.fallback.Error()
	}
	s.description = graph.Input{Format: s.declaredFormat()}
	if s.stream.Kind == av.AudioStream {
		return
	}
	matrix, turned := s.stream.DisplayMatrix()
	if first != nil {
		if own, found := avFrame(first).TakeDisplayMatrix(); found {
			matrix, turned = own, true
		}
		if first.Format().Memory != frame.Host {
			s.description.SoftwarePixel = frame.PixelFormat(s.decoder.codec.SoftwarePixelFormat().String())
		}
	}
	if turned && !s.input.NoAutorotate {
		s.description.Filters = uprightFilters(matrix)
	}
	if s.input.Format == "lavfi" {
		s.description.UntaggedMatrix = frame.MatrixBT601
	}
	s.description.FrameRate = s.rate
}

func (s *decodedStream) declaredFormat() frame.Format {
	stream := s.stream
	if stream.Kind == av.AudioStream {
		return frame.Format{
			Media: frame.Audio, TimeBase: frame.Rational{Num: 1, Den: stream.Sound.SampleRate},
			SampleRate: stream.Sound.SampleRate, Sample: frame.SampleFormat(stream.Sound.SampleFormat),
			Channels: frame.ChannelLayout(av.DefaultChannels(stream.Channels)),
		}
	}
	return frame.Format{
		TimeBase: frame.Rational(stream.TimeBase), Width: stream.Width, Height: stream.Height,
		Pixel: frame.PixelFormat(stream.Pixel.String()),
	}
}

func (s *decodedStream) damageHint() string {
	if s.input.isRawVideo() {
		return "; its length is not a whole number of frames, so check -s and -pix_fmt"
	}
	return ""
}

func (s *decodedStream) reportDamage() {
	if count := s.decoder.errorCount(); count > 0 {
		s.input.job.Logger.Warn(fmt.Sprintf("%s had errors in decoding: %d%s", s, count, s.damageHint()))
	}
}

// prime waits for the first frame, whose format the graphs are planned for. From a file of pictures
// it also waits for a second, to tell a still from a film.
func (s *decodedStream) prime(ctx context.Context) error {
	wanted := 1
	mayBeStill := s.stream.Kind == av.VideoStream && (s.input.holdsPictures() && !s.input.Loop || s.stream.Cover)
	if mayBeStill && !s.stream.Cover {
		wanted = 2
	}
	for len(s.ahead) < wanted {
		f, err := s.receive(ctx, true)
		if errors.Is(err, io.EOF) {
			break
		}
		if errors.Is(err, errStarved) {
			err = s.input.overdraw()
		} else if err == nil {
			s.ahead = append(s.ahead, f)
		}
		if err != nil {
			return err
		}
	}
	if len(s.ahead) > 0 {
		s.description.Format = s.ahead[0].Format()
	} else if format := s.description.Format; format.Pixel == "" && format.Sample == "" {
		return fmt.Errorf("%s has no frames", s)
	}
	s.description.Loop = s.graphRepeats()
	s.description.Still = s.description.Loop || mayBeStill && len(s.ahead) == 1
	return nil
}

func (s *decodedStream) stop(error) { s.cancel() }

func (s *decodedStream) next(ctx context.Context, wait bool) (f *frame.Frame, err error) {
	if len(s.ahead) > 0 {
		f, s.ahead = s.ahead[0], s.ahead[1:]
		return f, nil
	}
	if s.description.Still {
		return nil, io.EOF
	}
	return s.receive(ctx, wait)
}

func (s *decodedStream) receive(ctx context.Context, wait bool) (*frame.Frame, error) {
	for {
		// A decoder sends all that it has before it waits, so starvation is asked about first.
		starved, changed := s.decoder.queue.starvation()
		select {
		case f := <-s.frames:
			return frameOrEnd(ctx, f)
		default:
		}
		switch {
		case starved:
			return nil, errStarved
		case !wait:
			return nil, errNotYet
		}
		select {
		case f := <-s.frames:
			return frameOrEnd(ctx, f)
		case <-changed:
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

// close frees everything. The goroutine must have ended.
func (s *decodedStream) close() {
	for _, f := range s.ahead {
		f.Release()
	}
	releaseQueued(s.frames)
	s.decoder.close()
}

func releaseQueued(frames chan *frame.Frame) {
	for len(frames) > 0 {
		(<-frames).Release()
	}
}
