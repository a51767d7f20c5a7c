package av

/*
#include "av.h"

static int gf_describes_colors(enum AVFrameSideDataType type) {
    switch (type) {
    case AV_FRAME_DATA_MASTERING_DISPLAY_METADATA:
    case AV_FRAME_DATA_CONTENT_LIGHT_LEVEL:
    case AV_FRAME_DATA_ICC_PROFILE:
    case AV_FRAME_DATA_DYNAMIC_HDR_PLUS:
    case AV_FRAME_DATA_DYNAMIC_HDR_VIVID:
    case AV_FRAME_DATA_DOVI_RPU_BUFFER:
    case AV_FRAME_DATA_DOVI_METADATA:
#if LIBAVUTIL_VERSION_MAJOR >= 58
    case AV_FRAME_DATA_AMBIENT_VIEWING_ENVIRONMENT:
#endif
        return 1;
    default:
#if LIBAVUTIL_VERSION_MAJOR >= 60
        return av_frame_side_data_desc(type) && av_frame_side_data_desc(type)->props & AV_SIDE_DATA_PROP_COLOR_DEPENDENT;
#else
        return 0;
#endif
    }
}
*/
import "C"

import (
	"slices"
	"unsafe"
)

// DropColorData removes the side data that describes the frame's colours, once those have been converted: HDR
// metadata, the viewing environment and an ICC profile. keepLevels spares its StaticHDR.
func (f Frame) DropColorData(keepLevels bool) {
	var kinds []uint32
	for _, side := range unsafe.Slice(f.c.side_data, f.c.nb_side_data) {
		if C.gf_describes_colors(side._type) != 0 {
			kinds = append(kinds, side._type)
		}
	}
	levels := []uint32{C.AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, C.AV_FRAME_DATA_MASTERING_DISPLAY_METADATA}
	for _, kind := range kinds {
		if !keepLevels || !slices.Contains(levels, kind) {
			C.av_frame_remove_side_data(f.c, kind)
		}
	}
}
