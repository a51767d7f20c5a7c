// libav has no one hook for its files: io_open misses renames, the protocols that wrap others, several
// muxers and every filter. So its own calls of the C library are brought to the gate. On a thread with no
// owner they go on as they were.
#pragma once

#include <stdbool.h>

// Returns false if libav cannot be made to pass the gate, as when it is linked statically.
bool gf_files_install(void);
