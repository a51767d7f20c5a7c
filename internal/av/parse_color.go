package av

/*
#include "av.h"
#include <libavutil/parseutils.h>
*/
import "C"

import "regexp"

// libav takes signs and spaces among hexadecimal digits, and NaN for an alpha.
var misreadColor = regexp.MustCompile(`(?i)^[^@]*[-+\s]|@.*nan`)

// ParseColor reads one of FFmpeg's colours, such as "lime" or "0x30A038@0.5", as red, green, blue, alpha.
func ParseColor(text string) (rgba [4]uint8, err error) {
	if misreadColor.MatchString(text) {
		return rgba, ErrInvalid
	}
	err = Explain(func() error { return check(C.av_parse_color((*C.uint8_t)(&rgba[0]), cString(text), -1, nil)) })
	return rgba, err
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
