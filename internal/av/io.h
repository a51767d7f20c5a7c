// The callbacks through which libav reads, writes and is interrupted.
#pragma once

#include "av.h"

// A callback that asks the Go context behind the handle whether to give up.
AVIOInterruptCB gf_interrupt(uintptr_t *context);

// Reads from a pipe, and gives up when the interrupt says so, which libav's own reader cannot do.
AVIOContext *gf_pipe_open(int descriptor, AVIOInterruptCB interrupt);
// Writes to the Go io.Writer behind the handle.
AVIOContext *gf_writer_open(uintptr_t writer);
// Frees either, or does nothing to NULL.
void gf_io_close(AVIOContext *io);
