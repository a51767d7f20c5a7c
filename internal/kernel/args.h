// The arguments of every kernel. They hold only fixed-width fields, so C and CUDA C++ lay them out
// alike and a CUDA kernel takes them by value.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t address;
    int64_t stride;
} Plane;

// Samples deeper than 8 bits are little-endian 16-bit words.
typedef struct {
    int32_t depth;
    int32_t chroma_shift_x, chroma_shift_y;
    int32_t interleaved; // Plane u holds pairs of U and V.
    int32_t padding;     // The number of zero bits below a sample: 16 - depth if it is top-aligned.
    int32_t alpha;
} Layout;

typedef struct {
    int32_t width, height;
    Layout layout;
    Plane y, u, v, a;
} Image;

// How a pixel splits into channels. Channel 0 is in the lowest bits.
enum {
    FIELDS_8888,
    FIELDS_101010,
    FIELDS_565, // Each field is shifted up to fill 8 bits.
};

// sample = clamp((sum of coefficient * channel + bias) >> shift). 4:2:0 chroma takes the sums of a 2x2
// block for channels, with 4 * bias and shift + 2.
typedef struct {
    int16_t coefficient[4];
    int32_t bias;
} Component;

typedef struct {
    Component y, u, v;
    int32_t shift;
    int32_t fields;
} Weights;

typedef struct {
    Plane src;
    Image dst;
    Weights weights;
} ConvertArgs;

typedef struct {
    float u, v; // In codes of the image's depth.
    float similarity, gain;
    float scale[10]; // Turns a sum of distances into their normalised mean; indexed by the count of taps.
} KeyParams;

typedef struct {
    Image src, dst;
    KeyParams key;
} KeyArgs;

// The top's corner (x, y) is in luma pixels of main, on the chroma grid.
typedef struct {
    Image main, top, dst;
    int32_t x, y;
} OverlayArgs;

typedef struct {
    Image main, top;
    Plane alpha, effective;
    int32_t x, y;
} CoverageArgs;

typedef struct {
    OverlayArgs overlay;
    KeyParams key;
} KeyOverlayArgs;

enum { HASH_COLOUR, HASH_WORDS, HASH_DIGEST };

// Band b is the plane's rows from (b * band_rows) >> shift_y up to, but not including,
// min((b + 1) * band_rows, height) >> shift_y rounded up.
typedef struct {
    Plane src;
    uint64_t sums; // The address of one uint64_t for each band, which the kernel adds to.
    int32_t row_bytes;
    int32_t height, band_rows; // In luma rows.
    int32_t shift_y;
    int32_t mode;
    int32_t colour_shift; // HASH_COLOUR: the number of bits below the colour, 0 or 8.
    uint32_t mask;        // The other modes: the bits of each word that count.
    uint32_t base;        // The index of a band's first word.
} HashArgs;

typedef struct {
    Image src, dst;
} RepackArgs;
