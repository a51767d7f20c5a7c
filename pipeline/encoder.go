package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// encoder encodes the frames of a track on a goroutine of its own.
type encoder struct {
	track  *track
	frames chan *frame.Frame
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
	e.close()
	options, err := e.options()
	if err != nil {
		return err
	}
	config := av.EncoderConfig{
		Codec: e.codec(), Options: options, GlobalHeader: e.track.output.format.WantsGlobalHeader(),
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
	numbered := format.Media == frame.Video && (!readsTimestamps(e.codec()) || !e.track.output.format.HasTimestamps())
	if numbered {
		config.TimeBase = av.Rational(period(e.rate))
	}
	if e.context, err = av.OpenEncoder(config); err != nil {
		return err
	}
	e.format, e.feeder = format, newPictureFeeder(numbered)
	if format.Media == frame.Audio {
		e.feeder = &sampleFeeder{format: format, length: e.context.FrameSamples()}
	}
	return nil
}

func (e *encoder) run(ctx context.Context) error {
	for first := true; ; first = false {
		select {
		case <-ctx.Done():
			return nil
		case f, open := <-e.frames:
			err := e.process(f, first)
			if f.Release(); err != nil {
				return e.track.output.failure(err)
			}
			if !open {
				return nil
			}
		}
	}
}

// process borrows a frame, or gets nil at the end.
func (e *encoder) process(f *frame.Frame, first bool) error {
	if first {
		if err := e.begin(f); err != nil {
			return err
		}
	}
	if err := e.feeder.feed(f, e.encode); err != nil || f != nil {
		return err
	}
	return e.encode(av.Frame{})
}

// begin describes the stream. The plan cannot always foresee the colour tags and aspect of frames
// that come from libavfilter, so the first frame has the last word.
func (e *encoder) begin(first *frame.Frame) error {
	if first != nil && first.Format() != e.format {
		if err := e.open(first.Format()); err != nil {
			return fmt.Errorf("%s cannot encode %v: %w", e.codec().Name(), first.Format(), err)
		}
	}
	stream := e.track.stream
	return e.track.output.writer.describe(stream, func() error {
		err := stream.Encoded(e.context, av.Rational(e.format.TimeBase))
		if first != nil && !e.track.isAudio() {
			stream.SetFieldOrder(avFrame(first).FieldOrder())
		}
		return err
	})
}

func (e *encoder) encode(f av.Frame) error {
	err := e.context.Send(f)
	for err == nil {
		var packet av.Packet
		if packet, err = e.context.Receive(); errors.Is(err, av.ErrAgain) || errors.Is(err, av.ErrEOF) {
			return nil
		}
		if err != nil {
			break
		}
		packet.SetTimes(e.feeder.restore(packet.Times()))
		if err := e.track.output.writer.write(e.track.stream, packet, av.Rational(e.format.TimeBase)); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s failed: %w", e.codec().Name(), err)
}

func (e *encoder) close() {
	if e.context != nil {
		e.context.Close()
		e.feeder.close()
		e.context = nil
	}
}
