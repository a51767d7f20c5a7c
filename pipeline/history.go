package pipeline

import (
	"slices"

	"github.com/gofilter/gofilter/internal/av"
)

// history keeps the packets since the last keyframe that was shown, so that another decoder can take over
// with no frame lost or repeated. Packets are numbered from the start of the stream.
type history struct {
	packets []av.Packet
	first   int64
	bytes   int
	// sent counts the packets that the present decoder has had.
	sent int
	// broken says that the packets start nowhere that a decoder could.
	broken bool
	// cut says that they start at a keyframe, and not at the start. given counts the frames from that one on,
	// and is 0 while it is pending.
	cut, pending bool
	given        int

	// After a rewind, all frames before the keyframe are old, and then so many more.
	awaitsKey bool
	old       int
}

// add takes over a packet.
func (h *history) add(packet av.Packet) {
	if h.broken && packet.IsKey() {
		h.broken, h.cut, h.pending, h.given = false, true, true, 0
	}
	h.packets, h.bytes = append(h.packets, packet), h.bytes+packet.Size()
}

func (h *history) hasUnsent() bool { return h.sent < len(h.packets) }

// nextUnsent lends a packet.
func (h *history) nextUnsent() (packet av.Packet, number int64) {
	h.sent++
	return h.packets[h.sent-1], h.first + int64(h.sent-1)
}

// rewind is for a new decoder.
func (h *history) rewind() { h.sent, h.awaitsKey, h.old = 0, h.cut, h.given }

// isOld reports whether an earlier decoder has given the frame. It must be asked once of each.
func (h *history) isOld(f av.Frame) bool {
	if h.awaitsKey = h.awaitsKey && !f.IsKeyPicture(); h.awaitsKey {
		return true
	}
	if h.old == 0 {
		return false
	}
	h.old--
	return true
}

// reach is told of each new frame, and reports whether the packets now start with it. Every picture
// that needs what came before a keyframe is shown before it.
func (h *history) reach(f av.Frame) (starts bool) {
	index := int(f.PacketNumber() - h.first)
	switch {
	case h.broken || index < 0 || index >= h.sent || !h.packets[index].IsKey():
		return false
	case f.IsKeyPicture():
		for _, earlier := range slices.Backward(h.packets[:index]) {
			h.packets[index].InheritHeader(earlier)
		}
		h.drop(index)
		h.cut, h.pending, h.given = true, false, 0
		return true
	case index == 0 && h.pending:
		h.forget() // it only begins a gradual refresh
	}
	return false
}

// give counts a frame that is passed on.
func (h *history) give() {
	if !h.pending {
		h.given++
	}
}

// forget frees the packets, once all have been sent.
func (h *history) forget() {
	if !h.hasUnsent() {
		h.drop(len(h.packets))
		h.broken = true
	}
}

func (h *history) drop(count int) {
	for _, packet := range h.packets[:count] {
		h.bytes -= packet.Size()
		packet.Free()
	}
	h.packets = slices.Delete(h.packets, 0, count)
	h.first, h.sent = h.first+int64(count), h.sent-count
}

func (h *history) close() { h.drop(len(h.packets)) }
