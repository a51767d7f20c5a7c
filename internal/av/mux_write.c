#include "mux_write.h"

#include "_cgo_export.h"

enum { WRITER_BUFFER_SIZE = 1 << 16 };

#if LIBAVFORMAT_VERSION_MAJOR < 61
typedef uint8_t written_byte;
#else
typedef const uint8_t written_byte;
#endif

static int write_to_go(void *writer, written_byte *data, int size) {
    return gfWrite((uintptr_t)writer, (void *)data, size);
}

AVIOContext *gf_writer_open(uintptr_t writer) {
    uint8_t *buffer = av_malloc(WRITER_BUFFER_SIZE);
    AVIOContext *io = NULL;
    if (buffer) {
        io = avio_alloc_context(buffer, WRITER_BUFFER_SIZE, 1, (void *)writer, NULL, write_to_go, NULL);
    }
    if (!io) {
        av_free(buffer);
    }
    return io;
}

void gf_writer_close(AVIOContext *io) {
    if (io) {
        av_freep(&io->buffer);
        avio_context_free(&io);
    }
}

int gf_muxer_flush(AVFormatContext *muxer) {
    int result = av_interleaved_write_frame(muxer, NULL);
    // The first flush of an MP4 with delay_moov writes only the header. Of the formats that open their
    // own files, some claim to take a flush and crash on one.
    for (int pass = 0; muxer->pb && pass < 2 && result >= 0; pass++) {
        result = av_write_frame(muxer, NULL);
    }
    if (result >= 0 && muxer->pb) {
        avio_flush(muxer->pb);
        result = muxer->pb->error;
    }
    return result;
}
