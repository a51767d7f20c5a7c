#include "io.h"

#include <poll.h>
#include <unistd.h>

#include "_cgo_export.h"

enum { BUFFER_SIZE = 1 << 16, INTERRUPT_CHECK_MILLISECONDS = 50 };

#if LIBAVFORMAT_VERSION_MAJOR < 61
typedef uint8_t written_byte;
#else
typedef const uint8_t written_byte;
#endif

static int interrupted(void *context) {
    return gfContextDone(*(uintptr_t *)context);
}

AVIOInterruptCB gf_interrupt(uintptr_t *context) {
    return (AVIOInterruptCB){interrupted, context};
}

typedef struct {
    int descriptor;
    AVIOInterruptCB interrupt;
} pipe_reader;

static int read_pipe(void *opaque, uint8_t *buffer, int size) {
    const pipe_reader *reader = opaque;
    struct pollfd readable = {.fd = reader->descriptor, .events = POLLIN};
    while (!reader->interrupt.callback(reader->interrupt.opaque)) {
        if (poll(&readable, 1, INTERRUPT_CHECK_MILLISECONDS) <= 0) {
            continue;
        }
        ssize_t count = read(reader->descriptor, buffer, size);
        if (count >= 0) {
            return count > 0 ? (int)count : AVERROR_EOF;
        }
        if (errno != EINTR && errno != EAGAIN) {
            return AVERROR(errno);
        }
    }
    return AVERROR_EXIT;
}

static int write_to_go(void *writer, written_byte *data, int size) {
    return gfWrite((uintptr_t)writer, (void *)data, size);
}

static int read_from_go(void *reader, uint8_t *buffer, int size) {
    return gfRead((uintptr_t)reader, buffer, size);
}

static int64_t seek_in_go(void *seeker, int64_t offset, int whence) {
    return gfSeek((uintptr_t)seeker, offset, whence & ~AVSEEK_FORCE);
}

static AVIOContext *open_io(void *opaque, int (*reads)(void *, uint8_t *, int),
                            int (*writes)(void *, written_byte *, int), bool seeks) {
    uint8_t *buffer = opaque ? av_malloc(BUFFER_SIZE) : NULL;
    AVIOContext *io = buffer ? avio_alloc_context(buffer, BUFFER_SIZE, writes != NULL, opaque, reads, writes,
                                                  seeks ? seek_in_go : NULL)
                             : NULL;
    if (!io) {
        av_free(buffer);
    }
    return io;
}

AVIOContext *gf_pipe_open(int descriptor, AVIOInterruptCB interrupt) {
    pipe_reader *reader = av_memdup(&(pipe_reader){descriptor, interrupt}, sizeof *reader);
    AVIOContext *io = open_io(reader, read_pipe, NULL, false);
    if (!io) {
        av_free(reader);
    }
    return io;
}

AVIOContext *gf_reader_open(uintptr_t reader, bool seeks) {
    return open_io((void *)reader, read_from_go, NULL, seeks);
}

AVIOContext *gf_writer_open(uintptr_t writer, bool seeks) {
    return open_io((void *)writer, NULL, write_to_go, seeks);
}

static int reopen(AVFormatContext *muxer, AVIOContext **io, const char *url, int flags,
                  AVDictionary **options) {
    *io = flags & AVIO_FLAG_WRITE ? NULL : gfReopen((uintptr_t)muxer->pb->opaque);
    return *io ? 0 : AVERROR(EINVAL);
}

static int close_reopened(AVFormatContext *muxer, AVIOContext *io) {
    if (io) {
        gfForget((uintptr_t)io->opaque);
    }
    gf_io_close(io);
    return 0;
}

void gf_writer_reopens(AVFormatContext *muxer) {
    muxer->io_open = reopen;
    muxer->io_close2 = close_reopened;
}

void gf_io_close(AVIOContext *io) {
    if (io) {
        av_free(io->read_packet == read_pipe ? io->opaque : NULL);
        av_free(io->buffer);
        avio_context_free(&io);
    }
}
