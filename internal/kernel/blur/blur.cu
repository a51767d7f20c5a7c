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
    // Each pass reads these again. Otherwise all their addresses are kept in registers, which Tegra lacks.
    int32_t radius, last;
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
    // The slots from a quad's first sample to its second, and to its third.
    int pitch = slot_of(1, 0), second = args.vertical || shift ? pitch : 1,
        third = args.vertical ? 2 * pitch : 2 - shift;
    uint32_t width = all.right - all.left, across = (width + QUAD - 1) / QUAD,
             threads = block_size().x * lines;
    uint32_t x = thread_number() % across, y = thread_number() / across;
#pragma nounroll
    while (int(y) < all.bottom - all.top) {
        Index2 at = {all.left + int(x) * QUAD, all.top + int(y)}, from = {at.x, min_int(at.y, end.y - 1)};
        int16_t *levels = shared.levels + slot_of(args.vertical ? x * QUAD : y << shift,
                                                  args.vertical ? y : x * QUAD >> shift);
        Quad quad = {};
        if (!STORES)
            quad = is_whole_quad<Sample>(args.src, at.x, end.x)
                       ? load_whole_quad<Sample>(args.src, args.layout, from)
                       : gather_quad<Sample>(args.src, args.layout, from, end.x, 1);
        EACH (i, 0, QUAD) {
            int16_t *level = levels + i % 2 * second + i / 2 * third;
            if (i > 0 && x * QUAD + i >= width)
                break;
            if (STORES)
                quad.samples[i] = blurred_sample(*level, extra, args.layout.depth);
            else
                *level = quad.samples[i] << extra;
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
    int runs = block_size().x, first = thread_index().x * BLUR_RUN, radius = shared.radius,
        last = shared.last;
    int sums[BLUR_RUN], sum = 0, opening = 0, number = thread_number();
    const int16_t *line = shared.levels + slot_of(thread_index().y, 0);
    int16_t *own = shared.levels + number * RUN_SLOTS;
    EACH (i, 0, BLUR_RUN) {
        int head = min_int(first + i, last) + radius, tail = head - 2 * radius - 1;
        sums[i] = sum +=
            line[slot_of(0, min_int(head, 2 * last + 1 - head))] - line[slot_of(0, max_int(tail, ~tail))];
    }
    // That window has each sample twice, because of the mirror, but for the farthest.
#pragma nounroll
    for (int i = min_int(radius - first, BLUR_RUN - 1); i >= 0; i--)
        opening += own[i] << (first + i < radius);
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
    // Past the end of the line a sum may be anything.
    if (args.box.reciprocal) {
        EACH (i, 0, BLUR_RUN)
            own[i] = window_mean((carry + sums[i]) & 0xFFFF, args.box);
    } else {
        EACH (i, 0, BLUR_RUN)
            own[i] = window_mean(max_int(carry + sums[i], 0), args.box);
    }
    barrier();
}

// Places past the end of the line repeat its last one. Levels are in the order in which they are visited.
template <bool BACKWARDS> DEVICE void recurse(const BlurArgs &args, Shared &shared) {
    const Recursion &recursion = args.recursion;
    int runs = block_size().x, line = thread_index().y, run = thread_index().x, number = thread_number();
    int step = BACKWARDS ? -1 : 1, start = BACKWARDS ? BLUR_RUN - 1 : 0, levels[BLUR_RUN];
    int16_t *own = shared.levels + number * RUN_SLOTS;
    int32_t *carries = shared.carries + RUN_SEGMENTS * (line * runs + (BACKWARDS ? runs - 1 - run : run));
#pragma nounroll
    for (int count = shared.last + 1 - run * BLUR_RUN, place = count; place < BLUR_RUN; place++)
        own[place] = own[count - 1];
    EACH (i, 0, BLUR_RUN) {
        int sample = own[start + step * i];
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

// This keeps a thread to as few registers as the largest block leaves it.
#ifdef __CUDA_ARCH__
#define BOUNDED __attribute__((launch_bounds(MOST_BLUR_THREADS)))
#else
#define BOUNDED
#endif

KERNEL BOUNDED blur_lines(BlurArgs args) {
    SHARED Shared shared;
    move_any_lines<false>(args, shared);
    if (thread_number() == 0)
        shared.radius = args.box.radius, shared.last = args.length - 1;
    barrier();
    if (args.box.radius) {
#pragma nounroll
        for (int pass = 0; pass < args.passes; pass++)
            slide_box(args, shared);
    } else {
#pragma nounroll
        for (int pass = 0; pass < args.passes; pass++)
            recurse<false>(args, shared), recurse<true>(args, shared);
    }
    move_any_lines<true>(args, shared);
}
