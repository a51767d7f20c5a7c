package av

// #include "media.h"
import "C"

import (
	"encoding/binary"
	"math"
	"slices"
	"time"
	"unsafe"
)

// OpenEnded is the End of a Cue that lasts until the next.
const OpenEnded = time.Duration(math.MaxInt64)

// Cue is one subtitle, which its owner frees.
type Cue struct {
	Start, End time.Duration

	c *C.AVSubtitle
}

// Free does nothing to nil.
func (c *Cue) Free() {
	if c != nil {
		C.avsubtitle_free(c.c)
		C.free(unsafe.Pointer(c.c))
		liveFrames.Add(-1)
	}
}

// IsBlank reports whether the cue only clears the screen.
func (c *Cue) IsBlank() bool { return c.c.num_rects == 0 }

// Paint draws the cue's bitmaps on a BGRA picture. What lies outside it is cut off.
func (c *Cue) Paint(canvas Frame) {
	const bytesPerPixel = 4
	width, height := canvas.Size()
	for _, rect := range unsafe.Slice(c.c.rects, c.c.num_rects) {
		if rect._type != C.SUBTITLE_BITMAP || rect.data[0] == nil || rect.data[1] == nil {
			continue
		}
		var palette [256]uint32
		copy(palette[:], unsafe.Slice((*uint32)(unsafe.Pointer(rect.data[1])), min(int(rect.nb_colors), len(palette))))
		left, top, stride := int(rect.x), int(rect.y), int(rect.linesize[0])
		indices := unsafe.Slice((*byte)(rect.data[0]), stride*int(rect.h))
		for y := max(top, 0); y < min(top+int(rect.h), height); y++ {
			row := canvas.Row(0, y, width*bytesPerPixel)
			for x := max(left, 0); x < min(left+int(rect.w), width); x++ {
				binary.LittleEndian.PutUint32(row[x*bytesPerPixel:], palette[indices[(y-top)*stride+x-left]])
			}
		}
	}
}

// SubtitleDecoder turns packets into cues. It is for one goroutine.
type SubtitleDecoder struct{ c *C.AVCodecContext }

// OpenSubtitleDecoder is told the size of the screen, for a stream that does not state one.
func OpenSubtitleDecoder(codec Codec, stream *Stream, screen Size, options Options) (*SubtitleDecoder, error) {
	c, err := openCodec(codec, options, func(c *C.AVCodecContext) error {
		err := check(C.avcodec_parameters_to_context(c, stream.parameters))
		if c.pkt_timebase, c.codec_id = stream.TimeBase.c(), codec.c.id; c.width == 0 {
			c.width, c.height = C.int(screen.Width), C.int(screen.Height)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &SubtitleDecoder{c}, nil
}

// Decode borrows a packet, and returns nil if that completes no cue. The zero Packet gets what the decoder still holds.
func (d *SubtitleDecoder) Decode(packet Packet) (*Cue, error) {
	if packet.c == nil {
		packet = countPacket(C.av_packet_alloc())
		defer packet.Free()
	}
	cue := &Cue{c: (*C.AVSubtitle)(C.calloc(1, C.sizeof_AVSubtitle)), End: OpenEnded}
	liveFrames.Add(1)
	var got C.int
	err := Explain(func() error { return check(C.avcodec_decode_subtitle2(d.c, cue.c, &got, packet.c)) })
	if err != nil || got == 0 || int64(cue.c.pts) == NoTimestamp {
		cue.Free()
		return nil, err
	}
	at := time.Duration(cue.c.pts) * time.Microsecond
	cue.Start = at + time.Duration(cue.c.start_display_time)*time.Millisecond
	if end := cue.c.end_display_time; end != math.MaxUint32 && (end != 0 || !CodecID(d.c.codec_id).IsBitmap()) {
		cue.End = at + time.Duration(end)*time.Millisecond
	}
	return cue, nil
}

// Screen returns the size of the picture in which the latest cue is placed, which may be zero.
func (d *SubtitleDecoder) Screen() Size { return Size{int(d.c.width), int(d.c.height)} }

// Close frees the decoder.
func (d *SubtitleDecoder) Close() { freeCodec(d.c) }

// OpenSubtitleEncoder returns an encoder for the cues of a decoder, whose styles and screen it takes.
func OpenSubtitleEncoder(codec Codec, from *SubtitleDecoder, options Options) (*Encoder, error) {
	c, err := openCodec(codec, options, func(c *C.AVCodecContext) error {
		c.time_base, c.width, c.height = Microsecond.c(), from.c.width, from.c.height
		size := from.c.subtitle_header_size
		if c.subtitle_header = (*C.uint8_t)(C.av_mallocz(C.size_t(size) + 1)); c.subtitle_header == nil {
			return ErrNoMemory
		}
		c.subtitle_header_size = size
		copy(unsafe.Slice(c.subtitle_header, size), unsafe.Slice(from.c.subtitle_header, size))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Encoder{c: c}, nil
}

// EncodeCue hands over to emit the packets of a cue that has an End. Their times count in timeBase.
func (e *Encoder) EncodeCue(cue *Cue, timeBase Rational, emit func(Packet)) error {
	ticks := func(t time.Duration) int64 { return Rescale(t.Microseconds(), Microsecond, timeBase) }
	whole := *cue.c
	whole.pts, whole.start_display_time = C.int64_t(cue.Start.Microseconds()), 0
	whole.end_display_time = C.uint32_t((cue.End - cue.Start).Milliseconds())
	shown := Times{PTS: ticks(cue.Start), DTS: ticks(cue.Start), Duration: ticks(cue.End) - ticks(cue.Start)}
	switch e.c.codec_id {
	case C.AV_CODEC_ID_ASS: // takes one event at a time
		for rects := range slices.Chunk(unsafe.Slice(whole.rects, whole.num_rects), 1) {
			part := whole
			part.rects, part.num_rects = &rects[0], 1
			if err := e.encodeSubtitle(&part, shown, emit); err != nil {
				return err
			}
		}
		return nil
	case C.AV_CODEC_ID_DVB_SUBTITLE: // has no durations, so a second packet clears the screen
		if err := e.encodeSubtitle(&whole, shown, emit); err != nil {
			return err
		}
		whole.num_rects, shown = 0, Times{PTS: ticks(cue.End), DTS: ticks(cue.End)}
	}
	return e.encodeSubtitle(&whole, shown, emit)
}

func (e *Encoder) encodeSubtitle(subtitle *C.AVSubtitle, times Times, emit func(Packet)) error {
	const room = 1 << 20 // libav cannot tell how much a subtitle needs
	buffer := C.malloc(room)
	defer C.free(buffer)
	var size C.int
	err := Explain(func() error {
		size = C.avcodec_encode_subtitle(e.c, (*C.uint8_t)(buffer), room, subtitle)
		return check(size)
	})
	if err != nil || size == 0 {
		return err
	}
	packet, err := NewPacket(unsafe.Slice((*byte)(buffer), size), true, nil)
	if err == nil {
		packet.SetTimes(times)
		emit(packet)
	}
	return err
}
