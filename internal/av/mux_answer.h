// The answer to an HTTP upload. libav would take its first line for the length of a chunk, so it is copied as
// it comes from the socket, or from the TLS library.
#pragma once

#include "av.h"

typedef struct {
    char text[4096];
    int length;
} gf_answer;

void gf_answer_install(void);

// Sends the last chunk of an upload. Returns false for any other connection, and for one that has failed.
bool gf_answer_ask(AVIOContext *io);

// Adds to the answer, and returns whether there may be more.
bool gf_answer_read(AVIOContext *io, gf_answer *answer);
