package av

// #include "media.h"
import "C"

// Packet is a handle to an AVPacket, a piece of one compressed stream. The zero Packet is the end of a stream.
type Packet struct{ c *C.AVPacket }

// Packets count as frames, so that the same tests find their leaks.
func countPacket(c *C.AVPacket) Packet {
	if c == nil {
		panic(ErrNoMemory) // as Go's own small allocations do
	}
	liveFrames.Add(1)
	return Packet{c}
}

// fillPacket returns a new packet that fill has filled.
func fillPacket(fill func(*C.AVPacket) C.int) (Packet, error) {
	packet := countPacket(C.av_packet_alloc())
	if err := check(fill(packet.c)); err != nil {
		packet.Free()
		return Packet{}, err
	}
	return packet, nil
}

// Clone returns another reference to the same data.
func (p Packet) Clone() Packet { return countPacket(C.av_packet_clone(p.c)) }

// Free releases the packet. It does nothing to the zero Packet.
func (p Packet) Free() {
	if p.c != nil {
		C.av_packet_free(&p.c)
		liveFrames.Add(-1)
	}
}

// Stream returns the index of the packet's stream.
func (p Packet) Stream() int { return int(p.c.stream_index) }

// Size returns the number of bytes in the packet.
func (p Packet) Size() int { return int(p.c.size) }

// IsKey reports whether decoding can start at the packet.
func (p Packet) IsKey() bool { return p.c.flags&C.AV_PKT_FLAG_KEY != 0 }

// Times are when a packet is shown and decoded, either of which may be NoTimestamp, and for how long.
type Times struct{ PTS, DTS, Duration int64 }

// Times returns the packet's times.
func (p Packet) Times() Times { return Times{int64(p.c.pts), int64(p.c.dts), int64(p.c.duration)} }

// SetTimes replaces the packet's times.
func (p Packet) SetTimes(t Times) {
	p.c.pts, p.c.dts, p.c.duration = C.int64_t(t.PTS), C.int64_t(t.DTS), C.int64_t(t.Duration)
}

// Shift returns the times with an offset added to those that are known.
func (t Times) Shift(offset int64) Times {
	if t.PTS != NoTimestamp {
		t.PTS += offset
	}
	if t.DTS != NoTimestamp {
		t.DTS += offset
	}
	return t
}

// Rescale returns the times in another time base.
func (t Times) Rescale(from, to Rational) Times {
	return Times{Rescale(t.PTS, from, to), Rescale(t.DTS, from, to), Rescale(t.Duration, from, to)}
}
