package av

// #include "media.h"
import "C"

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gofilter/gofilter/internal/av/framing"
)

// Damage returns the number of places at which the input was found to be damaged or cut off.
func (d *Demuxer) Damage() int { return d.damage }

func (d *Demuxer) isCutShort(packet Packet) bool {
	if d.Format.Name() == "mp3" && framing.IsShortMPEGAudio(packet.Data()) {
		return true
	}
	return packet.c.flags&C.AV_PKT_FLAG_CORRUPT != 0 && d.marksOnlyDamage()
}

// marksOnlyDamage reports whether a packet that is marked as corrupt is so. What is read in blocks, up to an end
// that may not be known, has its last block marked. For raw video, the decoder gives a better hint.
func (d *Demuxer) marksOnlyDamage() bool {
	name, streams := d.Format.Name(), streamsOf(d.c)
	if len(streams) == 1 && streams[0].codecpar.codec_type == C.AVMEDIA_TYPE_AUDIO {
		return d.isSeekable() && name != "wav" && name != "caf" && name != "w64"
	}
	return name != "rawvideo" && name != "image2pipe" && !strings.HasSuffix(name, "_pipe")
}

func (d *Demuxer) tellsOfDamage(m Message) bool {
	switch {
	case m.isOfCorruptPacket():
		return d.marksOnlyDamage() // a parser may lose the mark itself
	case m.Source == d.Format.Name() && d.transfers.segments.mayHaveEnded():
		return false
	}
	// A protocol may yet recover, as by connecting again. If it does not, its transfer fails.
	return m.isError() && (m.Source == d.Format.Name() || !slices.Contains(inputProtocols(), m.Source))
}

// isComplaint is for the opening, when decoders speak too.
func (d *Demuxer) isComplaint(m Message) bool {
	return m.Source == d.Format.Name() && d.tellsOfDamage(m)
}

func (m Message) isError() bool { return m.Level >= slog.LevelError }

var inputProtocols = sync.OnceValue(func() (names []string) {
	var cursor unsafe.Pointer
	for name := C.avio_enum_protocols(&cursor, 0); name != nil; name = C.avio_enum_protocols(&cursor, 0) {
		names = append(names, C.GoString(name))
	}
	return names
})
