package av

// #include "inventory.h"
import "C"

import (
	"strings"
	"unsafe"
)

// PixelFormatInfo describes a pixel format.
type PixelFormatInfo struct {
	Name string
	// ScalerReads and ScalerWrites say what libswscale can do with it.
	ScalerReads, ScalerWrites     bool
	Hardware, Paletted, Bitstream bool
	BitsPerPixel                  int
	// Depths has the bits of each component.
	Depths []int
}

// ListPixelFormats returns all that libav has.
func ListPixelFormats() (all []PixelFormatInfo) {
	for c := C.av_pix_fmt_desc_next(nil); c != nil; c = C.av_pix_fmt_desc_next(c) {
		id := C.av_pix_fmt_desc_get_id(c)
		info := PixelFormatInfo{
			Name: C.GoString(c.name), ScalerReads: C.sws_isSupportedInput(id) != 0, ScalerWrites: C.sws_isSupportedOutput(id) != 0,
			Hardware: c.flags&C.AV_PIX_FMT_FLAG_HWACCEL != 0, Paletted: c.flags&C.AV_PIX_FMT_FLAG_PAL != 0,
			Bitstream: c.flags&C.AV_PIX_FMT_FLAG_BITSTREAM != 0, BitsPerPixel: int(C.av_get_bits_per_pixel(c)),
		}
		for _, component := range c.comp[:c.nb_components] {
			info.Depths = append(info.Depths, int(component.depth))
		}
		all = append(all, info)
	}
	return all
}

// SampleFormatInfo describes a format of audio samples.
type SampleFormatInfo struct {
	Name string
	Bits int
}

// ListSampleFormats returns all that libav has.
func ListSampleFormats() (all []SampleFormatInfo) {
	for format := int32(0); C.av_get_sample_fmt_name(format) != nil; format++ {
		all = append(all, SampleFormatInfo{C.GoString(C.av_get_sample_fmt_name(format)), 8 * int(C.av_get_bytes_per_sample(format))})
	}
	return all
}

// ChannelInfo describes the place of a loudspeaker.
type ChannelInfo struct{ Name, Summary string }

// maskBits is the number of channels that a layout's mask can have.
const maskBits = 64

func describeChannel(channel int32) ChannelInfo {
	var name, summary [128]C.char
	C.av_channel_name(&name[0], C.size_t(len(name)), channel)
	C.av_channel_description(&summary[0], C.size_t(len(summary)), channel)
	return ChannelInfo{C.GoString(&name[0]), C.GoString(&summary[0])}
}

// ListChannels returns the channels that have a name.
func ListChannels() (all []ChannelInfo) {
	for channel := range int32(maskBits) {
		if info := describeChannel(channel); !strings.HasPrefix(info.Name, "USR") {
			all = append(all, info)
		}
	}
	return all
}

// ChannelLayoutInfo describes a set of channels.
type ChannelLayoutInfo struct {
	Name     string
	Channels []string
}

// ListChannelLayouts returns the layouts that have a name.
func ListChannelLayouts() (all []ChannelLayoutInfo) {
	for _, c := range iterated(func(at *unsafe.Pointer) *C.AVChannelLayout { return C.av_channel_layout_standard(at) }) {
		info := ChannelLayoutInfo{Name: soundOf(0, 0, c).Channels}
		for i := range C.uint(c.nb_channels) {
			info.Channels = append(info.Channels, describeChannel(C.av_channel_layout_channel_from_index(c, i)).Name)
		}
		all = append(all, info)
	}
	return all
}
