// Package av is the only caller of libav: a thin layer over the calls that gofilter uses, which
// hides the differences between FFmpeg 5.1 and later versions.
package av

/*
#cgo pkg-config: libavdevice libavfilter libavformat libavcodec libswscale libswresample libavutil
#cgo CFLAGS: -Wall
#include "av.h"
*/
import "C"

import "unsafe"

// NoTimestamp stands for a timestamp that is not known.
const NoTimestamp int64 = C.AV_NOPTS_VALUE

// Rational is a fraction, such as a time base or a frame rate.
type Rational struct{ Num, Den int }

func (r Rational) c() C.AVRational { return C.AVRational{num: C.int(r.Num), den: C.int(r.Den)} }

func rationalOf(r C.AVRational) Rational { return Rational{int(r.num), int(r.den)} }

// Rescale converts a timestamp between time bases, rounding to nearest. NoTimestamp stays as it is.
func Rescale(timestamp int64, from, to Rational) int64 {
	const rounding = C.AV_ROUND_NEAR_INF | C.AV_ROUND_PASS_MINMAX
	return int64(C.av_rescale_q_rnd(C.int64_t(timestamp), from.c(), to.c(), rounding))
}

// cString returns a copy of s in Go's memory, for a call that does not keep it.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }
