#include "demux_transfer.h"

#include <libavutil/avstring.h>
#include <libavutil/bprint.h>

#include "_cgo_export.h"

static const char *const cues[GF_CUE_COUNT] = {
    [GF_CUE_HTTP_HEADER] = "header='",
    [GF_CUE_HTTP_CHUNK] = "Chunked encoding data size",
    [GF_CUE_HLS_REQUEST] = "HLS request for url",
    [GF_CUE_DASH_REQUEST] = "DASH request for url",
    [GF_CUE_HLS_FAILURE] = "Failed to open segment",
    [GF_CUE_DASH_FAILURE] = "Failed to open fragment",
    [GF_CUE_NESTED_INPUT] = "Before avformat_find_stream_info",
    [GF_CUE_CLOSE] = "Statistics: %" PRId64 " bytes read",
};

typedef int (*opener)(AVFormatContext *, AVIOContext **, const char *, int, AVDictionary **);

// It is the same for every context. Formats copy io_open to contexts of their own, but not always opaque.
static _Atomic(opener) libav_open;

static _Thread_local uintptr_t current_follower;
static _Thread_local int64_t line_number;

static int open_followed(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                         AVDictionary **options) {
    if (!current_follower) {
        return libav_open(format, io, url, flags, options);
    }
    bool ranged = options && av_dict_get(*options, "end_offset", NULL, 0);
    gfTransferOpening(current_follower, (char *)url, ranged);
    int result = libav_open(format, io, url, flags, options);
    gfTransferOpened(current_follower, format, result < 0 ? NULL : *io, result);
    return result;
}

static int close_followed(AVFormatContext *format, AVIOContext *io) {
    if (current_follower && io) {
        gfTransferClosing(current_follower, io);
    }
    return avio_close(io);
}

void gf_transfer_install(AVFormatContext *format) {
    libav_open = format->io_open;
    format->io_open = open_followed;
    format->io_close2 = close_followed;
}

uintptr_t gf_transfer_follow(uintptr_t follower) {
    uintptr_t previous = current_follower;
    current_follower = follower;
    return previous;
}

// The context of these two cues is read, so a line that only looks like them must not pass.
static bool is_spoken_by(gf_cue cue, void *context) {
    const AVClass *class = context ? *(const AVClass **)context : NULL;
    switch (cue) {
    case GF_CUE_NESTED_INPUT:
        return class == avformat_get_class();
    case GF_CUE_CLOSE:
        return class && !strcmp(class->class_name, "AVIOContext");
    default:
        return true;
    }
}

void gf_transfer_overhear(void *context, const char *format, va_list arguments) {
    if (!current_follower) {
        return;
    }
    line_number++;
    for (gf_cue cue = 0; cue < GF_CUE_COUNT; cue++) {
        if (av_strstart(format, cues[cue], NULL) && is_spoken_by(cue, context)) {
            AVBPrint text;
            av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
            av_vbprintf(&text, format, arguments); // it reads a copy
            gfTransferCue(current_follower, cue, context, text.str, line_number);
            av_bprint_finalize(&text, NULL);
        }
    }
}

int64_t gf_transfer_size(AVIOContext *io) {
    return io && io->seek && io->opaque ? io->seek(io->opaque, 0, AVSEEK_SIZE) : -1;
}

char *gf_transfer_option(AVIOContext *io, const char *name) {
    uint8_t *value = NULL;
    av_opt_get(io, name, AV_OPT_SEARCH_CHILDREN, &value);
    return (char *)value;
}
