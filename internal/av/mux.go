package av

// #include "media.h"
import "C"

import (
	"context"
	"slices"
	"unsafe"
)

// Muxer writes the packets of one output. It is for one goroutine at a time.
type Muxer struct {
	c         *C.AVFormatContext
	interrupt interruptHandle
	// custom is set if the bytes go to a writer of ours.
	custom  *customOutput
	answers *answers
	// unfinished is set between the header and the trailer.
	unfinished bool
	// size is the furthest that the file has been seen to reach.
	size int64
	// uploads is set by WatchUploads.
	uploads *uploads
}

// NewMuxer returns a muxer with no streams. Nothing is opened until Open. When ctx ends, calls
// that block fail with ErrExit.
func NewMuxer(ctx context.Context, format OutputFormat, options Options) (*Muxer, error) {
	var c *C.AVFormatContext
	if err := check(C.avformat_alloc_output_context2(&c, format.c, nil, nil)); err != nil {
		return nil, err
	}
	m := &Muxer{c: c, answers: &answers{Context: ctx}}
	c.interrupt_callback, m.interrupt = interrupt(m.answers)
	const ffmpegMuxDelay = 700_000 // microseconds; with libav's default of none, MPEG-TS underflows
	c.max_delay = ffmpegMuxDelay
	if err := options.set(unsafe.Pointer(c)); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// MuxStream is one stream of a Muxer. Its setters are for use before WriteHeader.
type MuxStream struct{ c *C.AVStream }

// AddStream adds a stream, which Encoded or Copied must then describe.
func (m *Muxer) AddStream(kind StreamKind) (MuxStream, error) {
	c := C.avformat_new_stream(m.c, nil)
	if c == nil {
		return MuxStream{}, ErrNoMemory
	}
	c.codecpar.codec_type = int32(kind)
	return MuxStream{c}, nil
}

// Encoded describes the stream as an encoder's, with packets that count in timeBase.
func (s MuxStream) Encoded(encoder *Encoder, timeBase Rational) error {
	s.c.time_base = timeBase.c()
	s.c.avg_frame_rate, s.c.sample_aspect_ratio = encoder.c.framerate, encoder.c.sample_aspect_ratio
	inherited := sideDataOf(s.c) // newer versions keep it among the parameters
	if err := check(C.avcodec_parameters_from_context(s.c.codecpar, encoder.c)); err != nil {
		return err
	}
	if encoder.c.hw_frames_ctx != nil {
		s.c.codecpar.format = C.int(encoder.c.sw_pix_fmt)
	}
	return s.addSideData(inherited, func(C.int) bool { return true })
}

// Copied describes the stream of a muxer in the given format as a copy of source.
func (s MuxStream) Copied(source *Stream, format OutputFormat, timeBase Rational) error {
	if err := check(C.avcodec_parameters_copy(s.c.codecpar, source.parameters)); err != nil {
		return err
	}
	codec := s.c.codecpar
	if format.c.codec_tag != nil && C.av_codec_get_id(format.c.codec_tag, codec.codec_tag) != codec.codec_id {
		codec.codec_tag = 0 // the muxer then chooses its own
	}
	if codec.codec_id == C.AV_CODEC_ID_MP3 || codec.codec_id == C.AV_CODEC_ID_AC3 {
		codec.block_align = 0 // AVI would take it for the size of a sample, and count those
	}
	s.c.time_base, s.c.avg_frame_rate = timeBase.c(), source.averageRate.c()
	if source.Aspect.Num != 0 {
		codec.sample_aspect_ratio = source.Aspect.c()
	}
	s.c.sample_aspect_ratio = codec.sample_aspect_ratio
	return s.addSideData(source.sideData, func(C.int) bool { return true })
}

// Inherit takes what stays true of source after encoding: its role, its 3D and 360-degree
// descriptions and, unless the pictures were turned upright, its display matrix.
func (s MuxStream) Inherit(source *Stream, upright bool) error {
	s.c.disposition = source.disposition
	lasting := []C.int{C.AV_PKT_DATA_SPHERICAL, C.AV_PKT_DATA_STEREO3D}
	if !upright {
		lasting = append(lasting, C.AV_PKT_DATA_DISPLAYMATRIX)
	}
	return s.addSideData(source.sideData, func(kind C.int) bool { return slices.Contains(lasting, kind) })
}

// Mirror describes the stream as that of another muxer is described now.
func (s MuxStream) Mirror(from *Muxer, model MuxStream, format OutputFormat) error {
	source, err := describeStream(from.c, model.c)
	defer source.free()
	if err != nil {
		return err
	}
	s.c.disposition, s.c.id = source.disposition, model.c.id
	s.SetMetadata(source.Metadata)
	return s.Copied(source, format, source.TimeBase)
}

func (s MuxStream) addSideData(sideData map[C.int][]byte, wanted func(kind C.int) bool) error {
	for kind, data := range sideData {
		if !wanted(kind) {
			continue
		}
		if err := s.setSideData(kind, data); err != nil {
			return err
		}
	}
	return nil
}

// SetFieldOrder records how the stream's pictures are interlaced.
func (s MuxStream) SetFieldOrder(order FieldOrder) { s.c.codecpar.field_order = uint32(order) }

// SetMetadata adds to the stream's metadata. An empty value removes an entry.
func (s MuxStream) SetMetadata(metadata Options) { metadata.store(&s.c.metadata) }

// Index returns the place of the stream in its file.
func (s MuxStream) Index() int { return int(s.c.index) }

// Codec returns what the stream has been described as.
func (s MuxStream) Codec() CodecID { return CodecID(s.c.codecpar.codec_id) }

// TimeBase returns the time base of the stream's packets, which WriteHeader may change.
func (s MuxStream) TimeBase() Rational { return rationalOf(s.c.time_base) }

// Match returns the indices of the streams that a specifier such as "a:0" selects.
func (m *Muxer) Match(specifier string) ([]int, error) { return matchStreams(m.c, specifier) }

// SetMetadata adds to the file's metadata. An empty value removes an entry.
func (m *Muxer) SetMetadata(metadata Options) { metadata.store(&m.c.metadata) }

// SetChapters gives the file its chapters. It may be called once.
func (m *Muxer) SetChapters(chapters []Chapter) error {
	m.c.chapters = (**C.AVChapter)(C.av_calloc(C.size_t(len(chapters)), C.size_t(unsafe.Sizeof(m.c.chapters))))
	for i, chapter := range chapters {
		c := (*C.AVChapter)(C.av_mallocz(C.sizeof_AVChapter))
		if c == nil || m.c.chapters == nil {
			C.av_free(unsafe.Pointer(c))
			return ErrNoMemory
		}
		c.id, c.time_base = C.int64_t(i+1), Microsecond.c()
		c.start, c.end = C.int64_t(chapter.Start), C.int64_t(chapter.End)
		chapter.Metadata.store(&c.metadata)
		m.c.nb_chapters++
		unsafe.Slice(m.c.chapters, m.c.nb_chapters)[i] = c
	}
	return nil
}
