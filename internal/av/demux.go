package av

// #include "media.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// InputFormat is a demuxer or a capture device. The zero InputFormat is whichever the contents show.
type InputFormat struct{ c *C.AVInputFormat }

// FindInputFormat returns the format of a name such as "rawvideo".
func FindInputFormat(name string) (format InputFormat, found bool) {
	registerDevices()
	cName, free := cString(name)
	defer free()
	format.c = C.av_find_input_format(cName)
	return format, format.c != nil
}

// Name returns the format's names, with commas between them.
func (f InputFormat) Name() string {
	if f.c == nil {
		return ""
	}
	return C.GoString(f.c.name)
}

// IsDevice reports whether the format opens its input itself, so that the name need not be a file's.
func (f InputFormat) IsDevice() bool { return f.c != nil && f.c.flags&C.AVFMT_NOFILE != 0 }

// CapturesVideo reports whether the format is a camera or a screen, which goes on whether or not it is read.
func (f InputFormat) CapturesVideo() bool {
	for device := C.av_input_video_device_next(nil); device != nil; device = C.av_input_video_device_next(device) {
		if device == f.c {
			return f.Name() != "lavfi"
		}
	}
	return false
}

// Captures reports whether the format is a device that gives pictures or sound as they happen.
func (f InputFormat) Captures() bool {
	for device := C.av_input_audio_device_next(nil); device != nil; device = C.av_input_audio_device_next(device) {
		if device == f.c {
			return f.Name() != "lavfi" && f.Name() != "libcdio"
		}
	}
	return f.CapturesVideo()
}

// MayJump reports whether timestamps may start again in mid-stream, as those of MPEG-TS do.
func (f InputFormat) MayJump() bool { return f.c != nil && f.c.flags&C.AVFMT_TS_DISCONT != 0 }

// HasNoIndex reports whether seeking finds a packet of the right time, but not a key frame.
func (f InputFormat) HasNoIndex() bool { return f.Name() == "mpegts" || f.Name() == "mpeg" }

// SeeksByPTS reports whether seeking goes by the time of showing, not of decoding.
func (f InputFormat) SeeksByPTS() bool { return f.c.flags&C.AVFMT_SEEK_TO_PTS != 0 }

// Chapter is a named span of a file, in microseconds.
type Chapter struct {
	Start, End int64
	Metadata   Options
}

// DemuxerConfig says what to read.
type DemuxerConfig struct {
	URL    string
	Format InputFormat
	// Pipe, if set, is read in place of URL. It must stay open for as long as the Demuxer.
	Pipe    *os.File
	Options Options
}

// Demuxer reads the packets of one input. Its fields never change; its methods are for one goroutine.
type Demuxer struct {
	Format   InputFormat
	Streams  []*Stream
	Metadata Options
	Chapters []Chapter
	// Start and Duration are in microseconds, and may be NoTimestamp.
	Start, Duration int64
	// Unused holds the options that neither the format nor the protocol took.
	Unused Options

	c         *C.AVFormatContext
	pipe      *C.AVIOContext
	interrupt cgo.Handle
}

// OpenDemuxer opens an input and reads enough to describe its streams, of which it keeps none until
// told to. When ctx ends, this and later reads fail with ErrExit.
func OpenDemuxer(ctx context.Context, config DemuxerConfig) (*Demuxer, error) {
	registerDevices()
	d := &Demuxer{c: C.avformat_alloc_context()}
	if d.c == nil {
		return nil, ErrNoMemory
	}
	d.c.interrupt_callback, d.interrupt = interrupt(ctx)
	if err := d.open(config); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// DescribeStream returns a Demuxer that cannot be read. It lets specifiers select one stream of
// frames that come from elsewhere, like which the model is.
func DescribeStream(model Stream) (*Demuxer, error) {
	d := &Demuxer{c: C.avformat_alloc_context()}
	if d.c == nil {
		return nil, ErrNoMemory
	}
	d.c.interrupt_callback, d.interrupt = interrupt(context.Background())
	d.c.start_time, d.c.duration = C.AV_NOPTS_VALUE, C.AV_NOPTS_VALUE
	err := error(ErrNoMemory)
	if c := C.avformat_new_stream(d.c, nil); c != nil {
		c.time_base, c.r_frame_rate = model.TimeBase.c(), model.FrameRate.c()
		c.codecpar.codec_type, c.codecpar.width, c.codecpar.height = int32(model.Kind), C.int(model.Width), C.int(model.Height)
		C.av_channel_layout_default(&c.codecpar.ch_layout, C.int(model.Channels))
		err = d.describe()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Demuxer) open(config DemuxerConfig) (err error) {
	if config.Pipe != nil {
		if d.pipe = C.gf_pipe_open(C.int(config.Pipe.Fd()), d.c.interrupt_callback); d.pipe == nil {
			return ErrNoMemory
		}
		d.c.pb = d.pipe
	}
	if config.Format.Captures() || strings.HasPrefix(config.URL, "/dev/video") {
		d.c.flags |= C.AVFMT_FLAG_NONBLOCK // a device that has stalled would never ask the interrupt
	}
	url, free := cString(config.URL)
	defer free()
	c := d.c
	d.Unused, err = config.Options.offer(func(options **C.AVDictionary) C.int {
		return C.avformat_open_input(&c, url, config.Format.c, options)
	})
	if d.c = c; err != nil {
		return err
	}
	// The decoder will meet again, and report, any damage that probing meets.
	Capture(func() { err = check(C.avformat_find_stream_info(c, nil)) })
	if err != nil && c.nb_streams == 0 {
		return err
	}
	return d.describe()
}

func (d *Demuxer) describe() error {
	d.Format, d.Metadata = InputFormat{d.c.iformat}, optionsOf(d.c.metadata)
	d.Start, d.Duration = int64(d.c.start_time), int64(d.c.duration)
	for _, chapter := range unsafe.Slice(d.c.chapters, d.c.nb_chapters) {
		timeBase := rationalOf(chapter.time_base)
		d.Chapters = append(d.Chapters, Chapter{
			Rescale(int64(chapter.start), timeBase, Microsecond), Rescale(int64(chapter.end), timeBase, Microsecond),
			optionsOf(chapter.metadata),
		})
	}
	for _, c := range streamsOf(d.c) {
		c.discard = C.AVDISCARD_ALL
		stream, err := describeStream(d.c, c)
		if d.Streams = append(d.Streams, stream); err != nil {
			return err
		}
	}
	return nil
}

// Match returns the streams that a specifier such as "a:0" selects.
func (d *Demuxer) Match(specifier string) ([]*Stream, error) {
	indices, err := matchStreams(d.c, specifier)
	var streams []*Stream
	for _, index := range indices {
		streams = append(streams, d.Streams[index])
	}
	return streams, err
}

// Keep makes Read return the stream's packets. It may return those of other streams as well.
func (d *Demuxer) Keep(stream *Stream) { streamsOf(d.c)[stream.Index].discard = C.AVDISCARD_DEFAULT }

// Read returns the next packet, which the caller frees, or ErrEOF. A device may return ErrAgain.
func (d *Demuxer) Read() (packet Packet, err error) {
	err = Explain(func() error {
		packet, err = fillPacket(func(c *C.AVPacket) C.int { return C.av_read_frame(d.c, c) })
		return err
	})
	return packet, err
}

// SeekBefore goes to the last key frame at or before a time in microseconds; see also HasNoIndex.
func (d *Demuxer) SeekBefore(time int64) error {
	if d.pipe != nil || d.Format.HasNoIndex() && !d.isSeekable() {
		return errors.New("a stream cannot seek")
	}
	err := Explain(func() error {
		return check(C.avformat_seek_file(d.c, -1, math.MinInt64, C.int64_t(time), C.int64_t(time), 0))
	})
	if err != nil {
		return fmt.Errorf("cannot seek: %w", err)
	}
	return nil
}

// Rewind goes to the beginning.
func (d *Demuxer) Rewind() error {
	var start int64
	if d.Start != NoTimestamp {
		start = d.Start
	}
	err := d.SeekBefore(start)
	// Without an index, a search for the first timestamp fails or lands after the first key frame.
	if (err != nil || d.Format.HasNoIndex()) && d.isSeekable() {
		return check(C.av_seek_frame(d.c, -1, 0, C.AVSEEK_FLAG_BYTE))
	}
	return err
}

func (d *Demuxer) isSeekable() bool { return d.c.pb != nil && d.c.pb.seekable != 0 }

// Close closes the input.
func (d *Demuxer) Close() {
	for _, stream := range d.Streams {
		stream.free()
	}
	c := d.c
	C.avformat_close_input(&c)
	C.gf_pipe_close(d.pipe)
	d.interrupt.Delete()
}
