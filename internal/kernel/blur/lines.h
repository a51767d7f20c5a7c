// Moving lines between a plane and scratch, where a vector holds one place of WORD_LANES lines.
#pragma once

#include "../shape/cpu/words.h"
#include "blur.h"

// One place of two sets of lines, which are filtered side by side so that neither waits for its own last
// result. They are the even and the odd columns, the two components of some rows, or the upper and the lower
// rows.
typedef struct {
    I16 of[2];
} Levels;

// Some neighbouring lines: the rows or the columns from `first` on.
typedef struct {
    int first, count;
    Levels *places;
} Strip;

// How samples are stored, and the bits that they gain in scratch.
typedef struct {
    int bytes, depth, padding, extra;
} Coding;

// Where sample x of the upper or the lower rows is in scratch.
INLINE I16 *place_in_rows(Strip strip, int half, int x, int components) {
    return (I16 *)strip.places + (components == 1 ? 2 * x + half : x);
}

// Spare lanes repeat the last row.
INLINE uint8_t *row_of_lane(Plane plane, Strip strip, int lane) {
    return byte_at(plane, 0, strip.first + min_int(lane, strip.count - 1));
}

#if LANES == 1
INLINE I16 load_level(const uint8_t *row, int x, Coding coding) {
    return (get_sample(row, x, coding.bytes) >> coding.padding & max_sample(coding.depth)) << coding.extra;
}

INLINE void store_level(uint8_t *row, int x, I16 level, Coding coding) {
    put_sample(row, x, coding.bytes, blurred_sample(level, coding.extra, coding.depth) << coding.padding);
}

INLINE void move_rows(const BlurArgs *args, Strip strip, bool stores, Coding coding) {
    int components = args->components, width = args->length * components;
    for (int half = 0; half < 2 / components; half++) {
        uint8_t *row = row_of_lane(stores ? args->dst : args->src, strip, half);
        for (int x = 0; x < width; x++) {
            if (stores)
                store_level(row, x, *place_in_rows(strip, half, x, components), coding);
            else
                *place_in_rows(strip, half, x, components) = load_level(row, x, coding);
        }
    }
}

INLINE void move_columns(const BlurArgs *args, Strip strip, bool stores, Coding coding) {
    Plane plane = stores ? args->dst : args->src;
    for (int y = 0, height = args->length; y < height; y++) {
        for (int i = 0; i < 2; i++) {
            int x = strip.first + min_int(i, strip.count - 1);
            if (stores && i < strip.count)
                store_level(byte_at(plane, 0, y), x, strip.places[y].of[i], coding);
            else if (!stores)
                strip.places[y].of[i] = load_level(byte_at(plane, 0, y), x, coding);
        }
    }
}
#else
enum { PIECE_WORDS = PIECE_BYTES / 2, ROWS_AHEAD = 16 };

INLINE I16 levels_of_words(Packed words, Coding coding) {
    return (I16)shift_words(shift_words(words, coding.padding, 0) & splat_words(max_sample(coding.depth)), 0,
                            coding.extra);
}

INLINE Packed words_of_levels(I16 levels, Coding coding) {
    return shift_words((Packed)blurred_sample(levels, coding.extra, coding.depth), 0, coding.padding);
}

INLINE Levels levels_of_bytes(Packed bytes, Coding coding) {
    return (Levels){{(I16)shift_words(bytes & splat_words(255), 0, coding.extra),
                     (I16)shift_words(bytes, 8, coding.extra)}};
}

INLINE Packed bytes_of_levels(I16 even, I16 odd, Coding coding) {
    if (!coding.extra)
        return (Packed)even | shift_words((Packed)odd, 0, 8);
    I16 share = splat_i16(1 << (SHARE_BITS - coding.extra));
    Packed in_turn = (lane_numbers() & 3) * 0x02020202 + 0x09010800;
    return shuffle_bytes(pack_bytes((Packed)share_i16(even, share), (Packed)share_i16(odd, share)), in_turn);
}

// Transposes the square of words in each piece.
INLINE void transpose_words(Packed square[PIECE_WORDS]) {
    EACH (round, 0, 3) {
        Pair mixed[PIECE_WORDS / 2];
        EACH (i, 0, PIECE_WORDS / 2)
            mixed[i] = zip(square[i], square[PIECE_WORDS / 2 + i], 2);
        EACH (i, 0, PIECE_WORDS)
            square[i] = i % 2 ? mixed[i / 2].second : mixed[i / 2].first;
    }
}

INLINE void store_piece(uint8_t *dst, Packed v, int piece) {
    typedef int32_t Piece __attribute__((vector_size(PIECE_BYTES)));
    Piece part = {v[4 * piece], v[4 * piece + 1], v[4 * piece + 2], v[4 * piece + 3]};
    memcpy(dst, &part, sizeof part);
}

// These two move a piece of each row. Its even samples are at `even`, and `step` vectors apart.
INLINE void load_square(I16 *even, I16 *odd, int step, uint8_t *const rows[WORD_LANES], int offset,
                        Coding coding) {
    Packed square[PIECE_WORDS];
    EACH (row, 0, PIECE_WORDS) {
        const void *pieces[PIECES];
        EACH (i, 0, PIECES)
            pieces[i] = rows[i * PIECE_WORDS + row] + offset;
        square[row] = load_pieces(pieces);
    }
    transpose_words(square);
    int pairs = PIECE_WORDS / coding.bytes;
    EACH (i, 0, pairs) {
        Levels pair = coding.bytes == 1 ? levels_of_bytes(square[i], coding)
                                        : (Levels){{levels_of_words(square[2 * i], coding),
                                                    levels_of_words(square[2 * i + 1], coding)}};
        even[i * step] = pair.of[0];
        odd[i * step] = pair.of[1];
    }
}

INLINE void store_square(const I16 *even, const I16 *odd, int step, uint8_t *const rows[WORD_LANES],
                         int offset, Coding coding) {
    Packed square[PIECE_WORDS];
    EACH (i, 0, PIECE_WORDS)
        square[i] = coding.bytes == 1 ? bytes_of_levels(even[i * step], odd[i * step], coding)
                                      : words_of_levels((i % 2 ? odd : even)[i / 2 * step], coding);
    transpose_words(square);
    EACH (row, 0, PIECE_WORDS)
        EACH (i, 0, PIECES)
            store_piece(rows[i * PIECE_WORDS + row] + offset, square[row], i);
}

// Moves the piece at `offset` of each row, which has the samples from x on.
INLINE void move_pieces(Strip strip, int x, uint8_t *const rows[], int offset, int components, bool stores,
                        Coding coding) {
    int halves = 2 / components;
#pragma GCC unroll 1
    for (int half = 0; half < halves; half++) {
        I16 *even = place_in_rows(strip, half, x, components),
            *odd = place_in_rows(strip, half, x + 1, components);
        uint8_t *const *own = rows + half * WORD_LANES;
        // There are more rows than the hardware follows.
        EACH (i, 0, WORD_LANES / 4)
            prefetch(own[offset / PIECE_BYTES % 4 * (WORD_LANES / 4) + i], offset + 2 * CACHE_LINE);
        if (stores)
            store_square(even, odd, 4 / components, own, offset, coding);
        else
            load_square(even, odd, 4 / components, own, offset, coding);
    }
}

// The ends of rows that do not fill a piece go through memory that does.
INLINE void move_rows(const BlurArgs *args, Strip strip, bool stores, Coding coding) {
    int components = args->components == 1 ? 1 : 2, size = args->length * components * coding.bytes;
    uint8_t *rows[2 * WORD_LANES], *ends[2 * WORD_LANES], spare[2 * WORD_LANES][PIECE_BYTES] = {{0}};
    for (int i = 0; i < 2 * WORD_LANES; i++) {
        rows[i] = row_of_lane(stores ? args->dst : args->src, strip, i);
        ends[i] = spare[i];
    }
    for (int at = 0; at < size; at += PIECE_BYTES) {
        int part = size - at < PIECE_BYTES ? size - at : 0;
        for (int i = 0; part && !stores && i < 2 * WORD_LANES; i++)
            memcpy(spare[i], rows[i] + at, part);
        move_pieces(strip, at / coding.bytes, part ? ends : rows, part ? 0 : at, components, stores, coding);
        for (int i = 0; part && stores && i < strip.count; i++)
            memcpy(rows[i] + at, spare[i], part);
    }
}

INLINE Levels levels_of_pairs(Packed a, Packed b, Coding coding) {
    return (Levels){{levels_of_words(pack_words(a & 0xFFFF, b & 0xFFFF), coding),
                     levels_of_words(pack_signed_words(a >> 16, b >> 16), coding)}};
}

INLINE void load_place(Strip strip, int y, const uint8_t *src, Coding coding) {
    strip.places[y] = coding.bytes == 1
                          ? levels_of_bytes(load_packed(src), coding)
                          : levels_of_pairs(load_packed(src), load_packed(src + VECTOR_BYTES), coding);
}

INLINE void store_place(Strip strip, int y, uint8_t *dst, Coding coding) {
    if (coding.bytes == 1) {
        store_packed(dst, bytes_of_levels(strip.places[y].of[0], strip.places[y].of[1], coding));
        return;
    }
    Pair both = zip(words_of_levels(strip.places[y].of[0], coding),
                    words_of_levels(strip.places[y].of[1], coding), 2);
    store_packed(dst, both.first);
    store_packed(dst + VECTOR_BYTES, both.second);
}

INLINE void move_columns(const BlurArgs *args, Strip strip, bool stores, Coding coding) {
    Plane plane = stores ? args->dst : args->src;
    uint8_t *row = byte_at(plane, strip.first * coding.bytes, 0), spare[2 * VECTOR_BYTES] = {0};
    int height = args->length, size = strip.count * coding.bytes;
    if (strip.count == 2 * WORD_LANES) {
        for (int y = 0; y < height; y++, row += plane.stride) {
            prefetch_run(row, coding.bytes * VECTOR_BYTES, ROWS_AHEAD * plane.stride);
            (stores ? store_place(strip, y, row, coding) : load_place(strip, y, row, coding));
        }
        return;
    }
    for (int y = 0; y < height; y++, row += plane.stride) {
        prefetch(row, ROWS_AHEAD * plane.stride);
        if (stores) {
            store_place(strip, y, spare, coding);
            memcpy(row, spare, size);
        } else {
            load_place(strip, y, memcpy(spare, row, size), coding);
        }
    }
}
#endif

INLINE void move_coded(const BlurArgs *args, Strip strip, bool stores, Coding coding) {
    if (args->vertical)
        move_columns(args, strip, stores, coding);
    else
        move_rows(args, strip, stores, coding);
}

INLINE void move_strip(const BlurArgs *args, Strip strip, bool stores) {
    if (args->layout.depth > 8)
        move_coded(args, strip, stores,
                   (Coding){2, args->layout.depth, args->layout.padding, extra_bits(args)});
    else if (extra_bits(args))
        move_coded(args, strip, stores, (Coding){1, 8, 0, RECURSION_DEPTH - 8});
    else
        move_coded(args, strip, stores, (Coding){1, 8, 0, 0});
}
