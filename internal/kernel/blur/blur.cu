// Blurring on a GPU. A CUDA block holds some whole lines in shared memory through all passes, and each thread
// has a run of one. In a pass the threads first work alone, then one for each line works out what every run
// carries over from those before it, and then all add that.
#include "../shape/gpu/quads.h"
#include "blur.h"

enum {
    // A spare word after each run spreads the threads of a warp over the banks.
    RUN_SLOTS = BLUR_RUN + 2,
    RUN_SEGMENTS = BLUR_RUN / SEGMENT,
};

struct Shared {
    int16_t levels[MOST_BLUR_THREADS * RUN_SLOTS];
    int32_t carries[2 * MOST_BLUR_THREADS];
};

// The threads of a block are its runs across and its lines down.
DEVICE int slot_of(int line, uint32_t place) {
    return line * block_size().x * RUN_SLOTS + place + place / BLUR_RUN * (RUN_SLOTS - BLUR_RUN);
}

DEVICE int thread_number() {
    return thread_index().y * block_size().x + thread_index().x;
}

// Spare lines of the last block repeat another, and are not stored.
template <class Sample, bool STORES> DEVICE void move_lines(const BlurArgs &args, Shared &shared) {
    int lines = block_size().y, first = block_index().x * lines, shift = args.components - 1,
        extra = extra_bits(&args);
    Region all = {0, first >> shift, args.length << shift, (first + lines) >> shift};
    Index2 end = {all.right, args.lines >> shift};
    if (args.vertical)
        all = {first, 0, first + lines, args.length}, end = {min_int(first + lines, args.lines), args.length};
    auto slot = [&](int x, int y) {
        return args.vertical ? slot_of(x, y) : slot_of((y << shift) + (x & shift), x >> shift);
    };
    uint32_t width = all.right - all.left, across = (width + QUAD - 1) / QUAD,
             threads = block_size().x * lines;
    uint32_t x = thread_number() % across, y = thread_number() / across;
#pragma nounroll
    while (int(y) < all.bottom - all.top) {
        Index2 at = {all.left + int(x) * QUAD, all.top + int(y)};
        Quad quad;
        if (!STORES)
            quad = load_quad<Sample>(args.src, args.layout, {at.x, min_int(at.y, end.y - 1)}, end.x, 1);
        EACH (i, 0, QUAD) {
            int16_t &level = shared.levels[slot(min_int(x * QUAD + i, width - 1), y)];
            if (STORES)
                quad.samples[i] = blurred_sample(level, extra, args.layout.depth);
            else
                level = quad.samples[i] << extra;
        }
        if (STORES && at.y < end.y)
            store_quad<Sample>(args.dst, args.layout, at, end.x, quad);
        x += threads % across, y += threads / across;
        if (x >= across)
            x -= across, y++;
    }
}

// The sum of the window at a place is that before the line's start, plus all that has entered and less all
// that has left.
DEVICE void slide_box(const BlurArgs &args, Shared &shared) {
    int runs = block_size().x, first = thread_index().x * BLUR_RUN, radius = args.box.radius,
        last = args.length - 1;
    int sums[BLUR_RUN], sum = 0, opening = 0, number = thread_number();
    auto level = [&](int place) { return shared.levels[slot_of(thread_index().y, place)]; };
    EACH (i, 0, BLUR_RUN) {
        int head = min_int(first + i, last) + radius, tail = head - 2 * radius - 1;
        int leaving = level(max_int(tail, ~tail));
        sums[i] = sum += level(min_int(head, 2 * last + 1 - head)) - leaving;
        // The first samples to leave are the mirrored ones, which that window has twice but for the farthest.
        opening += first + i > radius ? 0 : first + i == 0 ? leaving : 2 * leaving;
    }
    shared.carries[2 * number] = sum, shared.carries[2 * number + 1] = opening;
    barrier();
    if (number < block_size().y) {
        int32_t *carries = shared.carries + 2 * number * runs, carry = 0;
#pragma nounroll
        for (int run = 0; run * BLUR_RUN <= radius; run++)
            carry += carries[2 * run + 1];
        for (int run = 0; run < runs; run++) {
            int change = carries[2 * run];
            carries[2 * run] = carry, carry += change;
        }
    }
    barrier();
    int carry = shared.carries[2 * number];
    int16_t *own = shared.levels + number * RUN_SLOTS;
    if (args.box.reciprocal) {
        EACH (i, 0, BLUR_RUN)
            own[i] = window_mean(carry + sums[i], args.box);
    } else {
        EACH (i, 0, BLUR_RUN)
            own[i] = window_mean(max_int(carry + sums[i], 0), args.box);
    }
    barrier();
}

// Places past the end of the line repeat its last one. Levels are in the order in which they are visited.
DEVICE void recurse(const BlurArgs &args, Shared &shared, bool backwards) {
    const Recursion &recursion = args.recursion;
    int runs = block_size().x, line = thread_index().y, run = thread_index().x, number = thread_number();
    int step = backwards ? -1 : 1, start = backwards ? BLUR_RUN - 1 : 0, levels[BLUR_RUN];
    int16_t *own = shared.levels + number * RUN_SLOTS;
    int32_t *carries = shared.carries + RUN_SEGMENTS * (line * runs + (backwards ? runs - 1 - run : run));
    int last = shared.levels[slot_of(line, args.length - 1)], count = args.length - run * BLUR_RUN;
    EACH (i, 0, BLUR_RUN) {
        int place = start + step * i, sample = place < count ? own[place] : last;
        levels[i] = i % SEGMENT ? approach(levels[i - 1], sample, recursion.share) : sample;
    }
    EACH (i, 0, RUN_SEGMENTS)
        carries[i] = permute_bytes(levels[i * SEGMENT], levels[i * SEGMENT + SEGMENT - 1], 0x5410);
    barrier();
    if (number < block_size().y) {
        int32_t *ends = shared.carries + RUN_SEGMENTS * number * runs, result = int16_t(ends[0]);
        for (int i = 0; i < RUN_SEGMENTS * runs; i++) {
            int difference = result - int16_t(ends[i]);
            result = with_carry(ends[i] >> 16, difference, recursion.left[SEGMENT - 1]);
            ends[i] = difference;
        }
    }
    barrier();
    int differences[RUN_SEGMENTS];
    EACH (i, 0, RUN_SEGMENTS)
        differences[i] = carries[i];
    if (!is_kept(&args, block_index().x * block_size().y + line))
        EACH (i, 0, BLUR_RUN)
            own[start + step * i] =
                with_carry(levels[i], differences[i / SEGMENT], recursion.left[i % SEGMENT]);
    barrier();
}

template <bool STORES> DEVICE void move_any_lines(const BlurArgs &args, Shared &shared) {
    if (args.layout.depth == 8)
        move_lines<uint8_t, STORES>(args, shared);
    else
        move_lines<uint16_t, STORES>(args, shared);
}

// The bound keeps a thread to as few registers as the largest block leaves it.
KERNEL __attribute__((launch_bounds(MOST_BLUR_THREADS))) blur_lines(BlurArgs args) {
    SHARED Shared shared;
    move_any_lines<false>(args, shared);
    barrier();
    if (args.box.radius) {
#pragma nounroll
        for (int pass = 0; pass < args.passes; pass++)
            slide_box(args, shared);
    } else {
#pragma nounroll
        for (int sweep = 0; sweep < 2 * args.passes; sweep++)
            recurse(args, shared, sweep % 2);
    }
    move_any_lines<true>(args, shared);
}
