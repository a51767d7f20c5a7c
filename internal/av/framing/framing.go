// Package framing tells from the structure of a file that its end is missing. It is for the formats whose
// demuxers, at some cuts or at all, just stop.
package framing

import (
	"bytes"
	"encoding/binary"
	"io"
)

// checks has, by libav's name for the format, what reports a cut. In doubt they report none.
var checks = map[string]func(*file) bool{
	"aiff": formIsCut, "apng": pngIsCut, "asf": asfIsCut, "avi": riffIsCut, "caf": cafIsCut, "dv": dvIsCut,
	"flv": flvIsCut, "gif": gifIsCut, "mpegts": transportStreamIsCut, "mxf": mxfIsCut, "ogg": oggIsCut,
	"w64": wave64IsCut, "wav": riffIsCut,
}

// Knows reports whether IsCut looks at files of a format.
func Knows(format string) bool { return checks[format] != nil }

// IsCut reports whether a file ends earlier than its format says. One that cannot be read is not cut.
func IsCut(format string, contents io.ReaderAt, size int64) bool {
	f := &file{contents: contents, size: size}
	return Knows(format) && checks[format](f) && !f.unreadable
}

type file struct {
	contents   io.ReaderAt
	size       int64
	unreadable bool
}

// read gives zeros for what is not in the file.
func (f *file) read(at int64, count int) []byte {
	data := make([]byte, count)
	if at >= 0 && at < f.size && !f.unreadable {
		present := data[:min(int64(count), f.size-at)]
		got, _ := f.contents.ReadAt(present, at) // it fails if and only if it reads less
		f.unreadable = got < len(present)
	}
	return data
}

func (f *file) has(at int64, text string) bool {
	return bytes.Equal(f.read(at, len(text)), []byte(text))
}

func (f *file) byte(at int64) int64 { return int64(f.read(at, 1)[0]) }

func (f *file) little32(at int64) int64 { return int64(binary.LittleEndian.Uint32(f.read(at, 4))) }

func (f *file) big32(at int64) int64 { return int64(binary.BigEndian.Uint32(f.read(at, 4))) }

func (f *file) little64(at int64) int64 { return int64(binary.LittleEndian.Uint64(f.read(at, 8))) }

func (f *file) big64(at int64) int64 { return int64(binary.BigEndian.Uint64(f.read(at, 8))) }
