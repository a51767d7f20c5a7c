// The model that greenscreen's kernels are given, and where it lies on a picture. screen.go says what it
// means.
#pragma once

#include "../lanes/fractions.h"
#include "../overlay/overlay.h"

enum { CONTEXT_CLUES = 7 };

// The floats of a cell, in the order of Go's ScreenCell. A GPU loads them four at a time.
enum {
    SCREEN_LUMA = 0,
    SCREEN_SATURATION,
    SCREEN_SKEW,
    INSIDE,
    LIT_LUMA,
    CONTEXT,
    SUBJECT_TONE = CONTEXT + CONTEXT_CLUES, // Luma, along and across.
    SCREEN_CODES = SUBJECT_TONE + 3,        // Y, U and V.
    SUBJECT_CODES = SCREEN_CODES + 3,
    RIM = SUBJECT_CODES + 3,
    LEFT_SLOPE,
    RIGHT_SLOPE,
    CONE_START,
    CELL_FIELDS,
};

// A cell's gates are what the triage needs of it, in fixed point. A tone has TONE_BITS of fraction and is at
// most MOST_TONE, which keeps every sum within 16 bits. Gains are shares that lead from tones to verdicts.
enum { CLEAR_LUMA, LUMA_GAIN, SATURATION_GAIN, CHROMA_GAIN, SKEW_GAIN, SOLIDITY, VERDICT_LIMIT, GATES };
enum { TONE_BITS = 5, MOST_TONE = 340, WHOLE_VERDICT = 64 };

typedef struct {
    float fields[CELL_FIELDS], unused[3];
    int16_t gates[GATES + 1];
} ScreenCell;

// A block's alpha depends on the blocks this far around it.
enum { SCREEN_REACH = 2 };

typedef struct {
    uint64_t address;
    int32_t columns, rows;
    int32_t cell_width, cell_height; // In blocks.
} CellGrid;

// Three weights and an offset.
typedef struct {
    float of[4];
} Form;

enum { HDR_SEGMENTS = 256 };

// From the codes of HDR to signals, to light, and to the light of BT.709. SDR has no curve.
typedef struct {
    uint64_t curve;
    Form to_signal[3], to_primaries[3];
} HdrView;

typedef struct {
    CellGrid grid;
    uint64_t network;
    HdrView hdr;
    Region keep;                   // In blocks.
    float to_code, from_code, max; // Between samples and 8-bit codes.
    Form to_tone[3];
    // These lead from the fine codes of SDR to fixed tones: three shares and an offset.
    int16_t to_fixed_tone[3][4];
    int32_t bounded, chroma_lead;
    int32_t half_wedge_slope, tint_gain; // Shares.
    float wedge_slope, luma_noise;
    float black, gain;
    float toward_u, toward_v, left_slope, right_slope, max_spill, spill_luma, despill;
    float shadows, black_code;
} ScreenParams;

typedef struct {
    Image src, dst;
    ScreenParams screen;
} ScreenArgs;

// On the GPU, dst may hold a picture to blend into, at a place in blocks.
typedef struct {
    int32_t blends, x, y;
} ScreenTarget;

typedef struct {
    OverlayArgs overlay;
    ScreenParams screen;
} ScreenOverlayArgs;

typedef struct {
    Image src;
    uint64_t patches;
    int32_t columns, rows;
    int32_t patch_width, patch_height; // In blocks.
} PatchArgs;

// A block lies `phase` blocks past the centre of the first cell, which is `share` of the way to the second.
typedef struct {
    int first, second, phase;
    float share;
} GridPlace;

INLINE GridPlace place_in_grid(int block, int cell_size, int cells) {
    // Division truncates, so this must not be negative where the result is used.
    int shifted = max_int(block + cell_size / 2 + 2 * cell_size, 0);
    int cell = shifted / cell_size - 3, phase = shifted % cell_size;
    GridPlace place = {clamp_int(cell, 0, cells - 1), clamp_int(cell + 1, 0, cells - 1), phase,
                       ((float)phase + 0.5f) / (float)cell_size};
    return place;
}

INLINE int gate_share(int phase, int cell_size) {
    return (2 * phase + 1) * ((1 << (SHARE_BITS - 1)) / cell_size);
}

INLINE I16 interpolate_gate(I16 from, I16 to, I16 share) {
    return from + share_i16(to - from, share);
}

// A patch is sampled at two blocks each way, a quarter of its size in from its sides.
INLINE int sampled_block(int patch, int side, int patch_size, int blocks) {
    return min_int(patch * patch_size + (1 + 2 * side) * patch_size / 4, blocks - 1);
}

// The sum and the extremes of the samples that a patch has taken from one plane.
typedef struct {
    int sum, least, most;
} Tally;

INLINE Tally empty_tally(void) {
    Tally tally = {0, 0xFFFF, 0};
    return tally;
}

INLINE void tally_sample(Tally *tally, int sample) {
    tally->sum += sample;
    tally->least = min_int(tally->least, sample);
    tally->most = max_int(tally->most, sample);
}

// The two words of Go's Patch, from 16 samples of luma and 4 each of U and V.
INLINE void pack_patch(uint32_t words[2], const Tally planes[3], int depth) {
    uint32_t means[3];
    int ranges[3];
    EACH (i, 0, 3) {
        means[i] = (uint32_t)planes[i].sum << (16 - depth) >> (i == 0 ? 4 : 2) & 0xFFFF;
        ranges[i] = ((planes[i].most - planes[i].least) * 2 + (1 << (depth - 8))) >> (depth - 7);
    }
    words[0] = means[0] | means[1] << 16;
    words[1] = means[2] | (uint32_t)min_int(ranges[0], 255) << 16 |
               (uint32_t)min_int(ranges[1] + ranges[2], 255) << 24;
}
