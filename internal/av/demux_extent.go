package av

// #include "demux_transfer.h"
import "C"

import (
	"io"
	"slices"
	"time"
	"unsafe"

	"github.com/gofilter/gofilter/internal/av/framing"
)

// extent is how far the packets of an input have reached.
type extent struct {
	// ends has the time that each stream of pictures or sound has reached, and longest the duration of a
	// packet. They are in microseconds.
	ends    map[int]int64
	longest int64
	// bytes is where the last packet ended.
	bytes int64
	// rewound says that the times have started again, as they may in a playlist.
	rewound bool
	// checked says that the end has been compared with what the input declares.
	checked bool
}

// roundedOff is the most by which a whole input falls short of the duration that it declares.
const roundedOff = int64(100 * time.Millisecond / time.Microsecond)

func (d *Demuxer) noteExtent(packet Packet) {
	e, times := &d.extent, packet.Times()
	e.bytes = int64(packet.c.pos) + int64(packet.Size())
	if packet.Stream() >= len(d.Streams) || times.PTS == NoTimestamp {
		return
	}
	stream := d.Streams[packet.Stream()]
	isKept := streamsOf(d.c)[stream.Index].discard != C.AVDISCARD_ALL
	if isKept && (stream.Kind == AudioStream || stream.Kind == VideoStream && !stream.Cover) {
		times = times.Rescale(stream.TimeBase, Microsecond)
		e.rewound = e.rewound || times.PTS+time.Second.Microseconds() < e.ends[stream.Index]
		e.ends[stream.Index] = max(e.ends[stream.Index], times.PTS+times.Duration)
		e.longest = max(e.longest, times.Duration)
	}
}

// noteEnd looks for the losses and the cuts that the format has taken for its end.
func (d *Demuxer) noteEnd() {
	d.transfers.segments.end(d.extent.countShortOf(max(d.Start, 0)+d.Duration) > 0)
	if !d.extent.checked && d.damage == 0 && d.transfers.loss == nil && d.isTruncated() {
		d.damage++
	}
	// Only its contents can show that a download with no length was cut.
	if d.damage > 0 && d.HasEnd && d.transfers.hasBody(d.transfers.open[d.c.pb], unbounded) {
		d.transfers.lose(&brokenError{what: "the download", cause: io.ErrUnexpectedEOF})
	}
	d.extent.checked = true
}

// countShortOf returns the number of streams that have not reached a time.
func (e *extent) countShortOf(time int64) (count int) {
	for _, end := range e.ends {
		if end+e.longest+roundedOff < time {
			count++
		}
	}
	return count
}

func (d *Demuxer) isTruncated() bool {
	switch name := d.Format.Name(); {
	case name == "dash": // libav leaves out segments of some lists without a word
		short := d.extent.countShortOf(max(d.Start, 0) + d.Duration)
		return d.HasEnd && short > 0 && short == len(d.extent.ends)
	case name == "hls": // the lengths in a playlist may have been rounded up
		short := d.extent.countShortOf(max(d.Start, 0) + d.Duration - d.Duration/20 - time.Second.Microseconds())
		return d.HasEnd && !d.extent.rewound && short > 0 && short == len(d.extent.ends)
	case d.c.pb == nil, d.Format.describesOthers():
		return false
	case name == "yuv4mpegpipe": // it has nothing after its last frame
		return d.extent.bytes > 0 && int64(d.c.pb.pos) > d.extent.bytes
	case framing.Knows(name):
		return d.isSeekable() && d.framingIsCut()
	}
	// The header of bare sound counts its samples. With pictures, whose last may be held, a duration proves nothing.
	isDeclared := d.c.duration_estimation_method == C.AVFMT_DURATION_FROM_STREAM
	return d.isBareSound() && isDeclared && d.extent.longest > 0 && d.extent.countShortOf(d.Duration) > 0
}

func (d *Demuxer) isBareSound() bool {
	others := slices.DeleteFunc(slices.Clone(d.Streams), func(s *Stream) bool { return s.Cover })
	return len(others) == 1 && others[0].Kind == AudioStream
}

func (d *Demuxer) framingIsCut() (isCut bool) {
	pb := d.c.pb
	_ = d.call(func() error {
		Capture(func() { // a failure here takes nothing from what has been read
			defer C.avio_seek(pb, C.avio_seek(pb, 0, C.SEEK_CUR), C.SEEK_SET)
			size := int64(C.gf_transfer_size(pb))
			isCut = size > 0 && framing.IsCut(d.Format.Name(), inputBytes{pb}, size)
		})
		return nil
	})
	return isCut
}

// inputBytes reads an input that can seek, and moves its position.
type inputBytes struct{ pb *C.AVIOContext }

func (b inputBytes) ReadAt(data []byte, at int64) (int, error) {
	if result := C.avio_seek(b.pb, C.int64_t(at), C.SEEK_SET); result < 0 {
		return 0, Error(result)
	}
	count := C.avio_read(b.pb, (*C.uchar)(unsafe.SliceData(data)), C.int(len(data)))
	if int(count) < len(data) {
		return max(int(count), 0), io.ErrUnexpectedEOF
	}
	return len(data), nil
}
