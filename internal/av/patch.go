package av

// #include <stdio.h>
// #include "media.h"
import "C"

import (
	"encoding/binary"
	"unsafe"
)

// Position returns how many bytes have been written, and false if the output cannot seek.
func (m *Muxer) Position() (position int64, seekable bool) {
	if m.c.pb == nil || m.c.pb.seekable&C.AVIO_SEEKABLE_NORMAL == 0 {
		return 0, false
	}
	return int64(C.avio_seek(m.c.pb, 0, C.SEEK_CUR)), true
}

// FlushFile gives the system what the format has written, and leaves it the packets that it holds.
func (m *Muxer) FlushFile() error {
	C.avio_flush(m.c.pb)
	return check(m.c.pb.error)
}

// Patch is bytes that replace those at an offset of a file.
type Patch struct {
	Offset int64
	Data   []byte
}

// Patch changes what has been written to an output that can seek, in order, and gives it all to the system.
func (m *Muxer) Patch(patches ...Patch) error {
	end, _ := m.Position()
	for _, patch := range append(patches, Patch{Offset: end}) {
		if result := C.avio_seek(m.c.pb, C.int64_t(patch.Offset), C.SEEK_SET); result < 0 {
			return Error(result)
		}
		C.avio_write(m.c.pb, (*C.uchar)(unsafe.SliceData(patch.Data)), C.int(len(patch.Data)))
		C.avio_flush(m.c.pb)
	}
	return check(m.c.pb.error)
}

// Storage says how a file stores a stream.
type Storage struct {
	// Tag is the four characters that name the codec.
	Tag string
	// BlockSize is that of the least unit of sound, and HeaderSize that of the codec's own header.
	BlockSize, HeaderSize int64
}

// Storage may be called after WriteHeader.
func (s MuxStream) Storage() Storage {
	codec := s.c.codecpar
	return Storage{string(binary.LittleEndian.AppendUint32(nil, uint32(codec.codec_tag))), int64(codec.block_align), int64(codec.extradata_size)}
}
