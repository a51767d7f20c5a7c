package av

// #include "media.h"
import "C"

import "unsafe"

// SampleQueue regroups audio of one format into frames of another length. It is for one goroutine.
type SampleQueue struct{ c *C.AVAudioFifo }

// NewSampleQueue returns an empty queue for frames like the example.
func NewSampleQueue(example Frame) (*SampleQueue, error) {
	c := C.av_audio_fifo_alloc(int32(example.c.format), example.c.ch_layout.nb_channels, 1)
	if c == nil {
		return nil, ErrNoMemory
	}
	return &SampleQueue{c}, nil
}

// Len returns the number of samples in each channel of the queue.
func (q *SampleQueue) Len() int { return int(C.av_audio_fifo_size(q.c)) }

// Write adds the samples of a frame.
func (q *SampleQueue) Write(f Frame) error {
	return check(C.av_audio_fifo_write(q.c, planesOf(f), f.c.nb_samples))
}

// Read fills a frame with the oldest samples.
func (q *SampleQueue) Read(f Frame) error {
	return check(C.av_audio_fifo_read(q.c, planesOf(f), f.c.nb_samples))
}

// Close frees the queue.
func (q *SampleQueue) Close() { C.av_audio_fifo_free(q.c) }

func planesOf(f Frame) *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(f.c.extended_data)) }

// CopySamples fills the frame from source, starting at one of its samples.
func (f Frame) CopySamples(source Frame, first int) error {
	return check(C.av_samples_copy(f.c.extended_data, source.c.extended_data, 0, C.int(first), f.c.nb_samples,
		f.c.ch_layout.nb_channels, int32(f.c.format)))
}

// DropPadding shortens audio to the duration that its container gave it. Old versions of libav
// leave in the silence with which an encoder filled its last frame.
func (f Frame) DropPadding(timeBase Rational) {
	if f.Samples() == 0 || f.Duration() <= 0 {
		return
	}
	sample := Rational{1, int(f.c.sample_rate)}
	const rounding = 2 // ticks
	if Rescale(f.Duration()+rounding, timeBase, sample) < int64(f.Samples()) {
		f.c.nb_samples = C.int(max(Rescale(f.Duration(), timeBase, sample), 1))
	}
}
