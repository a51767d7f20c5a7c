package av

// #include "media.h"
import "C"

import (
	"runtime"
	"unsafe"
)

// Parameters are all that a muxer needs to know of a stream. They never change, and are small, so
// the collector frees them.
type Parameters struct {
	c         *C.AVCodecParameters
	TimeBase  Rational
	FrameRate Rational
}

func newParameters(source *C.AVCodecParameters, timeBase, frameRate Rational) (*Parameters, error) {
	c := C.avcodec_parameters_alloc()
	if c == nil {
		return nil, ErrNoMemory
	}
	p := &Parameters{c, timeBase, frameRate}
	runtime.AddCleanup(p, func(c *C.AVCodecParameters) { C.avcodec_parameters_free(&c) }, c)
	defer runtime.KeepAlive(p)
	return p, check(C.avcodec_parameters_copy(c, source))
}

// Parameters returns a copy of what describes the stream now.
func (s MuxStream) Parameters() (*Parameters, error) {
	return newParameters(s.c.codecpar, s.TimeBase(), rationalOf(s.c.avg_frame_rate))
}

// Parameters returns a copy of what describes the stream of an input.
func (s *Stream) Parameters() (*Parameters, error) {
	return newParameters(s.parameters, s.TimeBase, s.FrameRate)
}

func (p *Parameters) copyTo(c *C.AVCodecParameters) error {
	defer runtime.KeepAlive(p)
	return check(C.avcodec_parameters_copy(c, p.c))
}

// SetParameters describes the stream.
func (s MuxStream) SetParameters(p *Parameters) error {
	defer runtime.KeepAlive(p)
	err := p.copyTo(s.c.codecpar)
	s.c.codecpar.codec_tag = 0 // each format has its own
	s.c.time_base, s.c.avg_frame_rate, s.c.sample_aspect_ratio = p.TimeBase.c(), p.FrameRate.c(), p.c.sample_aspect_ratio
	return err
}

// Contents is the part of Parameters that says what the packets decode to.
type Contents struct {
	Kind  StreamKind
	Codec CodecID
	// Header is what libav calls extradata.
	Header []byte

	Width, Height int
	Pixel         PixelFormat
	Color         Color
	Aspect        Rational
	// Delay is the most frames by which decoding runs ahead of showing.
	Delay int

	Sound Sound
	// FrameSize is the number of samples in each packet, or zero if that varies.
	FrameSize int
}

// Contents returns a copy.
func (p *Parameters) Contents() Contents {
	defer runtime.KeepAlive(p)
	c := p.c
	contents := Contents{
		Kind: StreamKind(c.codec_type), Codec: CodecID(c.codec_id), Header: C.GoBytes(unsafe.Pointer(c.extradata), c.extradata_size),
	}
	if contents.Kind == AudioStream {
		contents.Sound, contents.FrameSize = soundOf(c.sample_rate, c.format, &c.ch_layout), int(c.frame_size)
		return contents
	}
	contents.Width, contents.Height, contents.Pixel = int(c.width), int(c.height), PixelFormat(c.format)
	contents.Color = colorOf(c.color_space, c.color_range, c.color_primaries, c.color_trc, c.chroma_location)
	contents.Aspect, contents.Delay = rationalOf(c.sample_aspect_ratio), int(c.video_delay)
	return contents
}
