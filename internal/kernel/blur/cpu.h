// Blurring on the CPU. Each lane has a line of its own, which is filtered in place in scratch.
#pragma once

#include "lines.h"

// The wide lanes hold the even narrow ones, and then the odd ones.
INLINE Pair add_words(Pair sums, I16 words) {
#if LANES == 1
    return (Pair){sums.first + words, 0};
#else
    return (Pair){sums.first + ((I32)((U32)words << 16) >> 16), sums.second + ((I32)words >> 16)};
#endif
}

INLINE I16 window_means(Pair sums, Box box) {
    I32 even = window_mean(sums.first, box);
    return (I16)(LANES == 1 ? even : even | window_mean(sums.second, box) << 16);
}

// Each mean takes the place of the sample that has just left the window, so the line moves back by radius
// + 1. Its places are `step` apart.
FUNCTION void slide_box(I16 *line, ptrdiff_t step, int length, Box box) {
    int radius = box.radius;
    Pair sums = {splat_i32(0), splat_i32(0)};
    for (int i = 0; i < radius; i++) {
        line[(-1 - i) * step] = line[i * step];
        line[(length + i) * step] = line[(length - 1 - i) * step];
        sums = add_words(sums, line[i * step] << 1);
    }
    I16 *tail = line - (radius + 1) * step, *head = line + radius * step;
    sums = add_words(sums, *tail = *head);
#ifdef OVERRIDES
    if (box.reciprocal) {
        U16 sum = (U16)((U32)sums.first | (U32)sums.second << 16),
            reciprocal = (U16)splat_words(box.reciprocal);
#pragma GCC unroll 4
        for (int i = 0; i < length; i++, head += step, tail += step) {
            sum += (U16)(*head - *tail);
            *tail = (I16)multiply_rounding_u16(sum, reciprocal);
        }
        return;
    }
#endif
    for (int i = 0; i < length; i++, head += step, tail += step) {
        sums = add_words(sums, *head - *tail);
        *tail = window_means(sums, box);
    }
}

// Every other pass goes backwards, which moves the line to where it was. It returns where the line is.
INLINE I16 *blur_by_box(I16 *line, const BlurArgs *args) {
    I16 *moved = line - args->box.radius - 1;
    for (int pass = 0; pass < args->passes; pass++)
        slide_box(pass % 2 ? moved + args->length - 1 : line, pass % 2 ? -1 : 1, args->length, args->box);
    return args->passes % 2 ? moved : line;
}

INLINE void recurse(I16 *line, int step, int segments, I16 share, const I16 left[SEGMENT]) {
    I16 result = *line;
    for (; segments > 0; segments--, line += step * SEGMENT) {
        I16 level = *line, difference = result - level;
        EACH (i, 0, SEGMENT) {
            if (i > 0)
                level = approach(level, line[i * step], share);
            line[i * step] = result = with_carry(level, difference, left[i]);
        }
    }
}

// The way back starts with the last result, which fills the last segment.
FUNCTION I16 *blur_recursively(I16 *line, const BlurArgs *args) {
    int length = args->length, segments = (length + SEGMENT - 1) / SEGMENT, end = segments * SEGMENT;
    I16 share = splat_i16(args->recursion.share), left[SEGMENT];
    for (int i = 0; i < SEGMENT; i++)
        left[i] = splat_i16(args->recursion.left[i]);
    for (int i = length; i < end; i++)
        line[i] = line[length - 1];
    for (int pass = 0; pass < args->passes; pass++) {
        recurse(line, 1, segments, share, left);
        for (int i = length; i < end; i++)
            line[i] = line[length - 1];
        recurse(line + end - 1, -1, segments, share, left);
    }
    return line;
}

FUNCTION void run_blur(const BlurArgs *args, int from, int to) {
    int radius = args->box.radius, components = args->components;
    int at_once = args->vertical ? 2 * WORD_LANES : WORD_LANES;
    int end = min_int(to * BLUR_STRIP, args->lines / components);
    I16 *scratch = (I16 *)(uintptr_t)args->scratch + 2 * radius + 1;
    for (int first = from * BLUR_STRIP; first < end; first += at_once) {
        Strip strip = {
            first, min_int(at_once, end - first), {scratch, scratch + scratch_places(args->length, radius)}};
        move_strip(args, strip, false);
        for (int i = 0; i < (args->vertical ? 2 : components); i++)
            if (!is_kept(args, i))
                strip.lines[i] =
                    radius ? blur_by_box(strip.lines[i], args) : blur_recursively(strip.lines[i], args);
        move_strip(args, strip, true);
    }
}
