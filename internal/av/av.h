// The libav headers that gofilter uses, and the differences between the versions that it supports.
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include <libavcodec/avcodec.h>
#include <libavdevice/avdevice.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
#include <libavutil/channel_layout.h>
#include <libavutil/frame.h>
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(57, 28, 100)
#error "gofilter needs the development files of FFmpeg 5.1 or later"
#endif

#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(57, 30, 100)
enum { GF_FRAME_DURATION_OFFSET = offsetof(AVFrame, pkt_duration) };
#else
enum { GF_FRAME_DURATION_OFFSET = offsetof(AVFrame, duration) };
#endif
