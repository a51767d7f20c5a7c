#include "_cgo_export.h"
#include "av.h"

enum { SMALLEST_PAGE = 4096, OVERREAD = 64 };

static void release_wrapped(void *release, uint8_t *data) {
    (void)data;
    gfReleaseBuffer((uintptr_t)release);
}

AVBufferRef *gf_buffer_wrap(uintptr_t address, size_t size, uintptr_t release, int flags) {
    return av_buffer_create((uint8_t *)address, size, release_wrapped, (void *)release, flags);
}

// Its address marks a buffer that holds a whole frame.
static uint8_t held_frame;

static void free_held_frame(void *frame, uint8_t *data) {
    (void)data;
    av_frame_free((AVFrame **)&frame);
}

// All of the source is kept, since a buffer from a CUDA pool must not outlive its frames context.
AVBufferRef *gf_buffer_of_frame(const AVFrame *source) {
    AVFrame *held = av_frame_clone(source);
    AVBufferRef *buffer =
        held ? av_buffer_create(&held_frame, 0, free_held_frame, held, AV_BUFFER_FLAG_READONLY) : NULL;
    if (!buffer) {
        av_frame_free(&held);
    }
    return buffer;
}

// Reading on from end is safe within one of the frame's buffers, or within the same page.
static bool may_end_at(const AVFrame *frame, uintptr_t end) {
    for (int i = 0; i < AV_NUM_DATA_POINTERS && frame->buf[i]; i++) {
        const AVBufferRef *buffer = frame->buf[i];
        if (buffer->data == &held_frame && !may_end_at(av_buffer_get_opaque(buffer), end)) {
            return false;
        }
        uintptr_t start = (uintptr_t)buffer->data;
        if (start <= end && end + OVERREAD <= start + buffer->size) {
            return false;
        }
    }
    return (end - 1) / SMALLEST_PAGE != (end - 1 + OVERREAD) / SMALLEST_PAGE;
}

int gf_frame_lacks_margin(const AVFrame *frame) {
    if (frame->width == 0 || frame->hw_frames_ctx) {
        return false;
    }
    const AVPixFmtDescriptor *descriptor = av_pix_fmt_desc_get(frame->format);
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        int shift = plane == 1 || plane == 2 ? descriptor->log2_chroma_h : 0;
        ptrdiff_t last_row = (ptrdiff_t)(AV_CEIL_RSHIFT(frame->height, shift) - 1) * frame->linesize[plane];
        int row_bytes = av_image_get_linesize(frame->format, frame->width, plane);
        if (may_end_at(frame, (uintptr_t)frame->data[plane] + FFMAX(last_row, 0) + row_bytes)) {
            return true;
        }
    }
    return false;
}
