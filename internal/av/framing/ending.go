package framing

import (
	"bytes"
	"slices"
)

// These formats have a mark at the end, or units of which the last must be whole.

func dvIsCut(f *file) bool {
	const ntscFrame, palFrame = 120_000, 144_000 // those of higher rates are multiples
	return f.size%ntscFrame != 0 && f.size%palFrame != 0
}

// transportStreamIsCut cannot see a cut between two packets.
func transportStreamIsCut(f *file) bool {
	const syncByte = "\x47"
	// A packet may have a time of 4 bytes before it, or a checksum of 16 after it.
	type layout struct{ stride, fromSync int64 }
	return !slices.ContainsFunc([]layout{{188, 188}, {192, 188}, {204, 204}}, func(l layout) bool {
		last := f.size - l.fromSync
		return f.has(last, syncByte) && f.has(last-l.stride, syncByte)
	})
}

// flvIsCut reads the length that follows each tag. Some writers leave the tag's header out of it, or put zero.
func flvIsCut(f *file) bool {
	const tagHeader, lengthField = 11, 4
	end := f.size - lengthField
	length := f.big32(end)
	endsHere := func(data int64) bool {
		tag := end - data - tagHeader
		return data >= 0 && length > 0 && tag > 0 && f.big32(tag)&0xffffff == data
	}
	const firstTag = 13
	givesLengths := f.big32(firstTag+tagHeader+f.big32(firstTag)&0xffffff) != 0
	return (length != 0 || givesLengths) && !endsHere(length-tagHeader) && !endsHere(length)
}

func oggIsCut(f *file) bool {
	const pageHeader, largestPage, endOfStream = 27, 65307, 4
	from := max(f.size-largestPage, 0)
	found := bytes.LastIndex(f.read(from, int(f.size-from)), []byte("OggS\x00"))
	if found < 0 {
		return false
	}
	page := from + int64(found)
	lengths := f.read(page+pageHeader, int(f.byte(page+pageHeader-1)))
	end := page + pageHeader + int64(len(lengths))
	for _, length := range lengths {
		end += int64(length)
	}
	return end > f.size || f.byte(page+5)&endOfStream == 0
}

// pngIsCut goes through the chunks, since anything may follow the last.
func pngIsCut(f *file) bool {
	const signature, frame = 8, 12
	for at := int64(signature); at+frame <= f.size; at += frame + f.big32(at) {
		if f.has(at+4, "IEND") {
			return false
		}
	}
	return true
}

// gifIsCut likewise goes through the blocks.
func gifIsCut(f *file) bool {
	const header, extension, picture, descriptor = 13, 0x21, 0x2c, 10
	palette := func(flags int64) int64 { return flags >> 7 * 3 << (flags&7 + 1) }
	for at := header + palette(f.byte(10)); at < f.size; at++ {
		switch f.byte(at) {
		case extension:
			at += 2
		case picture:
			at += descriptor + palette(f.byte(at+descriptor-1)) + 1
		default:
			return false
		}
		for length := f.byte(at); length != 0; length = f.byte(at) {
			at += 1 + length
		}
	}
	return true
}
