package av

/*
#include "av.h"
#include <libavutil/eval.h>
#include <libavutil/parseutils.h>
*/
import "C"

import (
	"math"
	"regexp"
	"time"
	"unsafe"
)

// ParseDuration reads FFmpeg's forms of a length of time, such as "1:02:03.5", "90" or "200ms".
func ParseDuration(text string) (duration time.Duration, ok bool) {
	var microseconds C.int64_t
	if C.av_parse_time(&microseconds, cString(text), 1) < 0 {
		return 0, false
	}
	duration = time.Duration(microseconds) * time.Microsecond
	return duration, duration.Microseconds() == int64(microseconds)
}

// libav lets a side wrap around.
var overlongNumber = regexp.MustCompile(`[1-9]\d{9}`)

// ParseSize reads a picture size, such as "1280x720" or "hd720".
func ParseSize(text string) (width, height int, ok bool) {
	var w, h C.int
	ok = C.av_parse_video_size(&w, &h, cString(text)) >= 0 && !overlongNumber.MatchString(text)
	return int(w), int(h), ok
}

// ParseDate reads FFmpeg's forms of a date with a time, such as "2024-05-01 12:00:00Z" or "now".
func ParseDate(text string) (date time.Time, ok bool) {
	var microseconds C.int64_t
	ok = C.av_parse_time(&microseconds, cString(text), 0) >= 0
	return time.UnixMicro(int64(microseconds)), ok
}

// ParseNumber reads a number that may end in a prefix of a unit, such as "10M" or "1.5Mi".
func ParseNumber(text string) (number float64, ok bool) {
	start := C.CString(text)
	defer C.free(unsafe.Pointer(start))
	var end *C.char
	number = float64(C.av_strtod(start, &end))
	return number, text != "" && *end == 0 && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// ParseFrameRate reads a frame rate, such as "30", "30000/1001" or "ntsc".
func ParseFrameRate(text string) (rate Rational, ok bool) {
	var c C.AVRational
	Capture(func() { ok = C.av_parse_video_rate(&c, cString(text)) >= 0 })
	return rationalOf(c), ok
}
