// Tells a Demuxer what becomes of the files and downloads that libav opens for it. Formats that read lists
// pass over what fails, and not all of them open through io_open, so the log is listened to as well.
#pragma once

#include <stdarg.h>

#include "av.h"

// The lines of libav's log that tell of a transfer. They are the same from FFmpeg 5.1 to 9.
typedef enum {
    GF_CUE_HTTP_HEADER,
    GF_CUE_HTTP_CHUNK,
    GF_CUE_HLS_REQUEST,
    GF_CUE_DASH_REQUEST,
    GF_CUE_HLS_FAILURE,
    GF_CUE_DASH_FAILURE,
    GF_CUE_NESTED_INPUT,
    GF_CUE_CLOSE,
    GF_CUE_COUNT
} gf_cue;

// Makes a context that is not yet open report what it opens and closes.
void gf_transfer_install(AVFormatContext *format);

// Names the handle that hears of the calling thread's transfers, and returns the one before. Zero is none.
uintptr_t gf_transfer_follow(uintptr_t follower);

// Is given every line that libav logs, whatever its level. It leaves the arguments unread.
void gf_transfer_overhear(void *context, const char *format, va_list arguments);

// Returns the length that the file or the server declares, or a negative number. It never seeks.
int64_t gf_transfer_size(AVIOContext *io);

// Returns what a protocol has noted, such as HTTP's "location", which the caller frees, or NULL.
char *gf_transfer_option(AVIOContext *io, const char *name);
