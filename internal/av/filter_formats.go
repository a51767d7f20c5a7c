package av

// #include "av.h"
import "C"

import (
	"maps"
	"slices"
)

// SoftwarePixelFormats lists the formats that frames in host memory can have.
func SoftwarePixelFormats() []PixelFormat {
	formats := slices.Sorted(maps.Keys(pixels().byFormat))
	return slices.DeleteFunc(formats, func(format PixelFormat) bool { return format.Descriptor().Hardware })
}

// ClosestPixelFormat returns the candidate that loses least of source, as libavfilter would choose.
func ClosestPixelFormat(candidates []PixelFormat, source PixelFormat, keepAlpha bool) PixelFormat {
	var hasAlpha C.int
	if keepAlpha {
		hasAlpha = 1
	}
	best := int32(NoPixelFormat)
	for _, candidate := range candidates {
		best = C.av_find_best_pix_fmt_of_2(best, int32(candidate), int32(source), hasAlpha, nil)
	}
	return PixelFormat(best)
}
