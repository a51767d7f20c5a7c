package av

// #include "av.h"
import "C"

import "sync"

// Color holds the colour tags of a picture by libav's names for them. "" is unspecified.
type Color struct {
	Matrix, Range, Primaries, Transfer, Siting string
}

// tagNames maps the values of one of libav's colour enumerations to their names and back.
type tagNames struct {
	names       map[uint32]string
	values      map[string]uint32
	unspecified uint32
}

func newTagNames(count, unspecified uint32, nameOf func(uint32) *C.char) tagNames {
	tags := tagNames{map[uint32]string{}, map[string]uint32{}, unspecified}
	for value := range count {
		if name := C.GoString(nameOf(value)); value != unspecified && name != "" && name != "reserved" {
			tags.names[value], tags.values[name] = name, value
		}
	}
	return tags
}

func (t tagNames) value(name string) uint32 {
	if value, known := t.values[name]; known {
		return value
	}
	return t.unspecified
}

type colorTags struct{ matrix, colorRange, primaries, transfer, siting tagNames }

var colors = sync.OnceValue(func() colorTags {
	return colorTags{
		newTagNames(C.AVCOL_SPC_NB, C.AVCOL_SPC_UNSPECIFIED,
			func(v uint32) *C.char { return C.av_color_space_name(v) }),
		newTagNames(C.AVCOL_RANGE_NB, C.AVCOL_RANGE_UNSPECIFIED,
			func(v uint32) *C.char { return C.av_color_range_name(v) }),
		newTagNames(C.AVCOL_PRI_NB, C.AVCOL_PRI_UNSPECIFIED,
			func(v uint32) *C.char { return C.av_color_primaries_name(v) }),
		newTagNames(C.AVCOL_TRC_NB, C.AVCOL_TRC_UNSPECIFIED,
			func(v uint32) *C.char { return C.av_color_transfer_name(v) }),
		newTagNames(C.AVCHROMA_LOC_NB, C.AVCHROMA_LOC_UNSPECIFIED,
			func(v uint32) *C.char { return C.av_chroma_location_name(v) }),
	}
})

func colorOf(matrix, colorRange, primaries, transfer, siting uint32) Color {
	tags := colors()
	return Color{
		tags.matrix.names[matrix], tags.colorRange.names[colorRange], tags.primaries.names[primaries],
		tags.transfer.names[transfer], tags.siting.names[siting],
	}
}

// c returns the values of libav's enumerations, in the order of the fields.
func (c Color) c() (matrix, colorRange, primaries, transfer, siting uint32) {
	tags := colors()
	return tags.matrix.value(c.Matrix), tags.colorRange.value(c.Range), tags.primaries.value(c.Primaries),
		tags.transfer.value(c.Transfer), tags.siting.value(c.Siting)
}

// Color returns the frame's colour tags.
func (f Frame) Color() Color {
	return colorOf(f.c.colorspace, f.c.color_range, f.c.color_primaries, f.c.color_trc, f.c.chroma_location)
}

// SetColor replaces the frame's colour tags.
func (f Frame) SetColor(color Color) {
	f.c.colorspace, f.c.color_range, f.c.color_primaries, f.c.color_trc, f.c.chroma_location = color.c()
}
