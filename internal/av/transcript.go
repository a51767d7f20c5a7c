package av

// #include "av.h"
// #include "log.h"
import "C"

import (
	"runtime"
	"unsafe"
)

// Transcribe returns the text that libav logs on this thread during a call, as FFmpeg would print it by default.
// Calls cannot nest.
func Transcribe(call func()) (text string) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.gf_transcript_begin()
	defer func() {
		logged := C.gf_transcript_end()
		text = C.GoString(logged)
		C.av_free(unsafe.Pointer(logged))
	}()
	call()
	return ""
}

// Describe returns FFmpeg's description of the input, under a number and a name.
func (d *Demuxer) Describe(index int, name string) string {
	return Transcribe(func() { C.av_dump_format(d.c, C.int(index), cString(name), 0) })
}

// Describe is the same for an output whose header has been written.
func (m *Muxer) Describe(index int, name string) string {
	return Transcribe(func() { C.av_dump_format(m.c, C.int(index), cString(name), 1) })
}
