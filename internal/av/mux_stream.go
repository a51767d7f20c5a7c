package av

// #include "media.h"
import "C"

import (
	"math"
	"unsafe"
)

// This file has what a user sets of an output's streams, beyond what their codecs say.

// SetDisposition reads flags such as "default+forced" or "0". With a sign, they change those that the stream has.
func (s MuxStream) SetDisposition(flags string) error {
	class := C.av_stream_get_class() // which the streams of older versions do not point to
	option := C.av_opt_find(unsafe.Pointer(&class), cString("disposition"), nil, 0, C.AV_OPT_SEARCH_FAKE_OBJ)
	return Explain(func() error {
		return check(C.av_opt_eval_flags(unsafe.Pointer(&class), option, cString(flags), &s.c.disposition))
	})
}

// IsDefault reports whether players are to choose the stream.
func (s MuxStream) IsDefault() bool { return s.c.disposition&C.AV_DISPOSITION_DEFAULT != 0 }

// IsCover reports whether the stream is a picture that goes with the file.
func (s MuxStream) IsCover() bool { return s.c.disposition&C.AV_DISPOSITION_ATTACHED_PIC != 0 }

// Kind returns what the stream carries.
func (s MuxStream) Kind() StreamKind { return StreamKind(s.c.codecpar.codec_type) }

// SetID sets the number by which the format knows the stream, such as a PID.
func (s MuxStream) SetID(id int) { s.c.id = C.int(id) }

// SetTimeBase proposes one to the format.
func (s MuxStream) SetTimeBase(timeBase Rational) { s.c.time_base = timeBase.c() }

// SetFrameRate states the usual rate of video.
func (s MuxStream) SetFrameRate(rate Rational) { s.c.avg_frame_rate = rate.c() }

// Relabel takes the tags of colour and fields from options of a codec.
func (s MuxStream) Relabel(options Options) error {
	c, to := C.avcodec_alloc_context3(nil), s.c.codecpar
	if c == nil {
		return ErrNoMemory
	}
	defer freeCodec(c)
	c.colorspace, c.color_range, c.color_primaries, c.color_trc = to.color_space, to.color_range, to.color_primaries, to.color_trc
	c.chroma_sample_location, c.field_order = to.chroma_location, to.field_order
	err := options.set(unsafe.Pointer(c))
	to.color_space, to.color_range, to.color_primaries, to.color_trc = c.colorspace, c.color_range, c.color_primaries, c.color_trc
	to.chroma_location, to.field_order = c.chroma_sample_location, c.field_order
	return err
}

// SetDisplayMatrix tells players how to turn the pictures.
func (s MuxStream) SetDisplayMatrix(matrix DisplayMatrix) error {
	return s.setSideData(C.AV_PKT_DATA_DISPLAYMATRIX, matrix.sideData())
}

// SetDisplayAspect gives the pixels the shape with which the whole picture has that aspect.
func (s MuxStream) SetDisplayAspect(aspect Rational) {
	codec := s.c.codecpar
	s.c.sample_aspect_ratio = C.av_mul_q(aspect.c(), C.AVRational{num: codec.height, den: codec.width})
	codec.sample_aspect_ratio = s.c.sample_aspect_ratio
}

// Attach describes the stream as one that carries a file.
func (s MuxStream) Attach(data []byte) error {
	if len(data) > math.MaxInt32-C.AV_INPUT_BUFFER_PADDING_SIZE {
		return ErrNoMemory
	}
	return s.setHeader(data)
}

func (s MuxStream) setHeader(data []byte) error { return setHeader(s.c.codecpar, data) }

func setHeader(codec *C.AVCodecParameters, data []byte) error {
	header := C.av_mallocz(C.size_t(len(data) + C.AV_INPUT_BUFFER_PADDING_SIZE))
	if header == nil {
		return ErrNoMemory
	}
	copy(unsafe.Slice((*byte)(header), len(data)), data)
	C.av_free(unsafe.Pointer(codec.extradata))
	codec.extradata, codec.extradata_size = (*C.uint8_t)(header), C.int(len(data))
	return nil
}

// AddProgram groups the streams of those indices, as a broadcast does.
func (m *Muxer) AddProgram(number int, streams []int, metadata Options) error {
	program := C.av_new_program(m.c, C.int(number))
	if program == nil {
		return ErrNoMemory
	}
	metadata.store(&program.metadata)
	for _, index := range streams {
		C.av_program_add_stream_index(m.c, C.int(number), C.uint(index))
	}
	return nil
}

// SDP returns the description with which a receiver takes the streams of muxers for RTP.
func SDP(muxers []*Muxer) (string, error) {
	var contexts []*C.AVFormatContext
	for _, m := range muxers {
		contexts = append(contexts, m.c)
	}
	text := make([]C.char, 16<<10)
	err := Explain(func() error {
		return check(C.av_sdp_create(&contexts[0], C.int(len(contexts)), &text[0], C.int(len(text))))
	})
	return C.GoString(&text[0]), err
}
