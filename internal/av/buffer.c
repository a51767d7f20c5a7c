#include "_cgo_export.h"
#include "av.h"

static void release_wrapped(void *release, uint8_t *data) {
    (void)data;
    gfReleaseBuffer((uintptr_t)release);
}

AVBufferRef *gf_buffer_wrap(uintptr_t address, size_t size, uintptr_t release) {
    return av_buffer_create((uint8_t *)address, size, release_wrapped, (void *)release, 0);
}
