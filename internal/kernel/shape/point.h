// The point shape: a pixel's result depends on that pixel alone. A picture is read once, goes through a list
// of stages, and is written once. Each stage leaves whole samples, so fusing stages changes no byte.
//
// A stage is a function in a header of ../point, which `make ptx` finds by its form:
//
//     INLINE Pixel name(Pixel pixel, const NameParams *params, uint64_t table)
//     INLINE Rgba name(Rgba pixel, const NameParams *params, uint64_t table)
//     INLINE void name(Block *blocks, const NameParams *params, uint64_t table, BlockBatch batch)
//
// It gets the table for gather, and must give samples within the depth that its result has. The shape takes
// a block to RGB and back for the second form. The third is for long arithmetic, or that which needs the
// place of a pixel, and changes 1 or MAX_BATCH blocks of 1, 2 or 4 pixels in place.
#pragma once

#include "../convert/convert.h"
#include "../point/stages.h"

enum { MAX_STAGES = 8 };

#define FOR_EACH_STAGE(X) FOR_EACH_PIXEL_STAGE(X) FOR_EACH_RGB_STAGE(X) FOR_EACH_BLOCK_STAGE(X)

#define STAGE_KIND(name, Params) STAGE_##name,
enum { FOR_EACH_STAGE(STAGE_KIND) };

#define STAGE_PARAMS(name, Params) Params name;
typedef struct {
    uint64_t table;
    int32_t kind;
    RgbTrip trip;
    union {
        FOR_EACH_STAGE(STAGE_PARAMS)
    } params;
} Stage;

// If rgb has a pixel size, src.y holds packed RGB, and src's layout is what that is first converted to.
// It may have alpha only if it is 4:4:4 of 8 bits. Both images have the same size and subsampling.
typedef struct {
    Image src, dst;
    RgbWeights rgb;
    int32_t top; // The rows of blocks of the picture that lie above these images.
    int32_t count;
    Stage stages[MAX_STAGES];
} PointArgs;

// The kind is a constant. Each pixel is given the block's chroma, which becomes the mean of their results.
INLINE Block apply_stage(int kind, const Stage *stage, Block block, int pixels_log2) {
    Block result = block;
    // The mean is taken of differences from the first pixel, which compile to nothing if chroma ignores luma.
    I32 u = splat_i32(1 << pixels_log2 >> 1), v = u;
    EACH (i, 0, 1 << pixels_log2) {
        Pixel pixel = {block.y[i], block.u, block.v, block.a[i]};
#define STAGE_CALL(name, Params)                                                                             \
    if (kind == STAGE_##name)                                                                                \
        pixel = name(pixel, &stage->params.name, stage->table);
        FOR_EACH_PIXEL_STAGE(STAGE_CALL)
        result.y[i] = pixel.y;
        result.a[i] = pixel.a;
        if (i == 0) {
            result.u = pixel.u;
            result.v = pixel.v;
        }
        u += pixel.u - result.u;
        v += pixel.v - result.v;
    }
    result.u += u >> pixels_log2;
    result.v += v >> pixels_log2;
    return result;
}

// The kind need not be a constant, so a GPU has the code of the trip only once.
INLINE void apply_rgb_stage(int kind, const Stage *stage, Block *block, int count) {
    Rgba pixels[4];
    block_to_rgb(pixels, block, &stage->trip, count);
#define RGB_STAGE_CALL(name, Params)                                                                         \
    if (kind == STAGE_##name) {                                                                              \
        EACH (i, 0, count)                                                                                   \
            pixels[i] = name(pixels[i], &stage->params.name, stage->table);                                  \
    }
    FOR_EACH_RGB_STAGE(RGB_STAGE_CALL)
    block_from_rgb(block, pixels, &stage->trip, count);
}

INLINE void apply_block_stage(int kind, const Stage *stage, Block *blocks, BlockBatch batch) {
#define BLOCK_STAGE_CALL(name, Params)                                                                       \
    if (kind == STAGE_##name)                                                                                \
        name(blocks, &stage->params.name, stage->table, batch);
    FOR_EACH_BLOCK_STAGE(BLOCK_STAGE_CALL)
}
