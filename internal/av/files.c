#define _GNU_SOURCE
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "_cgo_export.h"
#include "log.h"
#include "redirect.h"

// Go returns a failure as its negative number.
static ssize_t with_errno(ssize_t result) {
    if (result >= 0) {
        return result;
    }
    errno = -result;
    return -1;
}

static int gated_open(const char *path, int flags, ...) {
    mode_t mode = 0;
    if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE) {
        va_list rest;
        va_start(rest, flags);
        mode = va_arg(rest, mode_t);
        va_end(rest);
    }
    uintptr_t owner = gf_log_owner();
    return owner ? with_errno(gfOpenFile(owner, (char *)path, flags, mode)) : open(path, flags, mode);
}

static ssize_t gated_write(int descriptor, const void *data, size_t size) {
    ssize_t result;
    bool gated = gfWriteFile(gf_log_owner(), descriptor, (void *)data, size, &result);
    return gated ? with_errno(result) : write(descriptor, data, size);
}

static int gated_close(int descriptor) {
    return gfIsGatedFile(descriptor) ? with_errno(gfCloseFile(descriptor)) : close(descriptor);
}

static int gated_rename(const char *from, const char *to) {
    uintptr_t owner = gf_log_owner();
    return owner ? with_errno(gfRenameFile(owner, (char *)from, (char *)to)) : rename(from, to);
}

static int gated_unlink(const char *path) {
    uintptr_t owner = gf_log_owner();
    return owner ? with_errno(gfRemoveFile(owner, (char *)path)) : unlink(path);
}

// Files that are diverted from the disk need no folders. libav tries to remove each file as one.
static int gated_mkdir(const char *path, mode_t mode) {
    return gf_log_owner() && gfDivertsFiles(gf_log_owner()) ? 0 : mkdir(path, mode);
}

static int gated_rmdir(const char *path) {
    return gf_log_owner() && gfDivertsFiles(gf_log_owner()) ? with_errno(-ENOTDIR) : rmdir(path);
}

static int gated_mkstemp(char *pattern) {
    int descriptor = mkstemp(pattern);
    if (descriptor >= 0 && gf_log_owner()) {
        gfNoteScratchFile(gf_log_owner(), pattern);
    }
    return descriptor;
}

static ssize_t stream_read(void *descriptor, char *data, size_t size) {
    return read((intptr_t)descriptor, data, size);
}

static ssize_t stream_write(void *descriptor, const char *data, size_t size) {
    ssize_t written = gated_write((intptr_t)descriptor, data, size);
    return written < 0 ? 0 : written;
}

static int stream_seek(void *descriptor, off_t *offset, int whence) {
    *offset = lseek((intptr_t)descriptor, *offset, whence);
    return *offset < 0 ? -1 : 0;
}

static int stream_close(void *descriptor) {
    return gated_close((intptr_t)descriptor);
}

// The C library's own stream would write behind the gate's back, and few callers look for its errors.
static FILE *gated_fdopen(int descriptor, const char *mode) {
    const cookie_io_functions_t functions = {stream_read, stream_write, stream_seek, stream_close};
    return gfIsGatedFile(descriptor) ? fopencookie((void *)(intptr_t)descriptor, mode, functions)
                                     : fdopen(descriptor, mode);
}

static FILE *gated_fopen(const char *path, const char *mode) {
    if (!gf_log_owner()) {
        return fopen(path, mode);
    }
    int access = strchr(mode, '+') ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    int creation = mode[0] == 'w' ? O_CREAT | O_TRUNC : mode[0] == 'a' ? O_CREAT | O_APPEND : 0;
    int descriptor = gated_open(path, access | creation, 0666);
    FILE *stream = descriptor < 0 ? NULL : gated_fdopen(descriptor, mode);
    if (descriptor >= 0 && !stream) {
        gated_close(descriptor);
    }
    return stream;
}

typedef struct {
    void *(*run)(void *);
    void *argument;
    uintptr_t owner;
} thread_start;

static void *run_owned(void *opaque) {
    thread_start start = *(thread_start *)opaque;
    free(opaque);
    gf_log_claim(start.owner);
    return start.run(start.argument);
}

static int owned_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                                void *argument) {
    thread_start *start = malloc(sizeof *start);
    if (!start) {
        return EAGAIN;
    }
    *start = (thread_start){run, argument, gf_log_owner()};
    int result = pthread_create(thread, attributes, run_owned, start);
    if (result) {
        free(start);
    }
    return result;
}

static const gf_redirection opening[] = {
    {"open", gated_open},       {"open64", gated_open}, {"__open_2", gated_open},
    {"__open64_2", gated_open}, {"fopen", gated_fopen}, {"fopen64", gated_fopen},
};

static const gf_redirection others[] = {
    {"fdopen", gated_fdopen},     {"write", gated_write},
    {"close", gated_close},       {"rename", gated_rename},
    {"unlink", gated_unlink},     {"mkstemp", gated_mkstemp},
    {"mkstemp64", gated_mkstemp}, {"pthread_create", owned_pthread_create},
    {"mkdir", gated_mkdir},       {"rmdir", gated_rmdir},
};

// These open the files that options name. Others, such as fontconfig and the CUDA driver, keep caches.
static const char *const libraries[] = {
    "libavformat", "libavfilter", "libavcodec", "libavdevice", "libx264",    "libx265",
    "libxvidcore", "libaom",      "libSvtAv1",  "libvmaf",     "libvidstab", "libavutil",
};

bool gf_files_install(void) {
    enum { COUNT = sizeof libraries / sizeof *libraries };
    // No file may come from the gate before its close would go back there.
    for (size_t i = 0; i < COUNT; i++) {
        gf_redirect(libraries[i], others, sizeof others / sizeof *others);
    }
    int changed = 0;
    for (size_t i = 0; i < COUNT; i++) {
        changed = gf_redirect(libraries[i], opening, sizeof opening / sizeof *opening);
    }
    return changed > 0; // of libavutil, which opens files for the rest of libav
}
