// Filters such as movie read media by themselves, with no timeout and no way to be interrupted, and pass over
// what is missing. Within a claim, their calls go to a Demuxer.
#pragma once

#include "av.h"

void gf_filter_input_install(void);

// Logs an error as libav would have.
void gf_filter_input_complain(const char *text);
