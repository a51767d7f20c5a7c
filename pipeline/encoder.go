package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// encoder encodes the frames of a track on a goroutine of its own.
type encoder struct {
	track  *track
	device *hwctx.Device

	// requested is the user's name for it, if any. The first of the candidates is in use, and
	// fallback says why that is not NVENC.
	requested  string
	candidates []av.Codec
	fallback   error

	context *av.Encoder
	format  frame.Format
	rate    frame.Rational
	feeder  feeder
	bitRate int64
	// begun is set once the stream has been described.
	begun bool

	requests requests
	hinter   hinter
	surfaces nvencSurfaces
	loss     *lossWatch
	// last is the latest picture, if it may have to be encoded again, and lastPTS is its time.
	last    *frame.Frame
	lastPTS int64
}

func newEncoder(t *track, requested string) *encoder {
	e := &encoder{track: t, requested: requested, lastPTS: frame.NoTimestamp}
	e.requests.made = newSignal()
	if !t.isAudio() {
		e.bitRate = t.output.Video.BitRate
	}
	return e
}

// A feeder gives an encoder frames of the length and with the timestamps that it needs.
type feeder interface {
	// feed borrows a frame, or gets nil at the end, and lends frames to encode.
	feed(f *frame.Frame, encode func(av.Frame) error) error
	// restore returns the times of a packet in the time base of the frames.
	restore(av.Times) av.Times
	close()
}

func avFrame(f *frame.Frame) av.Frame { return av.FrameAt(f.AVFrame()) }

// open replaces the encoder with one for the given format.
func (e *encoder) open(format frame.Format) error {
	e.closeContext()
	options, err := e.options()
	if err != nil {
		return err
	}
	out := e.track.output
	if format.Media == frame.Video {
		e.tune(options, format)
	} else if out.isPrompt() {
		tuning{e.codec(), options}.shortenBlocks(format)
	}
	// An encoder that takes over in mid-stream must put its own header in its packets.
	globalHeader := !e.begun && out.wantsGlobalHeader()
	config := av.EncoderConfig{
		Codec: e.codec(), Options: options, GlobalHeader: globalHeader,
		TimeBase: av.Rational(format.TimeBase), FrameRate: av.Rational(e.rate),
		Width: format.Width, Height: format.Height, Pixel: av.FindPixelFormat(string(format.Pixel)),
		Aspect: av.Rational(format.Aspect),
		Color: av.Color{
			Matrix: string(format.Matrix), Range: string(format.Range), Primaries: string(format.Primaries),
			Transfer: string(format.Transfer), Siting: string(format.Siting),
		},
		Sound: av.Sound{SampleRate: format.SampleRate, SampleFormat: string(format.Sample), Channels: string(format.Channels)},
	}
	if format.Memory == frame.CUDA {
		// NVENC takes each picture's layout from its own pool, so this one only describes them.
		config.HardwareFrames, err = av.NewCUDAFrames(av.BufferAt(e.device.AVDevice()), format.Width, format.Height, config.Pixel)
		if err != nil {
			return err
		}
		defer config.HardwareFrames.Unref()
	}
	// A bare stream takes its frame rate from the encoder's time base.
	numbered := format.Media == frame.Video && (!readsTimestamps(e.codec()) || !out.format.HasTimestamps())
	if numbered {
		config.TimeBase = av.Rational(numberedTimeBase(e.codec(), e.rate))
	}
	if out.encoding.Run(func() { e.context, err = av.OpenEncoder(config) }); err != nil {
		return err
	}
	e.format, e.feeder = format, newPictureFeeder(numbered)
	if format.Media == frame.Audio {
		e.feeder = &sampleFeeder{format: format, length: e.context.FrameSamples()}
	}
	return nil
}

func (e *encoder) run(ctx context.Context) (err error) {
	e.loss = e.newLossWatch()
	defer e.loss.close()
	overdue := e.track.output.writer.overdue
	if e.track.isAudio() && e.track.output.live {
		err = e.begin(nil) // the pictures must not wait for sound
	}
	var idle <-chan time.Time
	for more := true; more && err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-overdue:
			overdue, err = nil, e.begin(nil)
		case <-e.loss.ticks():
			e.loss.tick()
		case <-e.requests.made:
			if idle == nil && e.last != nil {
				idle = time.After(2 * e.hinter.period)
			}
		case <-idle:
			idle, err = nil, e.repeatIfWanted()
		case f, open := <-e.track.frames:
			more, err = open, e.process(f)
			f.Release()
		}
	}
	if err != nil {
		return e.track.output.failure(err)
	}
	return nil
}

// process borrows a frame, or gets nil at the end.
func (e *encoder) process(f *frame.Frame) error {
	if err := e.begin(f); err != nil {
		return err
	}
	if f != nil && !e.track.isAudio() {
		return e.processPicture(f)
	}
	err := e.feeder.feed(f, func(part av.Frame) error { return e.encode(part, av.Hints{}) })
	if err != nil || f != nil {
		return err
	}
	return e.encode(av.Frame{}, av.Hints{})
}

func (e *encoder) processPicture(source *frame.Frame) error {
	if err := e.followBitRate(); err != nil {
		return err
	}
	f, err := e.adopt(source)
	if err != nil {
		return err
	}
	defer f.Release()
	f.SetPTS(max(f.PTS(), e.lastPTS+1)) // a repeat may have taken its time
	e.lastPTS = f.PTS()
	e.last.Release()
	if e.last = nil; e.mayRepeat(source) {
		e.last = f.Ref()
		e.last.SetBands(source.Bands())
	}
	at, _ := f.Time()
	hints := e.hinter.hints(f, e.requests.keyframe.Swap(false))
	err = e.feeder.feed(f, func(picture av.Frame) error { return e.encode(picture, hints) })
	e.loss.sawFrame(at)
	return err
}

// adopt returns a reference to a picture, or to a copy if the encoder cannot take an application's memory.
func (e *encoder) adopt(source *frame.Frame) (*frame.Frame, error) {
	if e.format.Memory == frame.CUDA {
		return e.surfaces.adopt(e.device, source)
	}
	f := source.Ref()
	if err := avFrame(f).GiveMargin(); err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// mayRepeat reports whether a picture should be kept for a keyframe that is asked for while none come.
// It may be an application's only buffer, unless the application has chosen band_hash, which keeps one too.
func (e *encoder) mayRepeat(f *frame.Frame) bool {
	_, keepsTimes := e.track.retimer.(keepTimes)
	return e.track.output.Video.LowLatency && keepsTimes && !e.track.output.countsFrames() &&
		(f.Bands().Rows > 0 || !e.track.graph.hasSource())
}

func (e *encoder) repeatIfWanted() error {
	if e.last == nil || !e.requests.keyframe.Load() {
		return nil
	}
	repeat := e.last.Ref()
	defer repeat.Release()
	repeat.SetPTS(e.lastPTS + repeat.Duration())
	return e.processPicture(repeat)
}

// begin describes the stream, unless that is done. The plan cannot always foresee the colour tags and
// aspect of frames that come from libavfilter, so the first frame has the last word.
func (e *encoder) begin(first *frame.Frame) error {
	if e.begun {
		return nil
	}
	if first != nil && first.Format() != e.format {
		if err := e.open(first.Format()); err != nil {
			return fmt.Errorf("%s cannot encode %v: %w", e.codec().Name(), first.Format(), err)
		}
	}
	if e.begun = true; !e.track.isAudio() {
		e.hinter = e.newHinter()
	}
	stream := e.track.stream
	e.track.writing.Store(true) // the last stream to be described starts the output
	defer e.track.writing.Store(false)
	return e.track.output.writer.describe(stream, func() error {
		err := stream.Encoded(e.context, av.Rational(e.format.TimeBase))
		if first != nil && !e.track.isAudio() {
			stream.SetFieldOrder(avFrame(first).FieldOrder())
		}
		return err
	})
}

func (e *encoder) encode(f av.Frame, hints av.Hints) error {
	err := e.context.Send(f, hints)
	for err == nil {
		var packet av.Packet
		if packet, err = e.context.Receive(); errors.Is(err, av.ErrAgain) || errors.Is(err, av.ErrEOF) {
			return nil
		}
		if err != nil {
			break
		}
		packet.SetTimes(e.feeder.restore(packet.Times()))
		at := toTime(packet.Times().PTS, e.format.TimeBase)
		if e.loss.sawPacket(at); packet.IsKey() {
			e.hinter.sawKey(at)
		}
		if err := e.write(packet); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s failed: %w", e.codec().Name(), err)
}

func (e *encoder) write(packet av.Packet) error {
	e.track.writing.Store(true)
	defer e.track.writing.Store(false)
	return e.track.output.writer.write(e.track.stream, packet, av.Rational(e.format.TimeBase))
}

func (e *encoder) closeContext() {
	if e.context != nil {
		e.track.output.encoding.Run(e.context.Close)
		e.feeder.close()
		e.context = nil
	}
}

func (e *encoder) close() {
	e.closeContext()
	e.last.Release()
	e.surfaces.close()
}
