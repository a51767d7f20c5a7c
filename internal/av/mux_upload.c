#include "mux_upload.h"

#include "_cgo_export.h"

static int open_upload(AVFormatContext *muxer, AVIOContext **io, const char *url, int flags,
                       AVDictionary **options) {
    gf_uploads *uploads = muxer->opaque;
    int result = uploads->open(muxer, io, url, flags, options);
    if (flags & AVIO_FLAG_WRITE) {
        gfUploadOpened(uploads->listener, result < 0 ? 0 : (uintptr_t)*io, (char *)url, result);
    }
    return result;
}

static int close_upload(AVFormatContext *muxer, AVIOContext *io) {
    gf_uploads *uploads = muxer->opaque;
    uintptr_t address = (uintptr_t)io;
    int result = avio_close(io);
    gfUploadClosed(uploads->listener, address, result);
    return result;
}

void gf_uploads_watch(AVFormatContext *muxer, gf_uploads *uploads) {
    uploads->open = muxer->io_open;
    muxer->opaque = uploads;
    muxer->io_open = open_upload;
    muxer->io_close2 = close_upload;
}
