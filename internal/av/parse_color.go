package av

/*
#include "av.h"
#include <libavutil/parseutils.h>
*/
import "C"

import (
	"image/color"
	"regexp"
)

// libav takes signs and spaces among hexadecimal digits, and NaN for an alpha.
var misreadColor = regexp.MustCompile(`(?i)^[^@]*[-+\s]|@.*nan`)

// ParseColor reads one of FFmpeg's colours, such as "lime" or "0x30A038@0.5".
func ParseColor(text string) (color.NRGBA, error) {
	if misreadColor.MatchString(text) {
		return color.NRGBA{}, ErrInvalid
	}
	var rgba [4]uint8
	err := Explain(func() error { return check(C.av_parse_color((*C.uint8_t)(&rgba[0]), cString(text), -1, nil)) })
	return color.NRGBA{R: rgba[0], G: rgba[1], B: rgba[2], A: rgba[3]}, err
}

// ColorNames lists the names that ParseColor knows.
func ColorNames() []string {
	var names []string
	for i := C.int(0); ; i++ {
		name := C.av_get_known_color_name(i, nil)
		if name == nil {
			return names
		}
		names = append(names, C.GoString(name))
	}
}
