package av

/*
#include "av.h"
#include <libavutil/parseutils.h>
*/
import "C"

import (
	"regexp"
	"time"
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

// ParseFrameRate reads a frame rate, such as "30", "30000/1001" or "ntsc".
func ParseFrameRate(text string) (rate Rational, ok bool) {
	var c C.AVRational
	Capture(func() { ok = C.av_parse_video_rate(&c, cString(text)) >= 0 })
	return rationalOf(c), ok
}
