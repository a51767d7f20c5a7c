package av

// #include "inventory.h"
import "C"

import "unsafe"

// LibraryVersion is a library's major, minor and micro number.
type LibraryVersion [3]int

// LibraryInfo is one of libav's libraries, as gofilter was compiled for it and as it has been loaded.
type LibraryInfo struct {
	Name             string
	Compiled, Loaded LibraryVersion
}

// BuildInfo says how the loaded libav was built.
type BuildInfo struct {
	// Configuration is the arguments of its configure script.
	Release, Configuration, License string
	Libraries                       []LibraryInfo
}

// DescribeBuild returns the facts of the loaded libav.
func DescribeBuild() BuildInfo {
	split := func(v C.uint) LibraryVersion { return LibraryVersion{int(v >> 16), int(v >> 8 & 0xff), int(v & 0xff)} }
	return BuildInfo{
		Release: C.GoString(C.av_version_info()), Configuration: C.GoString(C.avcodec_configuration()), License: C.GoString(C.avcodec_license()),
		Libraries: []LibraryInfo{
			{"libavutil", split(C.LIBAVUTIL_VERSION_INT), split(C.avutil_version())},
			{"libavcodec", split(C.LIBAVCODEC_VERSION_INT), split(C.avcodec_version())},
			{"libavformat", split(C.LIBAVFORMAT_VERSION_INT), split(C.avformat_version())},
			{"libavdevice", split(C.LIBAVDEVICE_VERSION_INT), split(C.avdevice_version())},
			{"libavfilter", split(C.LIBAVFILTER_VERSION_INT), split(C.avfilter_version())},
			{"libswscale", split(C.LIBSWSCALE_VERSION_INT), split(C.swscale_version())},
			{"libswresample", split(C.LIBSWRESAMPLE_VERSION_INT), split(C.swresample_version())},
		},
	}
}

// iterated returns all that one of libav's iterators gives.
func iterated[T any](next func(position *unsafe.Pointer) *T) (all []*T) {
	position := newIterator()
	defer C.free(unsafe.Pointer(position))
	for item := next(position); item != nil; item = next(position) {
		all = append(all, item)
	}
	return all
}

// OptionTable is the options that one part of libav has for itself. The zero value has none.
type OptionTable struct {
	class *C.AVClass
	// uses selects options by their flags.
	uses C.int
}

const readingOrWriting = C.AV_OPT_FLAG_DECODING_PARAM | C.AV_OPT_FLAG_ENCODING_PARAM

// Help returns libav's own description of the options, and then of those of the part's parts.
func (t OptionTable) Help() (text string) {
	if t.class == nil {
		return ""
	}
	if class := t.class; class.option != nil {
		text = Transcribe(func() { C.av_opt_show2(unsafe.Pointer(&class), nil, t.uses, 0) }) + "\n"
	}
	for _, child := range iterated(func(at *unsafe.Pointer) *C.AVClass { return C.av_opt_child_class_iterate(t.class, at) }) {
		text += OptionTable{child, t.uses}.Help()
	}
	return text
}
