package av

// #include "filter.h"
import "C"

import (
	"errors"
	"unsafe"
)

// FilterSource is the node through which frames enter a FilterGraph.
type FilterSource struct{ FilterNode }

// FilterSink is the node through which frames leave a FilterGraph.
type FilterSink struct{ FilterNode }

func endKind(name string, audio bool) FilterKind {
	if audio {
		name = "a" + name
	}
	kind, _ := FindFilter(name)
	return kind
}

// AddSource adds a source of frames that are as link describes.
func (g FilterGraph) AddSource(link FilterLink) (FilterSource, error) {
	source := FilterSource{g.allocate(endKind("buffer", link.Audio), "input")}
	c := C.av_buffersrc_parameters_alloc()
	if c == nil {
		return source, ErrNoMemory
	}
	defer C.av_free(unsafe.Pointer(c))
	c.time_base = link.TimeBase.c()
	if link.Audio {
		defer C.av_channel_layout_uninit(&c.ch_layout)
		if err := link.Sound.store(&c.sample_rate, &c.format, &c.ch_layout); err != nil {
			return source, err
		}
	} else {
		c.width, c.height, c.format = C.int(link.Width), C.int(link.Height), C.int(link.Pixel)
		c.sample_aspect_ratio, c.frame_rate = link.Aspect.c(), link.FrameRate.c()
		matrix, colorRange, _, _, _ := link.Color.c()
		C.gf_source_set_color(c, C.uint(matrix), C.uint(colorRange))
	}
	if err := check(C.av_buffersrc_parameters_set(source.c, c)); err != nil {
		return source, err
	}
	if link.VariableRate {
		C.gf_source_set_variable_rate(source.c)
	}
	return source, check(C.avfilter_init_str(source.c, nil))
}

// Send moves the contents of frame into the graph. With push, the graph works on it at once.
func (s FilterSource) Send(frame Frame, push bool) error { return s.send(frame, pushFlag(push)) }

// SendAnySize is Send for a graph that expects pictures to change size, and so is not to warn of that.
func (s FilterSource) SendAnySize(frame Frame, push bool) error {
	return s.send(frame, pushFlag(push)|C.AV_BUFFERSRC_FLAG_NO_CHECK_FORMAT)
}

func (s FilterSource) send(frame Frame, flags C.int) error {
	if !frame.isMasked() {
		if err := errors.Join(frame.GiveMargin(), frame.alignFor(s.c.graph)); err != nil {
			return err
		}
	}
	C.gf_frame_clear_alpha_mode(frame.c)
	return check(C.av_buffersrc_add_frame_flags(s.c, frame.c, flags))
}

// Close ends the source's stream at a time.
func (s FilterSource) Close(end int64, push bool) error {
	return check(C.av_buffersrc_close(s.c, C.int64_t(end), C.uint(pushFlag(push))))
}

func pushFlag(push bool) C.int {
	if push {
		return C.AV_BUFFERSRC_FLAG_PUSH
	}
	return 0
}

// WantsFrame reports whether the graph has asked for a frame since the last was sent.
func (s FilterSource) WantsFrame() bool { return C.av_buffersrc_get_nb_failed_requests(s.c) > 0 }

// AddSink adds a sink that takes any format.
func (g FilterGraph) AddSink(audio bool) (FilterSink, error) {
	options := ""
	if audio {
		options = C.GoString(C.gf_audio_sink_options())
	}
	node, err := g.Add(endKind("buffersink", audio), "output", options, Buffer{})
	return FilterSink{node}, err
}

// Stream describes what a configured sink receives.
func (s FilterSink) Stream() FilterLink {
	link := s.Input(0)
	if rate := C.av_buffersink_get_frame_rate(s.c); !link.Audio && rate.num > 0 {
		if link.VariableRate = rate.den == 0; rate.den > 0 {
			link.FrameRate = rationalOf(rate)
		}
	}
	return link
}

// Receive fills an empty frame, or returns ErrAgain or ErrEOF. Only with work does the graph run.
func (s FilterSink) Receive(frame Frame, work bool) error {
	flags := C.int(C.AV_BUFFERSINK_FLAG_NO_REQUEST)
	if work {
		flags = 0
	}
	return check(C.av_buffersink_get_frame_flags(s.c, frame.c, flags))
}

// CompareTimes returns -1, 0 or 1 as a is before, at or after b, exactly.
func CompareTimes(a int64, aBase Rational, b int64, bBase Rational) int {
	return int(C.av_compare_ts(C.int64_t(a), aBase.c(), C.int64_t(b), bBase.c()))
}

// FrameCounter counts frames inside a FilterGraph. Filters pass a frame's mark on to those that they
// make from it.
type FrameCounter struct{ c *C.AVBufferRef }

// NewFrameCounter returns a counter, which the caller frees.
func NewFrameCounter() FrameCounter {
	c := C.av_buffer_alloc(plainMark)
	if c == nil {
		panic(ErrNoMemory)
	}
	return FrameCounter{c}
}

// Mark makes a frame count.
func (counter FrameCounter) Mark(frame Frame) {
	frame.unmark()
	frame.c.opaque_ref = C.av_buffer_ref(counter.c)
}

// Marks reports whether a frame counts.
func (counter FrameCounter) Marks(frame Frame) bool {
	return frame.c.opaque_ref != nil && frame.c.opaque_ref.data == counter.c.data
}

func (f Frame) unmark() { C.av_buffer_unref(&f.c.opaque_ref) }

// Nothing reads a mark's bytes, so its size is free to tell the true format of a masked picture.
const (
	plainMark  = 1
	maskedMark = 2 // plus the format
)

// MaskFormat gives a marked picture the format that a graph expects, until UnmaskFormat. No filter may read it.
func (f Frame) MaskFormat(format PixelFormat) {
	f.c.opaque_ref.size, f.c.format = maskedMark+C.size_t(f.c.format), C.int(format)
}

// MaskSize changes the size that a masked picture tells, and none of its planes.
func (f Frame) MaskSize(width, height int) { f.c.width, f.c.height = C.int(width), C.int(height) }

func (f Frame) isMasked() bool {
	return f.c.opaque_ref != nil && f.c.opaque_ref.size >= maskedMark
}

// UnmaskFormat undoes MaskFormat, also on a filter's clone of the frame, and stops the frame from counting.
func (f Frame) UnmaskFormat() {
	if f.isMasked() {
		f.c.format = C.int(f.c.opaque_ref.size - maskedMark)
	}
	f.unmark()
}

// Count returns the number of marked frames that exist.
func (counter FrameCounter) Count() int { return int(C.av_buffer_get_ref_count(counter.c)) - 1 }

// Free releases the counter.
func (counter FrameCounter) Free() { C.av_buffer_unref(&counter.c) }
