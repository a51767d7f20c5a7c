package av

/*
#include "media.h"

// Older versions of libav lack these two fields.
static AVRational *frame_rate_of(AVCodecParameters *codec, AVRational *spare) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 11, 100)
    return &codec->framerate;
#else
    return spare;
#endif
}

static int32_t *alpha_mode_of(AVCodecParameters *codec, int32_t *spare) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(62, 15, 100)
    return (int32_t *)&codec->alpha_mode;
#else
    return spare;
#endif
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// This file has plain Go values for what passes from an encoder to a muxer, so that it can wait in a file. Their numbers
// are libav's, and so mean the same only to the same version of it.

// StoredPacket is all of a Packet but its stream.
type StoredPacket struct {
	Data  []byte
	Times Times
	Flags int
	Side  SideData
}

// Stored lends the packet's bytes.
func (p Packet) Stored() StoredPacket {
	return StoredPacket{p.Data(), p.Times(), int(p.c.flags), p.SideData()}
}

// Packet returns a new one, which the caller frees.
func (s StoredPacket) Packet() (Packet, error) {
	packet, err := NewPacket(s.Data, false, s.Side)
	if err == nil {
		packet.c.flags = C.int(s.Flags)
		packet.SetTimes(s.Times)
	}
	return packet, err
}

// StoredStream is what an encoder has said of its stream.
type StoredStream struct {
	Contents
	TimeBase Rational
	// Numbers has the fields that numbersOf lists.
	Numbers []int32
	BitRate int64
	Side    SideData
}

// numbersOf lists the fields of a stream that are 32-bit numbers. Those that this libav lacks lead to spare.
func numbersOf(s *C.AVStream, spare *[3]int32) (fields []*int32) {
	c := s.codecpar
	rate := C.frame_rate_of(c, (*C.AVRational)(unsafe.Pointer(spare)))
	for _, field := range []*C.int{
		&c.format, &c.bits_per_coded_sample, &c.bits_per_raw_sample, &c.profile, &c.level, &c.width, &c.height,
		&c.sample_aspect_ratio.num, &c.sample_aspect_ratio.den, &c.video_delay, &c.sample_rate, &c.block_align, &c.frame_size,
		&c.initial_padding, &c.trailing_padding, &c.seek_preroll, &rate.num, &rate.den,
		&s.time_base.num, &s.time_base.den, &s.avg_frame_rate.num, &s.avg_frame_rate.den, &s.sample_aspect_ratio.num, &s.sample_aspect_ratio.den,
	} {
		fields = append(fields, (*int32)(field))
	}
	for _, field := range []*uint32{
		&c.codec_id, (*uint32)(&c.codec_tag), &c.field_order, &c.color_range, &c.color_primaries, &c.color_trc, &c.color_space, &c.chroma_location,
	} {
		fields = append(fields, (*int32)(unsafe.Pointer(field)))
	}
	return append(fields, (*int32)(C.alpha_mode_of(c, (*C.int32_t)(&spare[2]))))
}

// Stored returns a copy of what describes the stream.
func (s MuxStream) Stored() (StoredStream, error) {
	parameters, err := s.Parameters()
	if err != nil {
		return StoredStream{}, err
	}
	stored := StoredStream{Contents: parameters.Contents(), TimeBase: s.TimeBase(), BitRate: int64(s.c.codecpar.bit_rate), Side: SideData{}}
	for _, field := range numbersOf(s.c, new([3]int32)) {
		stored.Numbers = append(stored.Numbers, *field)
	}
	for kind, data := range sideDataOf(s.c) {
		stored.Side[uint32(kind)] = data
	}
	return stored, nil
}

// Restore describes the stream as another was, of the same kind.
func (s MuxStream) Restore(stored StoredStream) error {
	codec, fields := s.c.codecpar, numbersOf(s.c, new([3]int32))
	if len(fields) != len(stored.Numbers) || stored.Kind != s.Kind() {
		return errors.New("the description is that of another stream")
	}
	for i, field := range fields {
		*field = stored.Numbers[i]
	}
	codec.bit_rate = C.int64_t(stored.BitRate)
	var errs []error
	if stored.Kind == AudioStream {
		errs = append(errs, stored.Sound.store(&codec.sample_rate, &codec.format, &codec.ch_layout))
	}
	if len(stored.Header) > 0 {
		errs = append(errs, s.setHeader(stored.Header))
	}
	for kind, data := range stored.Side {
		errs = append(errs, s.setSideData(C.int(kind), data))
	}
	return errors.Join(errs...)
}
