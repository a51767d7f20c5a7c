#include "demux_watch.h"

#include <libavutil/time.h>

// libav asks ten times a second. After a longer pause the process was suspended, and the peer not at fault.
enum { LONGEST_PAUSE = 500000 };

// Once interrupted, FFmpeg 9's DASH gives its parser empty packets for ever. Let through, it returns.
enum { MOST_INTERRUPTS_IGNORED = 1000 };

static bool must_end(gf_watchdog *watchdog) {
    if (watchdog->cancelled.callback(watchdog->cancelled.opaque)) {
        return true;
    }
    if (!pthread_equal(pthread_self(), watchdog->caller)) {
        return false;
    }
    int64_t now = av_gettime_relative();
    int64_t bytes = watchdog->io ? watchdog->io->bytes_read : 0;
    if (watchdog->listening || bytes != watchdog->bytes) {
        watchdog->waited = 0;
    } else {
        watchdog->waited += FFMIN(now - watchdog->looked, LONGEST_PAUSE);
    }
    watchdog->bytes = bytes;
    watchdog->looked = now;
    watchdog->expired |= watchdog->waited > watchdog->patience;
    return watchdog->expired;
}

static int interrupted(void *opaque) {
    static _Thread_local unsigned in_a_row;
    in_a_row = must_end(opaque) ? in_a_row + 1 : 0;
    return in_a_row % MOST_INTERRUPTS_IGNORED != 0;
}

// Takes over the input's own connection, which libav would free while it still asks the interrupt.
static int open_first(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                      AVDictionary **options) {
    gf_watchdog *watchdog = format->interrupt_callback.opaque;
    format->io_open = watchdog->open;
    int result = format->io_open(format, io, url, flags, options);
    if (result >= 0 && io == &format->pb) {
        format->flags |= AVFMT_FLAG_CUSTOM_IO;
        watchdog->io = *io;
        watchdog->listening = false;
    }
    return result;
}

gf_watchdog *gf_watchdog_new(AVFormatContext *format, int64_t patience, bool listening) {
    gf_watchdog *watchdog = av_malloc(sizeof *watchdog);
    if (watchdog) {
        *watchdog = (gf_watchdog){.patience = patience,
                                  .listening = listening,
                                  .cancelled = format->interrupt_callback,
                                  .open = format->io_open};
        format->interrupt_callback = (AVIOInterruptCB){interrupted, watchdog};
        if (!format->pb) {
            format->io_open = open_first;
        }
    }
    return watchdog;
}

void gf_watchdog_arm(gf_watchdog *watchdog) {
    watchdog->caller = pthread_self();
    watchdog->waited = 0;
    watchdog->looked = av_gettime_relative();
}

void gf_watchdog_free(gf_watchdog *watchdog) {
    AVIOContext *io = watchdog->io;
    watchdog->io = NULL;
    avio_close(io);
    av_free(watchdog);
}
