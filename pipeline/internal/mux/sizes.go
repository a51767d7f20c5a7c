package mux

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
)

// sizeFields keeps true the sizes in a recording's header. The muxers of AIFF and W64 fill them in only
// at the end, and the files do not play without. The zero sizeFields does nothing.
type sizeFields struct {
	// patches returns the fields of a file of this size.
	patches func(size int64) []av.Patch
	// stated is the size that the header gives. If the format cannot have anything behind that, it is
	// raised before the file grows, by headroom more than is needed.
	stated, headroom int64
}

// writeSizedHeader writes the header, and finds its size fields if they must be kept true.
func (c *container) writeSizedHeader() (fields sizeFields, err error) {
	_, seekable := c.muxer.Position()
	sound := slices.IndexFunc(c.streams, func(s containerStream) bool { return s.kind == av.AudioStream })
	switch name := c.format.Name(); {
	case seekable && name == "aiff" && sound >= 0:
		header, err := c.muxer.WriteHeaderAndCopy()
		if err == nil {
			fields.patches = aiffSizes(header, c.streams[sound].BlockSize())
		}
		return fields, err
	case seekable && name == "w64":
		err = c.muxer.WriteHeader()
		header, _ := c.muxer.Position()
		// Readers take whatever follows the stated sound for another chunk, and give up on it.
		return sizeFields{patches: w64Sizes(header), headroom: 64 << 10}, err
	default:
		return fields, c.muxer.WriteHeader()
	}
}

// aiffSizes is for a header that ends with the start of the chunk SSND. The order of the others depends on
// libav's version.
func aiffSizes(header []byte, blockSize int64) func(int64) []av.Patch {
	const firstChunk, chunkHead, ssndHead, channelCount = 12, 8, 16, 2
	sound, comm := int64(len(header)), int64(firstChunk)
	ssnd := sound - ssndHead
	for comm < ssnd && string(header[comm:comm+4]) != "COMM" {
		size := int64(binary.BigEndian.Uint32(header[comm+4:]))
		comm += chunkHead + size + size%2
	}
	if comm >= ssnd {
		return nil
	}
	field := func(offset, value int64) av.Patch {
		return av.Patch{Offset: offset, Data: binary.BigEndian.AppendUint32(nil, uint32(min(value, math.MaxUint32)))}
	}
	return func(size int64) []av.Patch {
		// In this order the file is readable after each: FORM never reaches beyond SSND.
		return []av.Patch{
			field(ssnd+4, size-ssnd-chunkHead), field(comm+chunkHead+channelCount, (size-sound)/max(blockSize, 1)), field(4, size-chunkHead),
		}
	}
}

// w64Sizes is for a header that ends with the start of the chunk "data". A chunk's size includes its head.
func w64Sizes(header int64) func(int64) []av.Patch {
	const name, chunkHead = 16, 24
	data := header - chunkHead
	field := func(offset, value int64) av.Patch {
		return av.Patch{Offset: offset, Data: binary.LittleEndian.AppendUint64(nil, uint64(value))}
	}
	return func(size int64) []av.Patch { return []av.Patch{field(data+name, size-data), field(name, size)} }
}

// makeRoom is called before a packet is written.
func (f *sizeFields) makeRoom(muxer *av.Muxer, packet av.Packet) error {
	if f.headroom == 0 {
		return nil
	}
	size, _ := muxer.Position()
	if size += int64(packet.Size()); size <= f.stated {
		return nil
	}
	return f.state(muxer, size+f.headroom)
}

// update is called after a flush.
func (f *sizeFields) update(muxer *av.Muxer) error {
	if f.patches == nil {
		return nil
	}
	size, _ := muxer.Position()
	return f.state(muxer, size)
}

func (f *sizeFields) state(muxer *av.Muxer, size int64) error {
	f.stated = size
	return muxer.Patch(f.patches(size)...)
}
