package av

// #include <stdio.h>
// #include "media.h"
import "C"

import "unsafe"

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

// WriteHeaderAndCopy is WriteHeader, and also returns the header. The format is told that it cannot seek meanwhile.
func (m *Muxer) WriteHeaderAndCopy() ([]byte, error) {
	var memory *C.AVIOContext
	if err := check(C.avio_open_dyn_buf(&memory)); err != nil {
		return nil, err
	}
	file := m.c.pb
	m.c.pb = memory
	err := m.WriteHeader()
	m.c.pb = file
	var header *C.uint8_t
	size := C.avio_close_dyn_buf(memory, &header)
	defer C.av_free(unsafe.Pointer(header))
	if err != nil {
		return nil, err
	}
	C.avio_write(file, header, size)
	return C.GoBytes(unsafe.Pointer(header), size), check(file.error)
}

// BlockSize returns the bytes in the least unit of the stream's sound, once the header is written.
func (s MuxStream) BlockSize() int64 { return int64(s.c.codecpar.block_align) }
