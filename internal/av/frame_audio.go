package av

// #include "av.h"
import "C"

import "unsafe"

// Sound describes audio samples by libav's names: "fltp" and "stereo", for example.
type Sound struct {
	SampleRate   int
	SampleFormat string
	Channels     string
}

func soundOf(sampleRate, sampleFormat C.int, layout *C.AVChannelLayout) Sound {
	var channels [512]C.char
	C.av_channel_layout_describe(layout, &channels[0], C.size_t(len(channels)))
	return Sound{int(sampleRate), C.GoString(C.av_get_sample_fmt_name(int32(sampleFormat))), C.GoString(&channels[0])}
}

// store writes the description into the fields of a frame or a codec.
func (s Sound) store(sampleRate, sampleFormat *C.int, layout *C.AVChannelLayout) error {
	*sampleRate, *sampleFormat = C.int(s.SampleRate), C.int(C.av_get_sample_fmt(cString(s.SampleFormat)))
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
