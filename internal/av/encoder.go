package av

// #include "media.h"
import "C"

import (
	"maps"
	"strings"
	"unsafe"
)

// EncoderConfig says how to encode a stream.
type EncoderConfig struct {
	Codec    Codec
	TimeBase Rational
	Options  Options
	// GlobalHeader keeps parameter sets out of the packets, for a container that stores them itself.
	GlobalHeader bool

	Width, Height int
	Pixel         PixelFormat
	Color         Color
	Aspect        Rational
	FrameRate     Rational
	// HardwareFrames describes the pictures if they come from the GPU.
	HardwareFrames Buffer
	HDR            StaticHDR
	// PassLog is what an earlier pass has said, if there was one.
	PassLog string

	Sound Sound
}

// Encoder turns frames into packets. It is for one goroutine.
type Encoder struct {
	c   *C.AVCodecContext
	fed bool
	// adjusted is set from a change of rates until the next frame.
	adjusted, refusedRates bool
	// tagger rewrites the parameter sets in the packets, if they need it.
	tagger *BitstreamFilter
}

// OpenEncoder returns an encoder whose frames and packets count in config.TimeBase.
func OpenEncoder(config EncoderConfig) (*Encoder, error) {
	c, err := openCodec(config.Codec, config.Options, config.store)
	if err != nil {
		return nil, err
	}
	e := &Encoder{c: c}
	if err := e.tagSiting(); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (config EncoderConfig) store(c *C.AVCodecContext) error {
	c.time_base = config.TimeBase.c()
	if config.GlobalHeader {
		c.flags |= C.AV_CODEC_FLAG_GLOBAL_HEADER
	}
	if config.Codec.Kind() == AudioStream {
		return config.Sound.store(&c.sample_rate, (*C.int)(&c.sample_fmt), &c.ch_layout)
	}
	c.width, c.height, c.pix_fmt = C.int(config.Width), C.int(config.Height), int32(config.Pixel)
	c.colorspace, c.color_range, c.color_primaries, c.color_trc, c.chroma_sample_location = config.Color.c()
	c.sample_aspect_ratio = Rational{config.Aspect.Num, max(config.Aspect.Den, 1)}.c()
	c.framerate = config.FrameRate.c()
	if config.PassLog != "" {
		c.stats_in = C.av_strdup(cString(config.PassLog))
	}
	if config.HardwareFrames.c != nil {
		c.pix_fmt, c.sw_pix_fmt = framesContext(config.HardwareFrames.c).format, int32(config.Pixel)
		c.hw_frames_ctx = config.HardwareFrames.Ref().c
	}
	return config.HDR.store(c)
}

// ColorSetBy returns the colour tags that a codec's options, such as "colorspace", set.
func ColorSetBy(options Options) (Color, error) {
	c := C.avcodec_alloc_context3(nil)
	if c == nil {
		return Color{}, ErrNoMemory
	}
	defer freeCodec(c)
	options = maps.Clone(options)
	maps.DeleteFunc(options, func(name, _ string) bool { return !strings.HasPrefix(name, "color") })
	err := options.set(unsafe.Pointer(c))
	return colorOf(c.colorspace, c.color_range, c.color_primaries, c.color_trc, c.chroma_sample_location), err
}

// FrameSamples returns the number of samples that every audio frame but the last must have, or 0 for any.
func (e *Encoder) FrameSamples() int {
	if e.c.codec.capabilities&C.AV_CODEC_CAP_VARIABLE_FRAME_SIZE != 0 {
		return 0
	}
	return int(e.c.frame_size)
}

// GOP returns the most frames from one keyframe to the next, or less than 1 if libav leaves that to the encoder.
func (e *Encoder) GOP() int { return int(e.c.gop_size) }

// Reorders reports whether packets may come in another order than their pictures.
func (e *Encoder) Reorders() bool { return e.c.has_b_frames > 0 || e.c.max_b_frames > 0 }

// HoldsRate reports whether it aims at a bit rate, or keeps under one.
func (e *Encoder) HoldsRate() bool {
	return e.c.rc_max_rate > 0 || e.c.bit_rate > 0 && e.c.flags&C.AV_CODEC_FLAG_QSCALE == 0
}

// Send gives the encoder a borrowed frame, or with the zero Frame the end of the stream. The hints
// replace the type that the picture had in its source, which the encoder would otherwise copy.
func (e *Encoder) Send(f Frame, hints Hints) error {
	if f.c != nil {
		e.fed = true
		f.c.quality = e.c.global_quality
		if err := hints.store(f.c); err != nil {
			return err
		}
	}
	send := func() error { return check(C.avcodec_send_frame(e.c, f.c)) }
	if e.adjusted {
		return e.sendWithNewRates(send)
	}
	return Explain(send)
}

// Receive returns the next packet, which the caller frees, ErrAgain if it needs a frame, or ErrEOF.
func (e *Encoder) Receive() (packet Packet, err error) {
	err = Explain(func() error {
		packet, err = fillPacket(func(c *C.AVPacket) C.int { return C.avcodec_receive_packet(e.c, c) })
		return err
	})
	if err == nil && e.tagger != nil {
		if err = e.tagger.Apply(packet); err != nil {
			packet.Free()
			return Packet{}, err
		}
	}
	return packet, err
}

// PassLog returns what a first pass has to say of the packet that was just received, or of the end.
func (e *Encoder) PassLog() string { return C.GoString(e.c.stats_out) }

// Close frees the encoder and the frames that it holds.
func (e *Encoder) Close() {
	// What an encoder says of a stream that was abandoned helps nobody.
	Capture(func() {
		if (Codec{e.c.codec}).Name() == "libsvtav1" {
			e.drain()
		}
		freeCodec(e.c)
	})
	e.tagger.Close()
}

// drain ends the stream, after at least one frame. SVT-AV1 1.x can hang if it is closed before that.
func (e *Encoder) drain() {
	if !e.fed {
		blank := NewFrame()
		defer blank.Free()
		if blank.AllocatePicture(int(e.c.width), int(e.c.height), PixelFormat(e.c.pix_fmt)) != nil {
			return
		}
		blank.SetPTS(0)
		for _, buffer := range blank.c.buf {
			if buffer != nil {
				clear(unsafe.Slice(buffer.data, buffer.size))
			}
		}
		_ = e.Send(blank, Hints{})
	}
	discard := func() {
		for packet, err := e.Receive(); err == nil; packet, err = e.Receive() {
			packet.Free()
		}
	}
	discard()
	_ = e.Send(Frame{}, Hints{})
	discard()
}
