// Sends a library's calls of the C library elsewhere, as a dynamic linker would for a preloaded one.
#pragma once

#include <stddef.h>

typedef struct {
    const char *symbol;
    void *replacement;
} gf_redirection;

// Changes the loaded library whose file's name starts with prefix. Returns how many of its imports that was.
int gf_redirect(const char *prefix, const gf_redirection *redirections, size_t count);
