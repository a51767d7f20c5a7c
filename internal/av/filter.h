// The parts of libavfilter that differ between versions.
#pragma once

#include "av.h"

#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

#define GF_LINKS_HAVE_COLOR (LIBAVFILTER_VERSION_INT >= AV_VERSION_INT(9, 16, 100))

static inline void gf_source_set_color(AVBufferSrcParameters *source, unsigned matrix, unsigned range) {
#if GF_LINKS_HAVE_COLOR
    source->color_space = matrix;
    source->color_range = range;
#else
    (void)source, (void)matrix, (void)range;
#endif
}

// Filters tell a variable rate, 1/0, from an unknown one, but neither parameters nor options can set it.
static inline void gf_source_set_variable_rate(AVFilterContext *source) {
    const AVOption *option = av_opt_find(source->priv, "frame_rate", NULL, 0, 0);
    if (option && option->type == AV_OPT_TYPE_RATIONAL) {
        *(AVRational *)((uint8_t *)source->priv + option->offset) = (AVRational){1, 0};
    }
}

// Older sinks refuse audio whose channels have no names, unless they are told otherwise.
static inline const char *gf_audio_sink_options(void) {
    return LIBAVFILTER_VERSION_INT < AV_VERSION_INT(10, 6, 100) ? "all_channel_counts=1" : "";
}

// Sources declare no alpha mode, and newer versions take a frame that has one for a change of format.
static inline void gf_frame_clear_alpha_mode(AVFrame *frame) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(60, 11, 100)
    frame->alpha_mode = AVALPHA_MODE_UNSPECIFIED;
#else
    (void)frame;
#endif
}

static inline void gf_link_color(const AVFilterLink *link, unsigned *matrix, unsigned *range) {
#if GF_LINKS_HAVE_COLOR
    *matrix = link->colorspace;
    *range = link->color_range;
#else
    (void)link;
    *matrix = AVCOL_SPC_UNSPECIFIED;
    *range = AVCOL_RANGE_UNSPECIFIED;
#endif
}

static inline bool gf_option_is_text(const AVOption *option) {
    enum { ARRAY_FLAG = 1 << 16 }; // of newer versions
    int type = option->type & ~ARRAY_FLAG;
    return type == AV_OPT_TYPE_STRING || type == AV_OPT_TYPE_DICT || type == AV_OPT_TYPE_BINARY;
}
