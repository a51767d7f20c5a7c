// What libav says of its own parts, where that differs between versions.
#pragma once

#include <libavcodec/bsf.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>

#include "media.h"

static inline const AVRational *gf_codec_frame_rates(const AVCodec *codec) {
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 13, 100)
    return codec->supported_framerates;
#else
    return gf_codec_list(codec, AV_CODEC_CONFIG_FRAME_RATE);
#endif
}

// Newer versions do not tell.
static inline bool gf_filter_takes_commands(const AVFilter *filter) {
#if LIBAVFILTER_VERSION_MAJOR < 11
    return filter->process_command;
#else
    (void)filter;
    return false;
#endif
}

static inline bool gf_class_is_device(const AVClass *class) {
    return class && (AV_IS_INPUT_DEVICE(class->category) || AV_IS_OUTPUT_DEVICE(class->category));
}

#ifndef AV_CODEC_CAP_ENCODER_RECON_FRAME
#define AV_CODEC_CAP_ENCODER_RECON_FRAME 0
#endif
