// The callbacks through which libav reads, writes and is interrupted.
#pragma once

#include "av.h"

// A callback that asks the Go context behind the handle whether to give up.
AVIOInterruptCB gf_interrupt(uintptr_t *context);

// Reads from a pipe, and gives up when the interrupt says so, which libav's own reader cannot do.
AVIOContext *gf_pipe_open(int descriptor, AVIOInterruptCB interrupt);
// Read from the Go io.Reader behind the handle, and write to the io.Writer. One that seeks is an io.Seeker
// too.
AVIOContext *gf_reader_open(uintptr_t reader, bool seeks);
AVIOContext *gf_writer_open(uintptr_t writer, bool seeks);
// Frees any of them, or does nothing to NULL.
void gf_io_close(AVIOContext *io);

// Returns the position of the first byte that a reader still has in its buffer.
static inline int64_t gf_io_oldest(const AVIOContext *io) {
    return io->pos - (io->buf_end - io->buffer);
}

// Has a muxer that writes to Go get from there whatever it opens, as it does to move its index to the front.
void gf_writer_reopens(AVFormatContext *muxer);
