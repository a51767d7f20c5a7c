package av

// #include "media.h"
import "C"

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"strconv"
	"unsafe"
)

// Tag is the four characters by which a container names a codec. Zero leaves the choice to the format.
type Tag uint32

// TagOf returns the tag of up to four characters, such as "hvc1".
func TagOf(text string) Tag {
	var characters [4]byte
	copy(characters[:], text)
	return Tag(binary.LittleEndian.Uint32(characters[:]))
}

// ParseTag reads a tag as its number, or as its four characters.
func ParseTag(text string) (tag Tag, ok bool) {
	if number, err := strconv.ParseUint(text, 0, 32); err == nil {
		return Tag(number), true
	}
	return TagOf(text), len(text) == 4
}

// Tag returns the stream's.
func (s MuxStream) Tag() Tag { return Tag(s.c.codecpar.codec_tag) }

// SetTag comes after all else that describes the stream.
func (s MuxStream) SetTag(tag Tag) { s.c.codecpar.codec_tag = C.uint32_t(tag) }

// Header returns a copy of what libav calls extradata.
func (s MuxStream) Header() []byte {
	return C.GoBytes(unsafe.Pointer(s.c.codecpar.extradata), s.c.codecpar.extradata_size)
}

// UseHEVCRecord rewrites a header in Annex B as MP4's hvcC record. The muxer then takes the packets to be
// in MP4's form too, with lengths of four bytes, and stores them as they are.
func (s MuxStream) UseHEVCRecord() error {
	file, err := s.emptyMP4()
	if err != nil {
		return err
	}
	const boxHeader, profileAt, levelAt = 8, 1, 12
	start := bytes.Index(file, []byte("hvcC")) - 4
	if start < 0 || binary.BigEndian.Uint32(file[start:]) <= boxHeader+levelAt {
		return errors.New("its parameter sets are incomplete")
	}
	record := file[start:][boxHeader:binary.BigEndian.Uint32(file[start:])]
	if C.LIBAVFORMAT_VERSION_MAJOR >= 62 {
		// DASH and HLS look for Annex B to name the codec in their playlists, and MP4 leaves out what follows a record.
		record = append(record, s.Header()...)
	}
	if err := s.setHeader(record); err != nil {
		return err
	}
	codec := s.c.codecpar
	codec.profile, codec.level = C.int(record[profileAt]&0x1F), C.int(record[levelAt]) // for HLS's list of codecs
	return nil
}

type memoryFile struct{ bytes.Buffer }

func (*memoryFile) Close() error { return nil }

// emptyMP4 returns a file that describes the stream. libav has no other way to make a record.
func (s MuxStream) emptyMP4() ([]byte, error) {
	parameters, err := s.Parameters()
	if err != nil {
		return nil, err
	}
	format, found := FindOutputFormat("mp4", "")
	if !found {
		return nil, errors.New("this build of FFmpeg has no format mp4")
	}
	muxer, err := NewMuxer(context.Background(), format, Options{"movflags": "empty_moov+frag_custom", "use_editlist": "0"})
	if err != nil {
		return nil, err
	}
	defer muxer.Close()
	stream, err := muxer.AddStream(VideoStream)
	if err != nil {
		return nil, err
	}
	if err := stream.SetParameters(parameters); err != nil {
		return nil, err
	}
	stream.SetTag(TagOf("hvc1"))
	var file memoryFile
	if err := muxer.OpenOn("", &file); err != nil {
		return nil, err
	}
	if err := muxer.WriteHeader(); err != nil {
		return nil, err
	}
	err = muxer.Finish()
	return file.Bytes(), err
}
