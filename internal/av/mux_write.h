// Where a muxer's bytes go.
#pragma once

#include "av.h"

// Writes to the Go io.Writer behind the handle.
AVIOContext *gf_writer_open(uintptr_t writer);
void gf_writer_close(AVIOContext *io);

// Empties the queue that interleaves the streams, the format's own buffers, and those of the file.
int gf_muxer_flush(AVFormatContext *muxer);
