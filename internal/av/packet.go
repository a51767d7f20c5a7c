package av

/*
#include "media.h"

static void free_packet(AVPacket *packet) { av_packet_free(&packet); }
*/
import "C"

import "unsafe"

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

// NewPacket returns a packet with a copy of data, which the caller frees.
func NewPacket(data []byte, key bool, side SideData) (Packet, error) {
	return fillPacket(func(c *C.AVPacket) C.int {
		if result := C.av_new_packet(c, C.int(len(data))); result < 0 {
			return result
		}
		copy(Packet{c}.Data(), data)
		if key {
			c.flags |= C.AV_PKT_FLAG_KEY
		}
		for kind, value := range side {
			added := C.av_packet_new_side_data(c, kind, C.size_t(len(value)))
			if added == nil {
				return C.int(ErrNoMemory)
			}
			copy(unsafe.Slice((*byte)(added), len(value)), value)
		}
		return 0
	})
}

// Data returns the packet's bytes, which are borrowed until it is freed.
func (p Packet) Data() []byte { return unsafe.Slice((*byte)(p.c.data), p.c.size) }

// SideData is what a packet carries for a muxer besides its bytes, such as the alpha of VP9.
type SideData map[uint32][]byte

// SideData returns a copy, or nil if there is none.
func (p Packet) SideData() SideData {
	var side SideData
	for _, item := range unsafe.Slice(p.c.side_data, p.c.side_data_elems) {
		if item._type == C.AV_PKT_DATA_QUALITY_STATS {
			continue
		}
		if side == nil {
			side = SideData{}
		}
		side[item._type] = C.GoBytes(unsafe.Pointer(item.data), C.int(item.size))
	}
	return side
}

// InheritHeader copies the change of the stream's header that an earlier packet announced, unless p has its own.
func (p Packet) InheritHeader(earlier Packet) {
	var size C.size_t
	header := C.av_packet_get_side_data(earlier.c, C.AV_PKT_DATA_NEW_EXTRADATA, &size)
	if header == nil || C.av_packet_get_side_data(p.c, C.AV_PKT_DATA_NEW_EXTRADATA, nil) != nil {
		return
	}
	added := C.av_packet_new_side_data(p.c, C.AV_PKT_DATA_NEW_EXTRADATA, size)
	if added == nil {
		panic(ErrNoMemory) // as Go's own small allocations do
	}
	copy(unsafe.Slice(added, size), unsafe.Slice(header, size))
}

// WithData returns a packet like p with other bytes, which the caller frees. It announces no new header.
func (p Packet) WithData(data []byte) (Packet, error) {
	side := p.SideData()
	delete(side, C.AV_PKT_DATA_NEW_EXTRADATA)
	other, err := NewPacket(data, false, side)
	if err == nil {
		other.c.flags = p.c.flags
		other.SetTimes(p.Times())
	}
	return other, err
}

// Clone returns another reference to the same data.
func (p Packet) Clone() Packet { return countPacket(C.av_packet_clone(p.c)) }

// Free releases the packet. It does nothing to the zero Packet.
func (p Packet) Free() {
	if p.c != nil {
		C.free_packet(p.c)
		liveFrames.Add(-1)
	}
}

// Stream returns the index of the packet's stream.
func (p Packet) Stream() int { return int(p.c.stream_index) }

// SetStream gives the packet to the stream of that index.
func (p Packet) SetStream(index int) { p.c.stream_index = C.int(index) }

// Size returns the number of bytes in the packet.
func (p Packet) Size() int { return int(p.c.size) }

// IsKey reports whether decoding can start at the packet.
func (p Packet) IsKey() bool { return p.c.flags&C.AV_PKT_FLAG_KEY != 0 }

// IsHidden reports whether the packet is decoded only for the sake of others, as those before an edit list's start are.
func (p Packet) IsHidden() bool { return p.c.flags&C.AV_PKT_FLAG_DISCARD != 0 }

// SetKey says that it can.
func (p Packet) SetKey() { p.c.flags |= C.AV_PKT_FLAG_KEY }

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
