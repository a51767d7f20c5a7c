package av

/*
#include "av.h"
#include <libavfilter/version.h>
#include <libavutil/parseutils.h>
*/
import "C"

import "math"

// ScaleFitsToNearestMultiple says how this libavfilter's scale applies force_divisible_by to the side that it
// derives: by rounding to nearest, or in older versions as it rounds the other side.
const ScaleFitsToNearestMultiple = C.LIBAVFILTER_VERSION_MAJOR >= 9

// Reduce returns the fraction nearest to num/den whose terms fit in 32 bits.
func Reduce(num, den int) Rational {
	var c C.AVRational
	C.av_reduce(&c.num, &c.den, C.int64_t(num), C.int64_t(den), math.MaxInt32)
	return rationalOf(c)
}

// Nearest returns the fraction nearest to a number whose terms do not exceed a limit.
func Nearest(number float64, limit int) Rational {
	return rationalOf(C.av_d2q(C.double(number), C.int(limit)))
}

// ParseRatio reads a ratio, such as "16:9", "16/9" or "2.35".
func ParseRatio(text string) (ratio Rational, ok bool) {
	var c C.AVRational
	Capture(func() { ok = C.av_parse_ratio(&c, cString(text), 1<<24, 0, nil) >= 0 })
	return rationalOf(c), ok
}
