package av

/*
#include "av.h"

static const AVChannelLayout *next_layout(uintptr_t *position) {
    void *opaque = (void *)*position;
    const AVChannelLayout *layout = av_channel_layout_standard(&opaque);
    *position = (uintptr_t)opaque;
    return layout;
}
*/
import "C"

import (
	"sync"
	"unsafe"
)

// Sound describes audio samples by libav's names: "fltp" and "stereo", for example.
type Sound struct {
	SampleRate   int
	SampleFormat string
	Channels     string
}

func soundOf(sampleRate, sampleFormat C.int, layout *C.AVChannelLayout) Sound {
	return Sound{int(sampleRate), sampleFormats()[sampleFormat].name, channelsOf(layout)}
}

type sampleFormat struct {
	name  string
	bytes int
}

var sampleFormats = sync.OnceValue(func() map[C.int]sampleFormat {
	formats := map[C.int]sampleFormat{}
	for format := int32(0); C.av_get_sample_fmt_name(format) != nil; format++ {
		formats[C.int(format)] = sampleFormat{C.GoString(C.av_get_sample_fmt_name(format)), int(C.av_get_bytes_per_sample(format))}
	}
	return formats
})

// usualLayouts names libav's standard layouts by their masks, since it is slow to describe one for each frame.
var usualLayouts = sync.OnceValues(func() (names map[uint64]string, byName map[string]*C.AVChannelLayout) {
	names, byName = map[uint64]string{}, map[string]*C.AVChannelLayout{}
	var position C.uintptr_t // libav keeps a number in a pointer, which Go must not see as one
	for layout := C.next_layout(&position); layout != nil; layout = C.next_layout(&position) {
		name := describeChannels(layout)
		names[maskOf(layout)], byName[name] = name, layout
	}
	return names, byName
})

func maskOf(layout *C.AVChannelLayout) uint64 { return *(*uint64)(unsafe.Pointer(&layout.u)) }

func channelsOf(layout *C.AVChannelLayout) string {
	names, _ := usualLayouts()
	if name, found := names[maskOf(layout)]; found && layout.order == C.AV_CHANNEL_ORDER_NATIVE {
		return name
	}
	return describeChannels(layout)
}

func describeChannels(layout *C.AVChannelLayout) string {
	var channels [512]C.char
	C.av_channel_layout_describe(layout, &channels[0], C.size_t(len(channels)))
	return C.GoString(&channels[0])
}

// store writes the description into the fields of a frame or a codec.
func (s Sound) store(sampleRate, sampleFormat *C.int, layout *C.AVChannelLayout) error {
	*sampleRate, *sampleFormat = C.int(s.SampleRate), C.int(C.av_get_sample_fmt(cString(s.SampleFormat)))
	if _, byName := usualLayouts(); byName[s.Channels] != nil {
		return check(C.av_channel_layout_copy(layout, byName[s.Channels]))
	}
	C.av_channel_layout_uninit(layout)
	return check(C.av_channel_layout_from_string(layout, cString(s.Channels)))
}

// Samples returns the number of samples in each channel, which is 0 for a picture.
func (f Frame) Samples() int { return int(f.c.nb_samples) }

// Sound describes the samples of an audio frame.
func (f Frame) Sound() Sound { return soundOf(f.c.sample_rate, f.c.format, &f.c.ch_layout) }

// AllocateSound gives an empty frame silent samples.
func (f Frame) AllocateSound(sound Sound, samples int) error {
	if err := sound.store(&f.c.sample_rate, &f.c.format, &f.c.ch_layout); err != nil {
		return err
	}
	f.c.nb_samples = C.int(samples)
	if err := check(C.av_frame_get_buffer(f.c, 0)); err != nil {
		return err
	}
	return check(C.av_samples_set_silence(
		f.c.extended_data, 0, f.c.nb_samples, f.c.ch_layout.nb_channels, int32(f.c.format)))
}

// SoundBytes returns the size of the samples of all channels.
func (f Frame) SoundBytes() int {
	return f.Samples() * int(f.c.ch_layout.nb_channels) * sampleFormats()[f.c.format].bytes
}

// SoundPlanes returns the samples: a slice for each channel if the format is planar, else one for all.
func (f Frame) SoundPlanes() [][]byte {
	count, size := int(f.c.ch_layout.nb_channels), f.Samples()*int(C.av_get_bytes_per_sample(int32(f.c.format)))
	if C.av_sample_fmt_is_planar(int32(f.c.format)) == 0 {
		count, size = 1, size*count
	}
	planes := make([][]byte, count)
	for i, data := range unsafe.Slice(f.c.extended_data, count) {
		planes[i] = unsafe.Slice((*byte)(data), size)
	}
	return planes
}
