package av

/*
#include "media.h"

// The type of its argument differs between versions.
static AVCodecParserContext *open_parser(const AVCodecParameters *codec) { return av_parser_init(codec->codec_id); }
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strconv"
)

// This file learns what a container would have said of a stream from its packets.

// NewParameters describes a stream by the codec, the header and the sound of the contents.
func NewParameters(contents Contents, timeBase, frameRate Rational) (*Parameters, error) {
	c := C.avcodec_parameters_alloc()
	if c == nil {
		return nil, ErrNoMemory
	}
	defer C.avcodec_parameters_free(&c)
	c.codec_id, c.codec_type = uint32(contents.Codec), int32(contents.Codec.Kind())
	if c.sample_rate = C.int(contents.Sound.SampleRate); contents.Sound.Channels != "" {
		if err := check(C.av_channel_layout_from_string(&c.ch_layout, cString(contents.Sound.Channels))); err != nil {
			return nil, fmt.Errorf("%q is not a channel layout, such as stereo", contents.Sound.Channels)
		}
	}
	c.frame_size = C.int(contents.FrameSize)
	if len(contents.Header) > 0 {
		if err := setHeader(c, contents.Header); err != nil {
			return nil, err
		}
	}
	return newParameters(c, timeBase, frameRate)
}

// Kind returns what the codec carries.
func (id CodecID) Kind() StreamKind { return StreamKind(C.avcodec_get_type(uint32(id))) }

// Complete returns the parameters of video with all that a borrowed keyframe says: its size, its colours, its
// Delay and the header that it has in front. MaxPixels is as for a decoder.
func (p *Parameters) Complete(keyframe Packet, maxPixels int) (complete *Parameters, err error) {
	contents := p.Contents()
	if header := p.headerIn(keyframe); header != nil {
		contents.Header = header
	}
	if complete, err = NewParameters(contents, p.TimeBase, p.FrameRate); err != nil {
		return nil, err
	}
	codec, found := contents.Codec.Decoder()
	if !found {
		return nil, fmt.Errorf("this build of FFmpeg has no decoder for %v", contents.Codec)
	}
	// Where H.264 does not state its delay, strictness gives the most that its level allows.
	options := Options{"threads": "1", "strict": "strict", "max_pixels": strconv.Itoa(paddedPixels(maxPixels))}
	err = DryRun(func() error {
		c, err := openCodec(codec, options, func(c *C.AVCodecContext) error {
			return check(C.avcodec_parameters_to_context(c, complete.c))
		})
		if err != nil {
			return err
		}
		defer freeCodec(c)
		return complete.learn(c, keyframe)
	})
	return complete, err
}

func (p *Parameters) learn(decoder *C.AVCodecContext, keyframe Packet) error {
	picture := NewFrame()
	defer picture.Free()
	err := cmp.Or(check(C.avcodec_send_packet(decoder, keyframe.c)), check(C.avcodec_send_packet(decoder, nil)),
		check(C.avcodec_receive_frame(decoder, picture.c)))
	if errors.Is(err, ErrEOF) {
		return errors.New("it holds no picture")
	}
	if err == nil {
		err = check(C.avcodec_parameters_from_context(p.c, decoder))
	}
	const baseline, constraints = 66, 0xff00 // a profile that has no B-frames
	if p.c.codec_id == C.AV_CODEC_ID_H264 && p.c.profile&^constraints == baseline {
		p.c.video_delay = 0
	}
	return err
}

// headerIn returns the parameter sets that a borrowed packet has, or nil.
func (p *Parameters) headerIn(keyframe Packet) (header []byte) {
	_ = DryRun(func() error { // most codecs have none
		filter, _, err := NewBitstreamFilter("extract_extradata", nil, p)
		if err != nil {
			return err
		}
		defer filter.Close()
		packet := keyframe.Clone()
		defer packet.Free()
		err = filter.Apply(packet)
		header = packet.SideData()[C.AV_PKT_DATA_NEW_EXTRADATA]
		return err
	})
	return header
}

// KeyframeFinder tells keyframes from other pictures without decoding them. It is for one goroutine.
type KeyframeFinder struct {
	parser *C.AVCodecParserContext
	codec  *C.AVCodecContext
}

// NewKeyframeFinder returns one that the caller closes. For a codec that libav cannot parse, it finds none.
func NewKeyframeFinder(p *Parameters) (*KeyframeFinder, error) {
	defer runtime.KeepAlive(p)
	f := &KeyframeFinder{C.open_parser(p.c), C.avcodec_alloc_context3(nil)}
	if f.codec == nil || C.avcodec_parameters_to_context(f.codec, p.c) < 0 {
		f.Close()
		return nil, ErrNoMemory
	}
	if f.parser != nil {
		f.parser.flags |= C.PARSER_FLAG_COMPLETE_FRAMES
	}
	return f, nil
}

// IsKey must be given every packet, since earlier ones may have the parameter sets.
func (f *KeyframeFinder) IsKey(packet Packet) bool {
	if f.parser == nil || packet.Size() == 0 {
		return false
	}
	var data *C.uint8_t
	var size C.int
	f.parser.key_frame = 0
	Capture(func() { // it complains of all that comes before the first keyframe
		C.av_parser_parse2(f.parser, f.codec, &data, &size, packet.c.data, packet.c.size, C.int64_t(NoTimestamp), C.int64_t(NoTimestamp), -1)
	})
	return f.parser.key_frame == 1
}

// Close does nothing to nil.
func (f *KeyframeFinder) Close() {
	if f != nil {
		codec := f.codec
		C.av_parser_close(f.parser)
		C.avcodec_free_context(&codec)
	}
}
