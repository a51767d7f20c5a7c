package framing

// These formats declare their length at the beginning.

// slack allows for writers that count a chunk's header, or leave out its padding.
const slack = 8

// isPlaceholder reports whether a length is what writers put where they cannot go back: about the largest
// that fits in 32 bits, with or without a sign, or in 64.
func isPlaceholder(length int64) bool {
	const margin = 1 << 24
	isNear := func(limit int64) bool { return length > limit-margin && length < limit+margin }
	return length <= 0 || isNear(1<<31) || isNear(1<<32) || length > 1<<56
}

// lacks reports whether a declared span reaches past the end.
func (f *file) lacks(at, length int64) bool {
	return !isPlaceholder(length) && at+length > f.size+slack
}

// riffIsCut goes through the chunks, since a large AVI has several.
func riffIsCut(f *file) bool {
	if f.has(0, "RF64") || f.has(0, "BW64") {
		return f.has(12, "ds64") && f.lacks(8, f.little64(20))
	}
	for at := int64(0); f.has(at, "RIFF"); {
		length := f.little32(at + 4)
		if f.lacks(at+8, length) {
			return true
		}
		at += 8 + length + length%2
	}
	return false
}

func formIsCut(f *file) bool { return f.has(0, "FORM") && f.lacks(8, f.big32(4)) }

func wave64IsCut(f *file) bool { return f.has(0, "riff") && f.lacks(0, f.little64(16)) }

func cafIsCut(f *file) bool {
	const fileHeader, chunkHeader = 8, 12
	for at := int64(fileHeader); at+chunkHeader <= f.size; {
		length := f.big64(at + 4)
		if isPlaceholder(length) {
			return false
		}
		if f.has(at, "data") {
			return f.lacks(at+chunkHeader, length)
		}
		at += chunkHeader + length
	}
	return false
}

// asfIsCut asks for the data, and not for the index that may follow it.
func asfIsCut(f *file) bool {
	const dataObject = "\x36\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9\x00\xaa\x00\x62\xce\x6c"
	const lengthField = int64(len(dataObject))
	data := f.little64(lengthField)
	return f.has(data, dataObject) && f.lacks(data, f.little64(data+lengthField))
}

// mxfIsCut looks for the footer where the header says that it is.
func mxfIsCut(f *file) bool {
	const headerPartition, keyLength, footerField = "\x06\x0e\x2b\x34\x02\x05\x01\x01\x0d\x01\x02\x01\x01\x02", 16, 24
	value := int64(keyLength + 1)
	if length := f.byte(keyLength); length > 0x80 {
		value += length - 0x80
	}
	return f.has(0, headerPartition) && f.lacks(0, f.big64(value+footerField))
}
