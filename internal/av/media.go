package av

// #include "io.h"
import "C"

import (
	"context"
	"fmt"
	"runtime/cgo"
	"sync"
	"unsafe"
)

// Microsecond is the time base of whole files.
var Microsecond = Rational{1, C.AV_TIME_BASE}

// FormatVersion is the major version of libavformat.
const FormatVersion = C.LIBAVFORMAT_VERSION_MAJOR

var registerDevices = sync.OnceFunc(func() { C.avdevice_register_all() })

// Library is one of the libav libraries that the process has loaded.
type Library struct{ Name, Version string }

// Versions returns FFmpeg's release and the version of each library.
func Versions() (release string, libraries []Library) {
	library := func(name string, v C.uint) Library {
		return Library{name, fmt.Sprintf("%d.%d.%d", v>>16, v>>8&0xff, v&0xff)}
	}
	return C.GoString(C.av_version_info()), []Library{
		library("libavutil", C.avutil_version()), library("libavcodec", C.avcodec_version()),
		library("libavformat", C.avformat_version()), library("libavfilter", C.avfilter_version()),
	}
}

// Protocol returns the name of the protocol that would open url, "file" for a path, or "" if none would.
func Protocol(url string) string {
	return C.GoString(C.avio_find_protocol_name(cString(url)))
}

// IsSequence reports whether a file name has a place for a picture's number, such as %04d.
func IsSequence(name string) bool {
	return C.av_filename_number_test(cString(name)) != 0
}

// interruptHandle keeps a context's handle in C memory. As a pointer itself, the small number would
// crash Go when it moves a stack that holds the callback.
type interruptHandle struct{ cell *C.uintptr_t }

// interrupt makes libav's blocking calls give up when ctx ends. The handle must outlive them.
func interrupt(ctx context.Context) (C.AVIOInterruptCB, interruptHandle) {
	cell := (*C.uintptr_t)(C.malloc(C.sizeof_uintptr_t))
	*cell = C.uintptr_t(cgo.NewHandle(ctx))
	return C.gf_interrupt(cell), interruptHandle{cell}
}

func (h interruptHandle) Delete() {
	cgo.Handle(*h.cell).Delete()
	C.free(unsafe.Pointer(h.cell))
}

//export gfContextDone
func gfContextDone(ctx C.uintptr_t) C.bool {
	return cgo.Handle(ctx).Value().(context.Context).Err() != nil
}

// terminated returns the elements of a C array that come before its terminator.
func terminated[T any](first *T, isEnd func(*T) bool) []T {
	var list []T
	for p := first; p != nil && !isEnd(p); p = (*T)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(*p))) {
		list = append(list, *p)
	}
	return list
}
