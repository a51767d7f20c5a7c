// Package av is the only caller of libav: a thin layer over the calls that gofilter uses, which
// hides the differences between FFmpeg 5.1 and later versions.
package av

/*
#cgo pkg-config: libavdevice libavfilter libavformat libavcodec libswscale libswresample libavutil
#cgo CFLAGS: -Wall
#include "av.h"
*/
import "C"

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"
)

// NoTimestamp stands for a timestamp that is not known.
const NoTimestamp int64 = C.AV_NOPTS_VALUE

// Rational is a fraction, such as a time base or a frame rate.
type Rational struct{ Num, Den int }

func (r Rational) c() C.AVRational { return C.AVRational{num: C.int(r.Num), den: C.int(r.Den)} }

func rationalOf(r C.AVRational) Rational { return Rational{int(r.num), int(r.den)} }

// Rescale converts a timestamp between time bases, rounding to nearest. NoTimestamp stays as it is.
func Rescale(timestamp int64, from, to Rational) int64 {
	// The usual cases are worked out here, since a call into C costs more than the arithmetic.
	numerator, denominator := int64(int32(from.Num))*int64(int32(to.Den)), int64(int32(to.Num))*int64(int32(from.Den))
	switch {
	case timestamp == NoTimestamp || numerator <= 0 || denominator <= 0:
	case numerator == denominator, timestamp == math.MaxInt64:
		return timestamp
	default:
		high, low := bits.Mul64(uint64(max(timestamp, -timestamp)), uint64(numerator))
		low, carry := bits.Add64(low, uint64(denominator/2), 0)
		if high += carry; high < uint64(denominator) {
			if quotient, _ := bits.Div64(high, low, uint64(denominator)); quotient <= math.MaxInt64 {
				return int64(quotient) * int64(cmp.Compare(timestamp, 0))
			}
		}
	}
	const rounding = C.AV_ROUND_NEAR_INF | C.AV_ROUND_PASS_MINMAX
	return int64(C.av_rescale_q_rnd(C.int64_t(timestamp), from.c(), to.c(), rounding))
}

// cString returns a copy of s in Go's memory, for a call that does not keep it.
func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }
