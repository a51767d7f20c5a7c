#pragma once

#include <stdint.h>

void gf_log_install(void);

// Tags what the calling thread logs from now on, and returns the tag that it had. Zero is no tag.
uintptr_t gf_log_capture(uintptr_t capture);

// Likewise names the owner of what the calling thread logs.
uintptr_t gf_log_claim(uintptr_t owner);
uintptr_t gf_log_owner(void);
