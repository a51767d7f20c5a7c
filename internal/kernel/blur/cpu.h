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

// Each mean takes the place of the sample that has just left the window, so the lines move back by radius
// + 1. The step is 1 or -1.
FUNCTION void slide_box(Levels *lines, ptrdiff_t step, int length, Box box) {
    int radius = box.radius;
    Levels *tail = lines - (radius + 1) * step, *head = lines + radius * step;
    Pair sums[2];
    *tail = *head;
    EACH (k, 0, 2)
        sums[k] = add_words((Pair){splat_i32(0), splat_i32(0)}, head->of[k]);
    for (int i = 0; i < radius; i++) {
        lines[(-1 - i) * step] = lines[i * step];
        lines[(length + i) * step] = lines[(length - 1 - i) * step];
        EACH (k, 0, 2)
            sums[k] = add_words(sums[k], lines[i * step].of[k] << 1);
    }
#ifdef OVERRIDES
    if (box.reciprocal) {
        U16 narrow[2], reciprocal = (U16)splat_words(box.reciprocal);
        EACH (k, 0, 2)
            narrow[k] = (U16)((U32)sums[k].first | (U32)sums[k].second << 16);
#pragma GCC unroll 2
        for (int i = 0; i < length; i++, head += step, tail += step) {
            EACH (k, 0, 2) {
                narrow[k] += (U16)(head->of[k] - tail->of[k]);
                tail->of[k] = (I16)multiply_rounding_u16(narrow[k], reciprocal);
            }
        }
        return;
    }
#endif
    for (int i = 0; i < length; i++, head += step, tail += step) {
        EACH (k, 0, 2) {
            sums[k] = add_words(sums[k], head->of[k] - tail->of[k]);
            tail->of[k] = window_means(sums[k], box);
        }
    }
}

// Every other pass goes backwards, which moves the lines to where they were. It returns where they are.
FUNCTION Levels *blur_by_box(Levels *lines, const BlurArgs *args) {
    Levels *moved = lines - args->box.radius - 1;
    for (int pass = 0; pass < args->passes; pass++)
        slide_box(pass % 2 ? moved + args->length - 1 : lines, pass % 2 ? -1 : 1, args->length, args->box);
    return args->passes % 2 ? moved : lines;
}

INLINE void recurse(Levels *lines, int step, int segments, Levels share, const Levels left[SEGMENT]) {
    Levels result = *lines;
    for (; segments > 0; segments--, lines += step * SEGMENT) {
        I16 level[2], difference[2];
        EACH (k, 0, 2)
            level[k] = lines->of[k], difference[k] = result.of[k] - level[k];
        EACH (i, 0, SEGMENT) {
            EACH (k, 0, 2) {
                if (i > 0)
                    level[k] = approach(level[k], lines[i * step].of[k], share.of[k]);
                lines[i * step].of[k] = result.of[k] = with_carry(level[k], difference[k], left[i].of[k]);
            }
        }
    }
}

// Each sweep fills the last segment with the end of the line. A line that is kept goes all the way to each
// sample.
FUNCTION void blur_recursively(Levels *lines, const BlurArgs *args) {
    int length = args->length, segments = (length + SEGMENT - 1) / SEGMENT, end = segments * SEGMENT;
    Levels share, left[SEGMENT];
    EACH (k, 0, 2) {
        share.of[k] = splat_i16(is_kept(args, k) ? INT16_MAX : args->recursion.share);
        for (int i = 0; i < SEGMENT; i++)
            left[i].of[k] = splat_i16(is_kept(args, k) ? 0 : args->recursion.left[i]);
    }
    for (int sweep = 0; sweep < 2 * args->passes; sweep++) {
        for (int i = length; i < end; i++)
            lines[i] = lines[length - 1];
        if (sweep % 2)
            recurse(lines + end - 1, -1, segments, share, left);
        else
            recurse(lines, 1, segments, share, left);
    }
}

FUNCTION void run_blur(const BlurArgs *args, int from, int to) {
    int at_once = 2 * WORD_LANES / args->components,
        end = min_int(to * BLUR_STRIP, args->lines / args->components);
    Levels *scratch = (Levels *)(uintptr_t)args->scratch + 2 * args->box.radius + 1;
    for (int first = from * BLUR_STRIP; first < end; first += at_once) {
        Strip strip = {first, min_int(at_once, end - first), scratch};
        move_strip(args, strip, false);
        if (args->box.radius)
            strip.places = blur_by_box(scratch, args);
        else
            blur_recursively(scratch, args);
        move_strip(args, strip, true);
    }
}
