package av

// #include "media.h"
import "C"

import (
	"strings"
	"unsafe"
)

// CodecID is a kind of compressed data, such as H.264, which several Codecs may implement.
type CodecID int

// NoCodec is the CodecID of nothing.
const NoCodec CodecID = C.AV_CODEC_ID_NONE

// FindCodecID returns the CodecID of a name such as "h264", or NoCodec.
func FindCodecID(name string) CodecID {
	if descriptor := C.avcodec_descriptor_get_by_name(cString(name)); descriptor != nil {
		return CodecID(descriptor.id)
	}
	return NoCodec
}

func (id CodecID) String() string { return C.GoString(C.avcodec_get_name(uint32(id))) }

// Encoder returns libav's default encoder.
func (id CodecID) Encoder() (codec Codec, found bool) {
	return codecOf(C.avcodec_find_encoder(uint32(id)))
}

// Decoder returns libav's default decoder.
func (id CodecID) Decoder() (codec Codec, found bool) {
	return codecOf(C.avcodec_find_decoder(uint32(id)))
}

// Codec is an encoder or a decoder that libav has.
type Codec struct{ c *C.AVCodec }

func (id CodecID) has(property C.int) bool {
	descriptor := C.avcodec_descriptor_get(uint32(id))
	return descriptor != nil && descriptor.props&property != 0
}

// IsText reports whether the codec is one of subtitles in words.
func (id CodecID) IsText() bool { return id.has(C.AV_CODEC_PROP_TEXT_SUB) }

// IsBitmap reports whether the codec is one of subtitles in pictures.
func (id CodecID) IsBitmap() bool { return id.has(C.AV_CODEC_PROP_BITMAP_SUB) }

// IsTeletext reports whether the codec is the one whose subtitles are decoded to either.
func (id CodecID) IsTeletext() bool { return id == C.AV_CODEC_ID_DVB_TELETEXT }

// IsIntraOnly reports whether each picture is coded without the others.
func (id CodecID) IsIntraOnly() bool { return id.has(C.AV_CODEC_PROP_INTRA_ONLY) }

func codecOf(c *C.AVCodec) (Codec, bool) { return Codec{c}, c != nil }

// FindEncoder returns the encoder of a name such as "libx264".
func FindEncoder(name string) (codec Codec, found bool) {
	return codecOf(C.avcodec_find_encoder_by_name(cString(name)))
}

// FindDecoder returns the decoder of a name such as "libvpx-vp9".
func FindDecoder(name string) (codec Codec, found bool) {
	return codecOf(C.avcodec_find_decoder_by_name(cString(name)))
}

// Name returns the name that FindEncoder or FindDecoder takes.
func (c Codec) Name() string { return C.GoString(c.c.name) }

// ID returns what the codec reads or writes.
func (c Codec) ID() CodecID { return CodecID(c.c.id) }

// Kind tells video from audio.
func (c Codec) Kind() StreamKind { return StreamKind(c.c._type) }

// IsNVENC reports whether the codec is one of NVIDIA's encoders.
func (c Codec) IsNVENC() bool { return strings.HasSuffix(c.Name(), "_nvenc") }

// Takes reports whether the codec has an option of this name.
func (c Codec) Takes(option string) bool {
	flags := C.int(C.AV_OPT_FLAG_DECODING_PARAM)
	if C.av_codec_is_encoder(c.c) != 0 {
		if flags = C.AV_OPT_FLAG_ENCODING_PARAM; option == "bits_per_raw_sample" { // which libav does not mark
			return true
		}
	}
	media := map[StreamKind]C.int{
		VideoStream: C.AV_OPT_FLAG_VIDEO_PARAM, AudioStream: C.AV_OPT_FLAG_AUDIO_PARAM, SubtitleStream: C.AV_OPT_FLAG_SUBTITLE_PARAM,
	}[c.Kind()]
	return hasOption(C.avcodec_get_class(), option, flags|media, 0) || hasOption(c.c.priv_class, option, 0, 0)
}

// Taken returns those of some options that the codec Takes.
func (c Codec) Taken(options Options) Options {
	taken := Options{}
	for name, value := range options {
		if c.Takes(name) {
			taken[name] = value
		}
	}
	return taken
}

// Support lists what an encoder takes, by libav's names. An empty list means anything.
type Support struct {
	PixelFormats  []string
	SampleFormats []string
	SampleRates   []int
	Channels      []string
}

// Support returns what the encoder takes in host memory.
func (c Codec) Support() Support {
	var support Support
	lists := C.gf_codec_supported(c.c)
	isNone := func(value *C.int) bool { return *value < 0 }
	for _, format := range terminated(lists.pixel_formats, isNone) {
		if descriptor := PixelFormat(format).Descriptor(); !descriptor.Hardware {
			support.PixelFormats = append(support.PixelFormats, descriptor.Name)
		}
	}
	for _, format := range terminated(lists.sample_formats, isNone) {
		support.SampleFormats = append(support.SampleFormats, C.GoString(C.av_get_sample_fmt_name(int32(format))))
	}
	for _, rate := range terminated(lists.sample_rates, func(rate *C.int) bool { return *rate == 0 }) {
		support.SampleRates = append(support.SampleRates, int(rate))
	}
	isEmpty := func(layout *C.AVChannelLayout) bool { return layout.nb_channels == 0 }
	for _, layout := range terminated(lists.channel_layouts, isEmpty) {
		support.Channels = append(support.Channels, soundOf(0, 0, &layout).Channels)
	}
	return support
}

// DefaultChannels returns the name of the usual layout for a number of channels.
func DefaultChannels(count int) string {
	var layout C.AVChannelLayout
	C.av_channel_layout_default(&layout, C.int(count))
	return soundOf(0, 0, &layout).Channels
}

// ChannelCount returns the number of channels in a layout, or 0 if libav does not know its name.
func ChannelCount(name string) int {
	var layout C.AVChannelLayout
	defer C.av_channel_layout_uninit(&layout)
	C.av_channel_layout_from_string(&layout, cString(name))
	return int(layout.nb_channels)
}

// openCodec returns an open context. The options are applied after configure, and so overrule it.
func openCodec(codec Codec, options Options, configure func(*C.AVCodecContext) error) (*C.AVCodecContext, error) {
	c := C.avcodec_alloc_context3(codec.c)
	if c == nil {
		return nil, ErrNoMemory
	}
	c.thread_count = 0 // as many as there are cores
	err := configure(c)
	if err == nil {
		err = options.set(unsafe.Pointer(c))
	}
	if err == nil {
		err = Explain(func() error { return check(C.avcodec_open2(c, codec.c, nil)) })
	}
	if err != nil {
		freeCodec(c)
		return nil, err
	}
	return c, nil
}

func freeCodec(c *C.AVCodecContext) {
	defer C.av_free(unsafe.Pointer(c.stats_in))
	C.avcodec_free_context(&c)
}
