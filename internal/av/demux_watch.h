// A watchdog for the inputs of every protocol, whose own timeouts differ, or are missing.
#pragma once

#include <pthread.h>

#include "av.h"

typedef struct {
    // Microseconds that a call may wait with no byte arriving.
    int64_t patience;
    // While this is set, the input waits for a peer to connect, which may take any time.
    bool listening;
    bool expired;

    AVIOInterruptCB cancelled;
    int (*open)(AVFormatContext *, AVIOContext **, const char *, int, AVDictionary **);
    AVIOContext *io;
    pthread_t caller;
    int64_t bytes, waited, looked;
} gf_watchdog;

// Puts a watchdog in front of the interrupt of a context that is not yet open. It may return NULL.
gf_watchdog *gf_watchdog_new(AVFormatContext *format, int64_t patience, bool listening);

// Starts the wait again, for a call that this thread is about to make.
void gf_watchdog_arm(gf_watchdog *watchdog);

// Closes the connection, after the context has been closed.
void gf_watchdog_free(gf_watchdog *watchdog);
