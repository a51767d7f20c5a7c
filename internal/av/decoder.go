package av

// #include "media.h"
import "C"

import "sync/atomic"

// LendsDecoderSurfaces tells that NVDEC's frames are its own few surfaces, and not copies of them.
const LendsDecoderSurfaces = C.LIBAVCODEC_VERSION_MAJOR < 60

// DecoderConfig says how to decode a stream.
type DecoderConfig struct {
	Codec   Codec
	Stream  *Stream
	Options Options
	// Device asks for its decoding engine. Where that cannot be set up, libav gives frames in host memory.
	Device Buffer
	// ExtraSurfaces is how many of its frames may be held, where the engine has a fixed number.
	ExtraSurfaces int
	// Scope gets the messages of the decoder and its threads.
	Scope Scope
	// MaxPixels, unless it is zero, keeps the decoder from allocating far larger pictures.
	MaxPixels int
}

// Decoder turns packets into frames. It is for one goroutine.
type Decoder struct {
	c     *C.AVCodecContext
	scope Scope
	// mosaic takes the packets of a tiled stream.
	mosaic *mosaic
	// These are set from what the decoder logs, on any of its threads.
	refused    atomic.Pointer[Size]
	complaints complaints
	failedCall atomic.Pointer[DriverError]
}

// OpenDecoder returns a decoder whose timestamps count in the stream's time base.
func OpenDecoder(config DecoderConfig) (*Decoder, error) {
	d := &Decoder{}
	d.scope = config.Scope.watched(func(message Message) {
		if size, found := message.refusedSize(); found {
			d.refused.Store(&size)
		}
		if message.isError() {
			d.complaints.add(message.kind)
		}
		if failedDriverCall.MatchString(message.Text) {
			d.failedCall.CompareAndSwap(nil, &DriverError{message.Text})
		}
	})
	configure := func(c *C.AVCodecContext) error {
		c.pkt_timebase, c.opaque = config.Stream.TimeBase.c(), d.scope.key
		C.gf_decoder_number_frames(c)
		c.max_pixels = C.int64_t(paddedPixels(config.MaxPixels))
		if config.Device.c != nil {
			c.hw_device_ctx = config.Device.Ref().c
			c.thread_count = 1 // each thread would take one of the engine's few surfaces
			if config.ExtraSurfaces > 0 {
				c.extra_hw_frames = C.int(config.ExtraSurfaces)
			}
		}
		if err := check(C.avcodec_parameters_to_context(c, config.Stream.parameters)); err != nil {
			return err
		}
		c.codec_id = config.Codec.c.id
		return nil
	}
	// The decoder's threads take the claim with them.
	err := d.scope.Claim(func() (err error) {
		d.c, err = openCodec(config.Codec, config.Options, configure)
		return err
	})
	if err != nil {
		d.scope.Close()
		return nil, err
	}
	if config.Stream.IsTiled() {
		d.mosaic = newMosaic(config)
	}
	return d, nil
}

// Complaints counts the errors that the decoder has logged. With several threads, the log may be the only
// sign that it has concealed one.
func (d *Decoder) Complaints() int { return d.complaints.count() }

// RefusedSize returns the size of a picture that the decoder has refused since the last call.
func (d *Decoder) RefusedSize() (size Size, found bool) {
	if refused := d.refused.Swap(nil); refused != nil {
		return *refused, true
	}
	return size, false
}

// call also fails if the CUDA driver has. When libav cannot copy a picture off NVDEC's surface, it only logs
// that, and gives the frame with whatever its memory held.
func (d *Decoder) call(function func() C.int) error {
	checked := func() error {
		err := d.scope.Claim(func() error { return check(function()) })
		if failure := d.failedCall.Swap(nil); failure != nil {
			return failure
		}
		return err
	}
	if d.c.hw_device_ctx == nil {
		return checked()
	}
	return Explain(checked) // software may yet decode what NVDEC cannot, and then nothing is amiss
}

// Send gives the decoder a borrowed packet, or with the zero Packet the end of the stream. The number
// comes back as the PacketNumber of its frames.
func (d *Decoder) Send(packet Packet, number int64) error {
	if d.mosaic != nil {
		return d.mosaic.send(packet)
	}
	if packet.c != nil {
		C.gf_decoder_number_packet(d.c, packet.c, C.int64_t(number))
	}
	return d.call(func() C.int { return C.avcodec_send_packet(d.c, packet.c) })
}

// SkipUnreferenced says whether to pass over the pictures that no other needs, from the next packet on.
func (d *Decoder) SkipUnreferenced(skip bool) {
	if d.c.skip_frame = C.AVDISCARD_DEFAULT; skip {
		d.c.skip_frame = C.AVDISCARD_NONREF
	}
}

// Receive puts the next frame into f, or returns ErrAgain if it needs a packet or ErrEOF after the last.
func (d *Decoder) Receive(f Frame) error {
	if d.mosaic != nil {
		return d.mosaic.receive(f)
	}
	if err := d.call(func() C.int { return C.avcodec_receive_frame(d.c, f.c) }); err != nil {
		f.Unref()
		return err
	}
	f.c.pts = f.c.best_effort_timestamp
	if f.c.nb_samples > 0 && f.c.ch_layout.order == C.AV_CHANNEL_ORDER_UNSPEC {
		C.av_channel_layout_default(&f.c.ch_layout, f.c.ch_layout.nb_channels)
	}
	return nil
}

// SoftwarePixelFormat returns the format that the last frame would have had without NVDEC.
func (d *Decoder) SoftwarePixelFormat() PixelFormat { return PixelFormat(d.c.sw_pix_fmt) }

// Size returns that of the pictures being decoded. Frames from NVDEC may have been rounded up from it.
func (d *Decoder) Size() Size { return Size{int(d.c.width), int(d.c.height)} }

// Close frees the decoder. Its frames stay valid.
func (d *Decoder) Close() {
	if d.mosaic != nil {
		d.mosaic.canvas.Free()
	}
	freeCodec(d.c)
	d.scope.Close()
}

// PacketNumber returns the number with which the frame's packet was sent to its Decoder.
func (f Frame) PacketNumber() int64 { return int64(C.gf_frame_packet_number(f.c)) }

// IsKeyPicture reports whether a decoder that started at this frame would have given all of it.
func (f Frame) IsKeyPicture() bool {
	return C.gf_frame_is_key(f.c) != 0 && f.c.pict_type == C.AV_PICTURE_TYPE_I
}

// IsDamaged reports whether the decoder had to conceal errors in the frame.
func (f Frame) IsDamaged() bool {
	return f.c.decode_error_flags != 0 || f.c.flags&C.AV_FRAME_FLAG_CORRUPT != 0
}

// NeedsCropping reports whether a decoder left a margin at the top or the left, as it does on the GPU.
func (f Frame) NeedsCropping() bool { return f.c.crop_left != 0 || f.c.crop_top != 0 }
