package av

// #include "inventory.h"
import "C"

import "unsafe"

// CodecIDInfo describes a kind of compressed data.
type CodecIDInfo struct {
	ID                         CodecID
	Name, Summary              string
	Kind                       StreamKind
	IntraOnly, Lossy, Lossless bool
}

// ListCodecIDs returns all that libav has a name for, whether or not it can read or write them.
func ListCodecIDs() (all []CodecIDInfo) {
	for c := C.avcodec_descriptor_next(nil); c != nil; c = C.avcodec_descriptor_next(c) {
		all = append(all, CodecIDInfo{
			ID: CodecID(c.id), Name: C.GoString(c.name), Summary: C.GoString(c.long_name), Kind: StreamKind(c._type),
			IntraOnly: c.props&C.AV_CODEC_PROP_INTRA_ONLY != 0,
			Lossy:     c.props&C.AV_CODEC_PROP_LOSSY != 0, Lossless: c.props&C.AV_CODEC_PROP_LOSSLESS != 0,
		})
	}
	return all
}

// Capabilities is a set of things that a codec can do.
type Capabilities uint32

// The capabilities, as libavcodec's codec.h explains them.
const (
	CapHorizontalBands   Capabilities = C.AV_CODEC_CAP_DRAW_HORIZ_BAND
	CapDirectRendering   Capabilities = C.AV_CODEC_CAP_DR1
	CapDelay             Capabilities = C.AV_CODEC_CAP_DELAY
	CapSmallLastFrame    Capabilities = C.AV_CODEC_CAP_SMALL_LAST_FRAME
	CapExperimental      Capabilities = C.AV_CODEC_CAP_EXPERIMENTAL
	CapChannelConfig     Capabilities = C.AV_CODEC_CAP_CHANNEL_CONF
	CapParameterChange   Capabilities = C.AV_CODEC_CAP_PARAM_CHANGE
	CapVariableFrameSize Capabilities = C.AV_CODEC_CAP_VARIABLE_FRAME_SIZE
	CapFrameThreads      Capabilities = C.AV_CODEC_CAP_FRAME_THREADS
	CapSliceThreads      Capabilities = C.AV_CODEC_CAP_SLICE_THREADS
	CapOtherThreads      Capabilities = C.AV_CODEC_CAP_OTHER_THREADS
	CapAvoidProbing      Capabilities = C.AV_CODEC_CAP_AVOID_PROBING
	CapHardware          Capabilities = C.AV_CODEC_CAP_HARDWARE
	CapHybrid            Capabilities = C.AV_CODEC_CAP_HYBRID
	CapReorderedOpaque   Capabilities = C.AV_CODEC_CAP_ENCODER_REORDERED_OPAQUE
	CapFlush             Capabilities = C.AV_CODEC_CAP_ENCODER_FLUSH
	CapReconstruction    Capabilities = C.AV_CODEC_CAP_ENCODER_RECON_FRAME
)

// Has reports whether any of some capabilities is in the set.
func (c Capabilities) Has(some Capabilities) bool { return c&some != 0 }

// CodecInfo describes an encoder or a decoder.
type CodecInfo struct {
	Name, Summary string
	ID            CodecID
	Kind          StreamKind
	Encodes       bool
	Can           Capabilities
	// Devices has the kind of device for each way in which the codec can use one.
	Devices    []string
	FrameRates []Rational
	// Support includes the pixel formats that stand for a device's memory.
	Support Support
	Options OptionTable
}

// ListCodecs returns the encoders and decoders, in libav's order of preference.
func ListCodecs() (all []CodecInfo) {
	for _, c := range iterated(func(at *unsafe.Pointer) *C.AVCodec { return C.av_codec_iterate(at) }) {
		all = append(all, describeCodec(c))
	}
	return all
}

func describeCodec(c *C.AVCodec) CodecInfo {
	info := CodecInfo{
		Name: C.GoString(c.name), Summary: C.GoString(c.long_name), ID: CodecID(c.id), Encodes: C.av_codec_is_encoder(c) != 0,
		Kind: StreamKind(c._type), Can: Capabilities(c.capabilities), Support: Codec{c}.Support(), Options: OptionTable{c.priv_class, readingOrWriting},
	}
	info.Support.PixelFormats = nil
	for _, format := range terminated(C.gf_codec_supported(c).pixel_formats, func(format *C.int) bool { return *format < 0 }) {
		info.Support.PixelFormats = append(info.Support.PixelFormats, PixelFormat(format).String())
	}
	for _, rate := range terminated(C.gf_codec_frame_rates(c), func(rate *C.AVRational) bool { return rate.num == 0 }) {
		info.FrameRates = append(info.FrameRates, rationalOf(rate))
	}
	for i := C.int(0); C.avcodec_get_hw_config(c, i) != nil; i++ {
		info.Devices = append(info.Devices, C.GoString(C.av_hwdevice_get_type_name(C.avcodec_get_hw_config(c, i).device_type)))
	}
	return info
}

// BitstreamFilterInfo describes a bitstream filter.
type BitstreamFilterInfo struct {
	Name string
	// Codecs is empty for a filter that takes any.
	Codecs  []CodecID
	Options OptionTable
}

// ListBitstreamFilters returns all that libav has.
func ListBitstreamFilters() (all []BitstreamFilterInfo) {
	for _, c := range iterated(func(at *unsafe.Pointer) *C.AVBitStreamFilter { return C.av_bsf_iterate(at) }) {
		info := BitstreamFilterInfo{Name: C.GoString(c.name), Options: OptionTable{c.priv_class, C.AV_OPT_FLAG_BSF_PARAM}}
		for _, id := range terminated(c.codec_ids, func(id *uint32) bool { return CodecID(*id) == NoCodec }) {
			info.Codecs = append(info.Codecs, CodecID(id))
		}
		all = append(all, info)
	}
	return all
}
