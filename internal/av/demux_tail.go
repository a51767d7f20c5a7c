package av

// #include "media.h"
import "C"

import (
	"math"
	"strings"
)

// Tail is what a file says of the end of its video, in the stream's time base.
type Tail struct {
	// The picture that is shown last is decoded between From and To, and shown until End.
	From, To, End int64
}

// IsListed reports whether the file says which packets are the last. If not, any may be.
func (t Tail) IsListed() bool { return t.To != math.MaxInt64 }

// TailOf returns it for a stream whose packets do not say how long they are shown.
func (d *Demuxer) TailOf(stream *Stream) (tail Tail, found bool) {
	if strings.HasPrefix(d.Format.Name(), "matroska") {
		return d.taggedTail(stream)
	}
	const mostReordered = 17
	if stream.Delay == 0 || stream.Start == NoTimestamp || !strings.HasPrefix(d.Format.Name(), "mov") || stream.Index >= len(streamsOf(d.c)) {
		return tail, false
	}
	c := streamsOf(d.c)[stream.Index]
	count := C.avformat_index_get_entries_count(c)
	if count == 0 || c.duration <= 0 {
		return tail, false
	}
	decodedAt := func(i C.int) int64 { return int64(C.avformat_index_get_entry(c, i).timestamp) }
	return Tail{From: decodedAt(max(count-mostReordered, 0)), To: decodedAt(count - 1), End: stream.Start + int64(c.duration)}, true
}

// taggedTail reads Matroska's tag, unless it outlasts the file and so is left over from another.
func (d *Demuxer) taggedTail(stream *Stream) (tail Tail, found bool) {
	const rounding = 1000
	end, found := ParseDuration(stream.Metadata["DURATION"])
	if !found || stream.Kind != VideoStream || stream.Cover || d.Duration <= 0 || end.Microseconds() > d.Duration+rounding {
		return tail, false
	}
	return Tail{From: math.MinInt64, To: math.MaxInt64, End: Rescale(end.Microseconds(), Microsecond, stream.TimeBase)}, true
}
