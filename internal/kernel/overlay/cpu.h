// The overlay on the CPU, alone and with the chroma key of its top.
#pragma once

#include "../key/cpu.h"
#include "rows.h"

typedef struct {
    int from, to;
} Range;

// The part of [0, size) that something of the given length covers from position on.
FUNCTION Range covered(int size, int position, int length) {
    return (Range){clamp_int(position, 0, size), clamp_int(position + length, 0, size)};
}

// The part of main that the top covers, in samples of one plane.
typedef struct {
    Range columns, rows;
} Area;

FUNCTION Area luma_area(const OverlayArgs *args) {
    return (Area){covered(args->main.width, args->x, args->top.width),
                  covered(args->main.height, args->y, args->top.height)};
}

FUNCTION Area chroma_area(const OverlayArgs *args) {
    const Layout *layout = &args->main.layout;
    return (Area){
        covered(chroma_width(&args->main), args->x >> layout->chroma_shift_x, chroma_width(&args->top)),
        covered(chroma_height(&args->main), args->y >> layout->chroma_shift_y, chroma_height(&args->top))};
}

// Between pictures that lie alike within their pages, glibc's memcpy goes backwards through each row. Nothing
// is then prefetched, and it takes twice as long.
INLINE void copy_forwards(uint8_t *dst, const uint8_t *src, int count) {
#ifdef OVERRIDES
    if (count >= VECTOR_BYTES) {
        FOR_EACH_STRIDE (x, count, VECTOR_BYTES)
            store_packed(dst + x, load_ahead(src + x));
        return;
    }
#endif
    memcpy(dst, src, count);
}

FUNCTION void copy_around(Plane dst, Plane src, Area area, Range strip, int width, size_t bytes) {
    for (int y = strip.from; y < strip.to; y++) {
        Range gap = y >= area.rows.from && y < area.rows.to ? area.columns : (Range){width, width};
        copy_forwards(byte_at(dst, 0, y), byte_at(src, 0, y), gap.from * bytes);
        copy_forwards(byte_at(dst, gap.to * bytes, y), byte_at(src, gap.to * bytes, y),
                      (width - gap.to) * bytes);
    }
}

FUNCTION void copy_uncovered(const OverlayArgs *args, Range strip) {
    const Image *main = &args->main, *dst = &args->dst;
    int bytes = sample_bytes(main->layout.depth), shift = main->layout.chroma_shift_y;
    Range luma_strip = {strip.from << shift, min_int(strip.to << shift, main->height)};
    copy_around(dst->y, main->y, luma_area(args), luma_strip, main->width, bytes);
    copy_around(dst->u, main->u, chroma_area(args), strip, chroma_width(main),
                bytes << main->layout.interleaved);
    if (!main->layout.interleaved)
        copy_around(dst->v, main->v, chroma_area(args), strip, chroma_width(main), bytes);
}

// Part of one row of chroma that both images have, and the luma that goes with it.
typedef struct {
    const OverlayArgs *args;
    int x, y, count;  // In chroma samples of main.
    int top_x, top_y; // The same place in the top.
} Span;

// The span's pixels in a full-sized plane of the top.
FUNCTION Plane top_pixels(const Span *span, Plane plane) {
    const Layout *layout = &span->args->top.layout;
    int offset = (span->top_x << layout->chroma_shift_x) * sample_bytes(layout->depth);
    return (Plane){(uintptr_t)byte_at(plane, offset, span->top_y << layout->chroma_shift_y), plane.stride};
}

// Alpha starts at the span's first pixel. It has no address if the top is opaque.
FUNCTION void blend_luma(const Span *span, Plane alpha) {
    const OverlayArgs *args = span->args;
    const Layout *layout = &args->main.layout;
    Area area = luma_area(args);
    int bytes = sample_bytes(layout->depth);
    int x = span->x << layout->chroma_shift_x, y = span->y << layout->chroma_shift_y;
    int width = min_int(span->count << layout->chroma_shift_x, area.columns.to - x);
    int height = min_int(1 << layout->chroma_shift_y, area.rows.to - y);
    Move move = {bytes, args->top.layout.padding, layout->padding};
    for (int row = 0; row < height; row++) {
        uint8_t *dst = byte_at(args->dst.y, x * bytes, y + row);
        const uint8_t *top = byte_at(top_pixels(span, args->top.y), 0, row);
        if (alpha.address)
            blend_row(dst, byte_at(args->main.y, x * bytes, y + row), top, byte_at(alpha, 0, row), width,
                      layout->depth, move);
        else
            move_samples(dst, top, width, move);
    }
}

FUNCTION void blend_chroma(const Span *span, const uint8_t *alpha) {
    const OverlayArgs *args = span->args;
    int depth = args->main.layout.depth, bytes = sample_bytes(depth), count = span->count;
    Chroma dst = chroma_at(&args->dst, span->x, span->y), main = chroma_at(&args->main, span->x, span->y);
    Scratch arranged, alpha_pairs;
    Chroma top = arrange_chroma(chroma_at(&args->top, span->top_x, span->top_y), count, bytes,
                                main.interleaved, &arranged);
    Move move = {bytes, 0, main.padding};
    if (main.interleaved) {
        interleave(alpha_pairs.bytes, alpha, alpha, count, (Move){bytes, 0, 0});
        blend_row(dst.u, main.u, top.u, alpha_pairs.bytes, 2 * count, depth, move);
    } else {
        blend_row(dst.u, main.u, top.u, alpha, count, depth, move);
        blend_row(dst.v, main.v, top.v, alpha, count, depth, move);
    }
}

// The mean alpha of each of the span's blocks. A block at the top's edge repeats what it has.
FUNCTION const uint8_t *chroma_alpha(const Span *span, Plane alpha, Scratch *means) {
    const Image *top = &span->args->top;
    const uint8_t *upper = byte_at(alpha, 0, 0);
    if (!top->layout.chroma_shift_x)
        return upper;
    bool has_lower = top->layout.chroma_shift_y && 2 * span->top_y + 1 < top->height;
    const uint8_t *lower = byte_at(alpha, 0, has_lower);
    int whole = min_int(span->count, top->width / 2 - span->top_x), bytes = sample_bytes(top->layout.depth);
    WITH_SAMPLE_BYTES(top->layout.depth, block_means, means->bytes, upper, lower, whole);
    if (whole < span->count) {
        uint32_t sum = get_sample(upper, 2 * whole, bytes) + get_sample(lower, 2 * whole, bytes);
        put_sample(means->bytes, whole, bytes, sum / 2);
    }
    return means->bytes;
}

FUNCTION void overlay_opaque(const Span *span) {
    const OverlayArgs *args = span->args;
    blend_luma(span, (Plane){0, 0});
    move_chroma(chroma_at(&args->dst, span->x, span->y), chroma_at(&args->top, span->top_x, span->top_y),
                span->count, sample_bytes(args->top.layout.depth));
}

FUNCTION void overlay_with_alpha(const Span *span) {
    Plane alpha = top_pixels(span, span->args->top.a);
    Scratch means;
    blend_luma(span, alpha);
    blend_chroma(span, chroma_alpha(span, alpha, &means));
}

// A keyed block has one alpha, which is therefore its mean too.
FUNCTION void overlay_keyed(const Span *span, Keyer *keyer) {
    const Layout *layout = &span->args->top.layout;
    Scratch alpha, spread;
    keyer->upcoming[0] = row_of_blocks(&span->args->main, span->x, span->y + 1, span->count);
    keyer->upcoming[1] = row_of_blocks(&span->args->dst, span->x, span->y + 1, span->count);
    key_row(keyer, alpha.bytes);
    spread_over_pixels(spread.bytes, alpha.bytes, span->count << layout->chroma_shift_x, layout);
    blend_luma(span, (Plane){(uintptr_t)spread.bytes, 0});
    blend_chroma(span, alpha.bytes);
}

// Does the span and those below it, up to row end.
FUNCTION void overlay_tile(Span span, int end, const KeyParams *key) {
    Keyer keyer;
    if (key)
        start_keyer(&keyer, &span.args->top, key, span.top_x, span.top_y, span.count);
    for (; span.y < end; span.y++, span.top_y++) {
        if (key)
            overlay_keyed(&span, &keyer);
        else if (span.args->top.layout.alpha)
            overlay_with_alpha(&span);
        else
            overlay_opaque(&span);
    }
}

FUNCTION void overlay_strip(const OverlayArgs *args, const KeyParams *key, Range strip) {
    if (args->dst.y.address != args->main.y.address)
        copy_uncovered(args, strip);
    const Layout *layout = &args->main.layout;
    Area area = chroma_area(args);
    int y = max_int(strip.from, area.rows.from), end = min_int(strip.to, area.rows.to);
    for (int x = area.columns.from; x < area.columns.to && y < end; x += TILE) {
        Span span = {
            .args = args,
            .x = x,
            .y = y,
            .count = min_int(TILE, area.columns.to - x),
            .top_x = x - (args->x >> layout->chroma_shift_x),
            .top_y = y - (args->y >> layout->chroma_shift_y),
        };
        overlay_tile(span, end, key);
    }
}

FUNCTION void run_overlay(const OverlayArgs *args, int from, int to) {
    overlay_strip(args, NULL, (Range){from, to});
}

FUNCTION void run_key_overlay(const KeyOverlayArgs *args, int from, int to) {
    overlay_strip(&args->overlay, &args->key, (Range){from, to});
}
