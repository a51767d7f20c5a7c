package av

/*
#include "av.h"
#include <libswresample/swresample.h>

static int resample(SwrContext *context, float *out, int room, const AVFrame *in) {
    uint8_t *planes[] = {(uint8_t *)out};
    return swr_convert(context, planes, room, (const uint8_t **)in->extended_data, in->nb_samples);
}
*/
import "C"

import (
	"slices"
	"unsafe"
)

// Resampler turns sound of one format into interleaved floats, at a speed that can be adjusted. It is for one goroutine.
type Resampler struct {
	c              *C.SwrContext
	rate, channels int
}

// NewResampler returns one for frames like the example, which the caller closes.
func NewResampler(example Frame, sampleRate int, channels string) (*Resampler, error) {
	var layout C.AVChannelLayout
	defer C.av_channel_layout_uninit(&layout)
	if err := check(C.av_channel_layout_from_string(&layout, cString(channels))); err != nil {
		return nil, err
	}
	var c *C.SwrContext
	err := Explain(func() error {
		in := example.c
		if err := check(C.swr_alloc_set_opts2(&c, &layout, C.AV_SAMPLE_FMT_FLT, C.int(sampleRate),
			&in.ch_layout, int32(in.format), in.sample_rate, 0, nil)); err != nil {
			return err
		}
		// It filters from the start, since to begin with the first Stretch would click.
		options := Options{"flags": "res", "rematrix_maxval": "1"}
		if int(in.sample_rate) == sampleRate {
			options["cutoff"] = "1"
		}
		if err := options.set(unsafe.Pointer(c)); err != nil {
			return err
		}
		if in.ch_layout.nb_channels == 1 && layout.nb_channels == 2 { // which libav would make 3 dB quieter
			both := [...]C.double{1, 1}
			if err := check(C.swr_set_matrix(c, &both[0], 1)); err != nil {
				return err
			}
		}
		return check(C.swr_init(c))
	})
	if err != nil {
		C.swr_free(&c)
		return nil, err
	}
	return &Resampler{c: c, rate: sampleRate, channels: int(layout.nb_channels)}, nil
}

// Stretch makes the sound from now on longer by a share, or with a negative one shorter.
func (r *Resampler) Stretch(share float64) error {
	const distance = 1 << 24 // samples, so that the share is fine and outlasts any frame
	if share == 0 {          // with a distance, libav would build a thousand filters that are not needed
		return check(C.swr_set_compensation(r.c, 0, 0))
	}
	return check(C.swr_set_compensation(r.c, C.int(share*distance), distance))
}

// Delay returns how many samples of each channel it still owes.
func (r *Resampler) Delay() int { return int(C.swr_get_delay(r.c, C.int64_t(r.rate))) }

// Append adds what it makes of a frame.
func (r *Resampler) Append(samples []float32, f Frame) ([]float32, error) {
	room := int(C.swr_get_out_samples(r.c, f.c.nb_samples)) + 1
	samples = slices.Grow(samples, max(room, 1)*r.channels)
	made := C.resample(r.c, (*C.float)(&samples[:len(samples)+1][len(samples)]), C.int(room), f.c)
	return samples[:len(samples)+max(int(made), 0)*r.channels], check(made)
}

// Close frees it. It does nothing to nil.
func (r *Resampler) Close() {
	if r != nil {
		c := r.c
		C.swr_free(&c)
	}
}
