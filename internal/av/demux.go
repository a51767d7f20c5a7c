package av

// #include "io.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/cgo"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// InputFormat is a demuxer or a capture device. The zero InputFormat is whichever the contents show.
type InputFormat struct{ c *C.AVInputFormat }

// FindInputFormat returns the format of a name such as "rawvideo".
func FindInputFormat(name string) (format InputFormat, found bool) {
	registerDevices()
	format.c = C.av_find_input_format(cString(name))
	return format, format.c != nil
}

// Name returns the format's names, with commas between them.
func (f InputFormat) Name() string {
	if f.c == nil {
		return ""
	}
	return C.GoString(f.c.name)
}

// Takes reports whether the format itself has an option of this name.
func (f InputFormat) Takes(option string) bool {
	return f.c != nil && hasOption(f.c.priv_class, option, 0, 0)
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
	Pipe *os.File
	// Reader, if set, is too, and seeks if it is an io.Seeker. It must return when the context ends, give
	// something or an error, and repeat its error.
	Reader  io.Reader
	Options Options
	// Timeout, if it is positive, ends a call in which nothing has arrived for so long, with
	// os.ErrDeadlineExceeded. If the input Listens, it counts once a peer has connected.
	Timeout time.Duration
	Listens bool
	// CheckSize, if set, may refuse the size that a stream declares, before any picture is read.
	// MaxPixels is as for a decoder, and applies to the pictures that describing the streams takes.
	CheckSize func(width, height int) error
	MaxPixels int
	// Video and Audio, unless they are NoCodec, say what a device is to give or what a bare file holds.
	Video, Audio CodecID
}

// Demuxer reads the packets of one input. Its fields never change; its methods are for one goroutine.
type Demuxer struct {
	Format   InputFormat
	Streams  []*Stream
	Metadata Options
	Chapters []Chapter
	// Programs has the tags of each.
	Programs []Options
	// Start and Duration are in microseconds, and may be NoTimestamp.
	Start, Duration int64
	// HasEnd says that the input declares its length, in time or in bytes, as a live stream cannot.
	HasEnd bool
	// Unused holds the options that neither the format nor the protocol took.
	Unused Options

	c *C.AVFormatContext
	// own reads the Pipe or the Reader.
	own       *C.AVIOContext
	reader    goReader
	handle    cgo.Handle
	interrupt interruptHandle
	cancelled func() error
	watchdog  watchdog
	transfers *transfers
	// cutOff is set once the input's own download has been seen to break off.
	cutOff error
	extent extent
	heap   heapKeeper
	damage int
}

// OpenDemuxer opens an input and reads enough to describe its streams, of which it keeps none until
// told to. When ctx ends, this and later reads fail with ErrExit.
func OpenDemuxer(ctx context.Context, config DemuxerConfig) (*Demuxer, error) {
	registerDevices()
	d := &Demuxer{c: C.avformat_alloc_context(), cancelled: ctx.Err, extent: extent{ends: map[int]int64{}}}
	if d.c == nil {
		return nil, ErrNoMemory
	}
	d.c.interrupt_callback, d.interrupt = interrupt(ctx)
	d.transfers = newTransfers(d.c)
	if err := d.explainByReader(d.open(config)); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Demuxer) open(config DemuxerConfig) (err error) {
	if err := d.openOwn(config); err != nil {
		return err
	}
	if config.Format.Captures() || strings.HasPrefix(config.URL, "/dev/video") {
		d.c.flags |= C.AVFMT_FLAG_NONBLOCK // a device that has stalled would never ask the interrupt
	}
	if d.watchdog, err = newWatchdog(d.c, config.Timeout, config.Listens); err != nil {
		return err
	}
	c := d.c
	c.video_codec_id, c.audio_codec_id = uint32(config.Video), uint32(config.Audio)
	var options *C.AVDictionary // libav leaves those that it does not know
	defer C.av_dict_free(&options)
	config.Options.store(&options)
	var messages []Message
	err = d.call(func() (err error) {
		messages = Capture(func() { err = check(C.avformat_open_input(&c, cString(config.URL), config.Format.c, &options)) })
		return explained(err, messages)
	})
	if d.c = c; err != nil {
		return d.explainByLoss(err)
	}
	d.Format, d.Unused = InputFormat{c.iformat}, optionsOf(options)
	if err := cmp.Or(d.checkList(), d.checkOrder()); err != nil {
		return err
	}
	for _, message := range messages {
		if message.log(); d.isComplaint(message) {
			d.damage = 1
		}
	}
	if err := d.probe(config); err != nil {
		return err
	}
	d.HasEnd = d.declaresEnd()
	if err := d.describe(); err != nil || !d.isSeekable() && !slices.ContainsFunc(d.Streams, (*Stream).isVague) {
		return err // what a stream has brought before it failed is still worth having
	}
	return d.reader.failure
}

// call runs a call of libav that may read.
func (d *Demuxer) call(call func() error) error {
	return d.transfers.follow(func() error { return d.watchdog.watch(call) })
}

func (d *Demuxer) describe() error {
	d.Metadata = optionsOf(d.c.metadata)
	d.Start, d.Duration = int64(d.c.start_time), int64(d.c.duration)
	for _, chapter := range unsafe.Slice(d.c.chapters, d.c.nb_chapters) {
		timeBase := rationalOf(chapter.time_base)
		d.Chapters = append(d.Chapters, Chapter{
			Rescale(int64(chapter.start), timeBase, Microsecond), Rescale(int64(chapter.end), timeBase, Microsecond),
			optionsOf(chapter.metadata),
		})
	}
	for _, program := range unsafe.Slice(d.c.programs, d.c.nb_programs) {
		d.Programs = append(d.Programs, optionsOf(program.metadata))
	}
	for _, c := range streamsOf(d.c) {
		c.discard = C.AVDISCARD_ALL
		stream, err := describeStream(d.c, c)
		if d.Streams = append(d.Streams, stream); err != nil {
			return err
		}
	}
	d.joinTiles()
	return nil
}

// Match returns the streams that a specifier such as "a:0" selects.
func (d *Demuxer) Match(specifier string) ([]*Stream, error) {
	indices, err := matchStreams(d.c, specifier)
	var streams []*Stream
	for _, index := range indices {
		if stream := d.Streams[index]; stream.whole == nil || stream.IsTiled() {
			streams = append(streams, stream)
		}
	}
	return streams, err
}

// Keep makes Read return the stream's packets. It may return those of other streams as well.
func (d *Demuxer) Keep(stream *Stream) {
	streamsOf(d.c)[stream.Index].discard = C.AVDISCARD_DEFAULT
	for _, t := range stream.tiles {
		streamsOf(d.c)[t.Index].discard = C.AVDISCARD_DEFAULT
	}
}

// SeekBefore goes to the last key frame at or before a time in microseconds; see also HasNoIndex.
func (d *Demuxer) SeekBefore(at int64) error {
	if (d.own != nil || d.Format.HasNoIndex()) && !d.isSeekable() {
		return errors.New("a stream cannot seek")
	}
	err := d.seek(func() C.int { return C.avformat_seek_file(d.c, -1, math.MinInt64, C.int64_t(at), C.int64_t(at), 0) })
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
		return d.seek(func() C.int { return C.av_seek_frame(d.c, -1, 0, C.AVSEEK_FLAG_BYTE) })
	}
	return err
}

func (d *Demuxer) seek(call func() C.int) error {
	d.transfers.segments.forget()
	return d.explainByReader(d.call(func() error { return Explain(func() error { return check(call()) }) }))
}

func (d *Demuxer) isSeekable() bool { return d.c.pb != nil && d.c.pb.seekable != 0 }

// Close closes the input.
func (d *Demuxer) Close() {
	for _, stream := range d.Streams {
		stream.free()
	}
	c := d.c
	C.avformat_close_input(&c)
	if C.gf_io_close(d.own); d.handle != 0 {
		d.handle.Delete()
	}
	d.watchdog.close()
	d.transfers.close()
	d.interrupt.Delete()
}
