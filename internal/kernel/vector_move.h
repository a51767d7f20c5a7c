// Moving samples between layouts. See vector.h.
#pragma once

#include "vector_base.h"

VECTOR_INLINE Vector realign(Vector v, Move move) {
    return move.bytes == 1 ? v : shift_words(v, move.src_padding, move.dst_padding);
}

ROW_FUNCTION void shift(uint8_t *dst, const uint8_t *src, int count, Move move) {
    int size = count * move.bytes;
    if (size < VECTOR_BYTES) {
        gf_portable.shift(dst, src, count, move);
        return;
    }
    FOR_EACH_STEP (at, size, VECTOR_BYTES)
        store(dst + at, realign(load(src + at), move));
}

ROW_FUNCTION void interleave(uint8_t *pairs, const uint8_t *u, const uint8_t *v, int count, Move move) {
    int size = count * move.bytes;
    if (size < VECTOR_BYTES) {
        gf_portable.interleave(pairs, u, v, count, move);
        return;
    }
    FOR_EACH_STEP (at, size, VECTOR_BYTES)
        store_pair(pairs + 2 * at,
                   interleave_samples(realign(load(u + at), move), realign(load(v + at), move), move.bytes));
}

ROW_FUNCTION void deinterleave(uint8_t *u, uint8_t *v, const uint8_t *pairs, int count, Move move) {
    int size = count * move.bytes;
    if (size < VECTOR_BYTES) {
        gf_portable.deinterleave(u, v, pairs, count, move);
        return;
    }
    FOR_EACH_STEP (at, size, VECTOR_BYTES) {
        Pair both = load_pair(pairs + 2 * at);
        Pair left = split_samples(both.first, move.bytes), right = split_samples(both.second, move.bytes);
        store(u + at, realign(narrow(left.first, right.first, move.bytes), move));
        store(v + at, realign(narrow(left.second, right.second, move.bytes), move));
    }
}
