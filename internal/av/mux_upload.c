#include "mux_upload.h"

#include "_cgo_export.h"

static int open_upload(AVFormatContext *muxer, AVIOContext **io, const char *url, int flags,
                       AVDictionary **options) {
    gf_uploads *uploads = muxer->opaque;
    if (flags == AVIO_FLAG_WRITE) {
        flags = gfUploadFlags((char *)url, options ? *options : NULL);
    }
    int result = uploads->open(muxer, io, url, flags, options);
    if (flags & AVIO_FLAG_WRITE) {
        gfUploadOpened(uploads->listener, result < 0 ? NULL : *io, (char *)url, result);
    }
    return result;
}

static int close_upload(AVFormatContext *muxer, AVIOContext *io) {
    gf_uploads *uploads = muxer->opaque;
    return gfCloseUpload(uploads->listener, io);
}

void gf_uploads_watch(AVFormatContext *muxer, gf_uploads *uploads) {
    uploads->open = muxer->io_open;
    muxer->opaque = uploads;
    muxer->io_open = open_upload;
    muxer->io_close2 = close_upload;
}
