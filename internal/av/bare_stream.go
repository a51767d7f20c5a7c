package av

// #include "media.h"
import "C"

// BareStream describes packets that come with no container, as far as a decoder needs.
type BareStream struct{ Stream }

// NewBareStream takes what libav calls extradata, which may be empty. The caller frees the stream.
func NewBareStream(codec CodecID, header []byte, timeBase Rational) (*BareStream, error) {
	c := C.avcodec_parameters_alloc()
	if c == nil {
		return nil, ErrNoMemory
	}
	c.codec_id, c.codec_type = uint32(codec), int32(codec.Kind())
	s := &BareStream{Stream{Kind: codec.Kind(), Codec: codec, TimeBase: timeBase, Start: NoTimestamp, parameters: c}}
	if codec == C.AV_CODEC_ID_OPUS { // as RTP has it, whatever was encoded
		c.sample_rate = 48000
		C.av_channel_layout_default(&c.ch_layout, 2)
	}
	if len(header) == 0 {
		return s, nil
	}
	if err := setHeader(c, header); err != nil {
		s.Free()
		return nil, err
	}
	return s, nil
}

// Free comes after the last decoder of the stream has been opened.
func (s *BareStream) Free() { s.free() }
