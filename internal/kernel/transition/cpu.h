// Transitions on the CPU. A row falls into spans in which each splice reads one plane.
#pragma once

#include "../lanes/share.h"
#include "../shape/cpu/row.h"
#include "transition.h"

// Returns where a splice reads the sample at x, and lowers `end` to where it changes planes.
INLINE const uint8_t *spliced_span(const TransitionArgs *args, const Splice *splice, int x, int y, int *end) {
    const Region *window = &splice->window;
    int bytes = sample_bytes(args->layout.depth);
    bool crosses = y >= window->top && y < window->bottom && x < window->right;
    if (crosses)
        *end = min_int(*end, x < window->left ? window->left : window->right);
    if (crosses && x >= window->left)
        return byte_at(args->first, (x + splice->first_x) * bytes, y + splice->first_y);
    return byte_at(args->second, (x + splice->second_x) * bytes, y + splice->second_y);
}

INLINE void mix_byte_span(uint8_t *dst, const uint8_t *a, const uint8_t *b, int count, int share) {
    int x = 0;
#ifdef OVERRIDES
    for (Packed shares = splat_words(share * 0x101); x <= count - VECTOR_BYTES; x += VECTOR_BYTES)
        store_ahead(dst + x, interpolate_bytes(load_ahead(a + x), load_ahead(b + x), shares));
#endif
    FILL_ROW(dst + x, count - x, 1, at,
             interpolate_by_share(load_samples(a + x, at, 1), load_samples(b + x, at, 1), splat_i32(share)));
}

INLINE void mix_span(TransitionArgs args, uint8_t *dst, const uint8_t *a, const uint8_t *b, int count,
                     bool curved, int bytes) {
    FILL_ROW(dst, count, bytes, at,
             mix_samples(visible(stream_samples(a, at, bytes), &args.layout, bytes),
                         visible(stream_samples(b, at, bytes), &args.layout, bytes), &args, curved)
                 << (bytes == 1 ? 0 : args.layout.padding));
}

FUNCTION void run_transition(const TransitionArgs *args, int from, int to) {
    int depth = args->layout.depth, bytes = sample_bytes(depth);
    for (int y = from; y < to; y++) {
        for (int x = 0, end; x < args->dst.width; x = end) {
            end = args->dst.width;
            const uint8_t *a = spliced_span(args, &args->splices[0], x, y, &end);
            const uint8_t *b = spliced_span(args, &args->splices[1], x, y, &end);
            uint8_t *dst = byte_at(args->dst.plane, x * bytes, y);
            if (args->kind == MIX_BYTES)
                mix_byte_span(dst, a, b, end - x, args->share);
            else if (args->kind == MIX_LINEAR)
                WITH_SAMPLE_BYTES(depth, mix_span, *args, dst, a, b, end - x, false);
            else if (args->kind == MIX_CURVED)
                WITH_SAMPLE_BYTES(depth, mix_span, *args, dst, a, b, end - x, true);
            else if (dst != a)
                memcpy(dst, a, (size_t)(end - x) * bytes);
        }
    }
}
