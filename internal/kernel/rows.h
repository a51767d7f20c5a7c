// The CPU kernels are written once, in terms of a few operations on runs of samples. Each SIMD tier
// supplies its own table of those.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "geometry.h"

enum {
    // Wider rows are done in tiles of this many chroma samples, so that scratch rows fit on the stack.
    TILE = 2048,
    // The digest has a random key for each 64 bits of a chunk of this many bytes.
    DIGEST_CHUNK = 4096,
    // Transposing reads this much of each row at a time.
    TRANSPOSE_STRIP_BYTES = 64,
};

// How samples are stored before and after they are moved.
typedef struct {
    int bytes;
    int src_padding, dst_padding;
} Move;

// Counts are in samples and may be anything from 0. No output overlaps an input, which lets a vector
// loop finish a row by doing some samples again.
typedef struct {
    // Converts all the pixels of one row of chroma.
    void (*convert)(const ConvertArgs *args, int chroma_y);

    void (*shift)(uint8_t *dst, const uint8_t *src, int count, Move move);
    void (*interleave)(uint8_t *pairs, const uint8_t *u, const uint8_t *v, int count, Move move);
    void (*deinterleave)(uint8_t *u, uint8_t *v, const uint8_t *pairs, int count, Move move);

    void (*distances)(float *dst, const uint8_t *u, const uint8_t *v, int count, const KeyParams *key,
                      int depth);
    // Reads count + 2 values.
    void (*sum_triples)(float *dst, const float *src, int count);
    void (*key_alpha)(uint8_t *dst, const float *const sums[3], int count, float scale, const KeyParams *key,
                      int depth);
    void (*minimum)(uint8_t *dst, const uint8_t *a, const uint8_t *b, int count, int depth);

    // Reads 2 * count samples of each row.
    void (*block_means)(uint8_t *dst, const uint8_t *upper, const uint8_t *lower, int count, int depth);
    void (*blend)(uint8_t *dst, const uint8_t *main, const uint8_t *top, const uint8_t *alpha, int count,
                  int depth);
    void (*effective_alpha)(uint8_t *dst, const uint8_t *main, const uint8_t *top, int count, int depth);

    // These count 32-bit words, the first of which has the given index.
    uint64_t (*hash_colours)(const uint8_t *src, int count, uint32_t index, int colour_shift);
    uint64_t (*hash_words)(const uint8_t *src, int count, uint32_t index, uint32_t mask);
    // This counts pairs of words, and takes a key for each.
    uint64_t (*digest)(const uint8_t *src, int count, const uint64_t *keys, uint32_t mask);

    // The two passes of a scale. The second may read TAP_GROUP values past the end of its row.
    void (*weigh_rows)(int16_t *dst, const ScaleArgs *args, int y);
    void (*weigh_columns)(uint8_t *dst, const int16_t *src, Filter filter, Layout layout);
    void (*combine)(uint8_t *dst, const uint8_t *const src[3], int count, Combination how, Layout from,
                    Layout to);
    // These count pixels.
    void (*mirror)(uint8_t *dst, const uint8_t *src, int count, int pixel_bytes);
    void (*transpose)(Raster dst, Plane src, int pixel_bytes);

    const struct ScreenRows *screen;
} Rows;

extern const Rows gf_portable;
extern const struct ScreenRows gf_portable_screen;

// The portable conversion from column x, which is on the chroma grid, to the end of the row.
void gf_convert_rest(const ConvertArgs *args, int chroma_y, int x);

void gf_weigh_rows(int16_t *dst, const ScaleArgs *args, int y);
void gf_weigh_columns(uint8_t *dst, const int16_t *src, Filter filter, Layout layout);
void gf_combine(uint8_t *dst, const uint8_t *const src[3], int count, Combination how, Layout from,
                Layout to);
void gf_mirror(uint8_t *dst, const uint8_t *src, int count, int pixel_bytes);
void gf_transpose_pixels(Raster dst, Plane src, int pixel_bytes);

// Each overwrites the entries that its tier speeds up, or returns false if this CPU lacks the tier.
bool gf_add_avx2(Rows *rows);
bool gf_add_avx512(Rows *rows);

#define INLINE static inline __attribute__((always_inline))

INLINE int sample_bytes(int depth) {
    return depth > 8 ? 2 : 1;
}

INLINE uint8_t *byte_at(Plane plane, ptrdiff_t offset, int y) {
    return (uint8_t *)(uintptr_t)plane.address + y * plane.stride + offset;
}

// Planes may lie at any address, so wider values go through memcpy. Hosts are little-endian.
INLINE uint32_t get_sample(const uint8_t *row, int x, int bytes) {
    if (bytes == 1)
        return row[x];
    uint16_t sample;
    memcpy(&sample, row + 2 * x, sizeof sample);
    return sample;
}

INLINE void put_sample(uint8_t *row, int x, int bytes, uint32_t value) {
    uint16_t sample = value;
    if (bytes == 1)
        row[x] = sample;
    else
        memcpy(row + 2 * x, &sample, sizeof sample);
}

INLINE uint32_t get_word(const uint8_t *row, int x) {
    uint32_t word;
    memcpy(&word, row + 4 * x, sizeof word);
    return word;
}

// Calls an inline function whose last argument is the size of a pixel, with that size as a constant.
#define WITH_PIXEL_BYTES(bytes, function, ...)                                                               \
    ((bytes) == 1   ? function(__VA_ARGS__, 1)                                                               \
     : (bytes) == 2 ? function(__VA_ARGS__, 2)                                                               \
                    : function(__VA_ARGS__, 4))

INLINE int first_input(const Filter *filter, int output) {
    return ((const int32_t *)(uintptr_t)filter->firsts)[output];
}

INLINE const int16_t *coefficients_from(const Filter *filter, int output, int tap) {
    return (const int16_t *)(uintptr_t)coefficient_address(filter, output, tap);
}

INLINE int chroma_width(const Image *image) {
    return shift_rounding_up(image->width, image->layout.chroma_shift_x);
}

INLINE int chroma_height(const Image *image) {
    return shift_rounding_up(image->height, image->layout.chroma_shift_y);
}

// A run of chroma samples. If they are interleaved, v is the second sample of the first pair.
typedef struct {
    uint8_t *u, *v;
    bool interleaved;
    int padding;
} Chroma;

INLINE Chroma chroma_at(const Image *image, int x, int y) {
    const Layout *layout = &image->layout;
    int bytes = sample_bytes(layout->depth);
    if (!layout->interleaved)
        return (Chroma){byte_at(image->u, x * bytes, y), byte_at(image->v, x * bytes, y), false,
                        layout->padding};
    uint8_t *pairs = byte_at(image->u, 2 * x * bytes, y);
    return (Chroma){pairs, pairs + bytes, true, layout->padding};
}

void gf_move_chroma(const Rows *rows, Chroma dst, Chroma src, int count, int bytes);

// Room for a tile's chroma, or for one row of its luma or alpha, with a sample to spare on each side.
typedef struct {
    _Alignas(64) uint8_t bytes[4 * (TILE + 32)];
} Scratch;

// Returns src low-aligned, and interleaved or not, using scratch only if it is stored another way.
INLINE Chroma arrange_chroma(const Rows *rows, Chroma src, int count, int bytes, bool interleaved,
                             Scratch *scratch) {
    if (src.interleaved == interleaved && src.padding == 0)
        return src;
    size_t v_offset = interleaved ? (size_t)bytes : sizeof scratch->bytes / 2;
    Chroma arranged = {scratch->bytes, scratch->bytes + v_offset, interleaved, 0};
    gf_move_chroma(rows, arranged, src, count, bytes);
    return arranged;
}
