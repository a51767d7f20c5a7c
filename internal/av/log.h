#pragma once

#include <stdint.h>

// Sets libav's callback, and keeps it: one that any other code sets later gets only the lines that are not
// ours.
void gf_log_install(void);

// Forgets that callback, and the level that was set with it.
void gf_log_restore(void);

void gf_log_set_level(int level);

// Returns the place of the tag for what the calling thread logs. Zero is no tag.
uintptr_t *gf_log_capture(void);

// Names the owner of what the calling thread logs from now on, and returns the one that it had.
uintptr_t gf_log_claim(uintptr_t owner);
uintptr_t gf_log_owner(void);

// Between these, all that this thread logs goes into a text, which the caller frees.
void gf_transcript_begin(void);
char *gf_transcript_end(void);
