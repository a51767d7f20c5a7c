// The files that a muxer sends to a server by itself, whose failures many muxers pass over.
#pragma once

#include "av.h"

typedef struct {
    // The Go value that hears of each file.
    uintptr_t listener;
    int (*open)(AVFormatContext *, AVIOContext **, const char *, int, AVDictionary **);
} gf_uploads;

// The muxer hands this on to those that it makes. uploads must outlive them.
void gf_uploads_watch(AVFormatContext *muxer, gf_uploads *uploads);
