#include "filter_input.h"

#include "_cgo_export.h"
#include "log.h"
#include "redirect.h"

static int open_input(AVFormatContext **input, const char *url, const AVInputFormat *format,
                      AVDictionary **options) {
    if (*input || !gfTakesFilterInputs(gf_log_owner())) {
        return avformat_open_input(input, url, format, options);
    }
    return gfOpenFilterInput(gf_log_owner(), input, (char *)url, (AVInputFormat *)format,
                             options ? *options : NULL);
}

// A Demuxer has done this as it opened.
static int find_stream_info(AVFormatContext *input, AVDictionary **options) {
    return gfIsFilterInput(input) ? 0 : avformat_find_stream_info(input, options);
}

static int read_frame(AVFormatContext *input, AVPacket *packet) {
    return gfIsFilterInput(input) ? gfReadFilterInput(input, packet) : av_read_frame(input, packet);
}

static int seek_frame(AVFormatContext *input, int stream, int64_t time, int flags) {
    return gfIsFilterInput(input) ? gfSeekFilterInput(input, stream, time, flags)
                                  : av_seek_frame(input, stream, time, flags);
}

static void close_input(AVFormatContext **input) {
    if (gfIsFilterInput(*input)) {
        gfCloseFilterInput(*input);
        *input = NULL;
    }
    avformat_close_input(input);
}

void gf_filter_input_install(void) {
    const gf_redirection uses[] = {
        {"avformat_find_stream_info", find_stream_info},
        {"av_read_frame", read_frame},
        {"av_seek_frame", seek_frame},
        {"avformat_close_input", close_input},
    };
    gf_redirect("libavfilter", uses, sizeof uses / sizeof *uses);
    gf_redirect("libavfilter", &(gf_redirection){"avformat_open_input", open_input}, 1);
}

void gf_filter_input_complain(const char *text) {
    av_log(NULL, AV_LOG_ERROR, "%s\n", text);
}
