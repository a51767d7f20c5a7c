// greenscreen. The threads of a block key a tile together, whatever their number: they share its coverage
// and its lines, so that each is computed once.
#include "samples.h"

DEVICE float root(float square) {
    return square_root(square);
}

#include "../screen_scalar.h"

constexpr int TILE_PITCH = SCREEN_TILE_WIDTH + 2 * SCREEN_REACH;
constexpr int TILE_SIZE = TILE_PITCH * (SCREEN_TILE_HEIGHT + 2 * SCREEN_REACH);

struct Tile {
    float guide[TILE_SIZE], coverage[TILE_SIZE];
    Line lines[TILE_SIZE];
};

// Visits each block of a tile and of a margin around it once, with its index in a Tile.
template <int MARGIN, class Visit> DEVICE void share_out(Index2 corner, Visit visit) {
    constexpr int WIDTH = SCREEN_TILE_WIDTH + 2 * MARGIN, COUNT = WIDTH * (SCREEN_TILE_HEIGHT + 2 * MARGIN);
    int threads = block_size().x * block_size().y;
#pragma nounroll
    for (int i = thread_index().y * block_size().x + thread_index().x; i < COUNT; i += threads) {
        int x = i % WIDTH - MARGIN, y = i / WIDTH - MARGIN;
        visit(Index2{corner.x + x, corner.y + y}, (y + SCREEN_REACH) * TILE_PITCH + x + SCREEN_REACH);
    }
}

// Interpolates the fields from FROM up to TO, four at a time.
template <int FROM, int TO> DEVICE void load_cell(float *cell, const CellGrid &grid, Index2 block) {
    GridPlace across = place_in_grid(block.x, grid.cell_width, grid.columns);
    GridPlace down = place_in_grid(block.y, grid.cell_height, grid.rows);
#pragma unroll
    for (int field = FROM; field < TO; field += 4) {
        auto fields = [&](int column, int row) {
            return load<Words4>(grid.address +
                                4 * uint32_t((row * grid.columns + column) * CELL_FIELDS + field));
        };
        Words4 corners[4] = {fields(across.first, down.first), fields(across.second, down.first),
                             fields(across.first, down.second), fields(across.second, down.second)};
#pragma unroll
        for (int i = 0; i < 4; i++) {
            auto at = [&](int corner) { return __builtin_bit_cast(float, uint32_t{corners[corner][i]}); };
            cell[field + i] = interpolate(interpolate(at(0), at(1), across.share),
                                          interpolate(at(2), at(3), across.share), down.share);
        }
    }
}

// Pixel i of a block's 2x2. A block with fewer has them twice.
DEVICE Index2 pixel_of(const Layout &layout, Index2 block, int i) {
    return {block.x * (1 << layout.chroma_shift_x) + (i & layout.chroma_shift_x),
            block.y * (1 << layout.chroma_shift_y) + (i >> 1 & layout.chroma_shift_y)};
}

DEVICE uint32_t load_luma(const Image &image, Index2 block, int i) {
    return load_sample(image.y, image.layout, nearest_in(pixels_of(image), pixel_of(image.layout, block, i)));
}

DEVICE void load_guides(float guides[4], const Image &image, Index2 block, const ScreenParams &p) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
        float code = float(load_luma(image, block, i)) * p.to_code;
        guides[i] = code * code;
    }
}

DEVICE Colour load_colour(const Image &image, Index2 block, const ScreenParams &p) {
    Chroma chroma = load_chroma(image, nearest_in(blocks_of(image), block));
    return {float(chroma.u) * p.to_code, float(chroma.v) * p.to_code};
}

// All the threads of a block must call this together.
DEVICE void fit_tile(Tile &tile, const Image &src, Index2 corner, const ScreenParams &p) {
    share_out<SCREEN_REACH>(corner, [&](Index2 block, int at) {
        float guides[4], cell[CELL_FIELDS];
        load_guides(guides, src, block, p);
        Colour own = load_colour(src, block, p), next = load_colour(src, {block.x + 1, block.y}, p);
        load_cell<0, MATTE_FIELDS>(cell, p.grid, block);
        float guide = tile.guide[at] = mean_of_block(guides);
        Light light = block_light(guide, interpolate(own.u, next.u, p.chroma_lead),
                                  interpolate(own.v, next.v, p.chroma_lead), &p);
        tile.coverage[at] = block_coverage(light, cell, &p);
    });
    barrier();
    share_out<1>(corner, [&](Index2, int at) {
        float coverage[9], guide[9];
#pragma unroll
        for (int i = 0; i < 9; i++) {
            int near = at + (i / 3 - 1) * TILE_PITCH + i % 3 - 1;
            coverage[i] = tile.coverage[near];
            guide[i] = tile.guide[near];
        }
        tile.lines[at] = fit_line(coverage, guide, mean_around(coverage));
    });
    barrier();
}

struct KeyedBlock {
    uint32_t luma[4], alpha[4];
    Chroma chroma;
};

DEVICE KeyedBlock key_block(const Tile &tile, int at, const Image &src, Index2 block, const ScreenParams &p) {
    float guides[4], alphas[4], cell[CELL_FIELDS];
    load_guides(guides, src, block, p);
    load_cell<RIM, CELL_FIELDS>(cell, p.grid, block);
    KeyedBlock keyed;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        int side = (i & 1 ? 1 : -1) * src.layout.chroma_shift_x;
        int next = (i & 2 ? TILE_PITCH : -TILE_PITCH) * src.layout.chroma_shift_y;
        const Line *lines = tile.lines + at;
        Line line = lean_line(lean_line(lines[0], lines[next]), lean_line(lines[side], lines[side + next]));
        alphas[i] = pixel_alpha(line, guides[i], &p);
        keyed.luma[i] = to_unsigned(code_sample(subject_luma(guides[i], alphas[i], cell), &p));
        keyed.alpha[i] = contains(p.keep, block) ? to_unsigned(alpha_sample(alphas[i], &p)) : 0;
    }
    Colour colour = subject_colour(load_colour(src, block, p), mean_of_block(alphas), cell, &p);
    keyed.chroma = {to_unsigned(code_sample(colour.u, &p)), to_unsigned(code_sample(colour.v, &p))};
    return keyed;
}

// Visits the pixels that a block really has, with their places in its 2x2.
template <class Visit> DEVICE void for_each_pixel(const Image &image, Index2 block, Visit visit) {
    Region pixels = block_pixels(image, block);
#pragma unroll
    for (int i = 0; i < 4; i++) {
        if (Index2 at = {pixels.left + (i & 1), pixels.top + (i >> 1)}; contains(pixels, at))
            visit(at, i);
    }
}

DEVICE Index2 corner_of_tile() {
    return {block_index().x * SCREEN_TILE_WIDTH, block_index().y * SCREEN_TILE_HEIGHT};
}

KERNEL screen(ScreenArgs args) {
    SHARED Tile tile;
    const Image &src = args.src, &dst = args.dst;
    fit_tile(tile, src, corner_of_tile(), args.screen);
    share_out<0>(corner_of_tile(), [&](Index2 block, int at) {
        if (!contains(blocks_of(src), block))
            return;
        KeyedBlock keyed = key_block(tile, at, src, block, args.screen);
        for_each_pixel(src, block, [&](Index2 pixel, int i) {
            int alpha = keyed.alpha[i];
            if (src.layout.alpha)
                alpha = min_int(alpha, load_sample(src.a, dst.layout, pixel));
            store_sample(dst.y, dst.layout, pixel, keyed.luma[i]);
            store_sample(dst.a, dst.layout, pixel, alpha);
        });
        store_chroma(dst, block, keyed.chroma);
    });
}

DEVICE void blend_block(const OverlayArgs &args, Index2 block, const KeyedBlock &keyed, Region on_top) {
    const Layout &layout = args.main.layout;
    int width = on_top.right - on_top.left, height = on_top.bottom - on_top.top;
    uint32_t alphas[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        alphas[i] = (i & 1) < width && i >> 1 < height ? keyed.alpha[i] : 0;
    for_each_pixel(args.main, block, [&](Index2 at, int i) {
        uint32_t under = load_sample(args.main.y, layout, at);
        store_sample(args.dst.y, layout, at, blend_sample(under, keyed.luma[i], alphas[i], layout.depth));
    });
    uint32_t mean = (alphas[0] + alphas[1] + alphas[2] + alphas[3]) >> (width - 1) >> (height - 1);
    Chroma under = load_chroma(args.main, block);
    store_chroma(args.dst, block,
                 {blend_sample(under.u, keyed.chroma.u, mean, layout.depth),
                  blend_sample(under.v, keyed.chroma.v, mean, layout.depth)});
}

KERNEL screen_overlay(ScreenOverlayArgs args) {
    SHARED Tile tile;
    const OverlayArgs &overlay = args.overlay;
    const Layout &layout = overlay.main.layout;
    const Region &keep = args.screen.keep;
    Index2 shift = {overlay.x >> layout.chroma_shift_x, overlay.y >> layout.chroma_shift_y};
    Index2 corner = {corner_of_tile().x - shift.x, corner_of_tile().y - shift.y};
    if (corner.x < keep.right && corner.x + SCREEN_TILE_WIDTH > keep.left && corner.y < keep.bottom &&
        corner.y + SCREEN_TILE_HEIGHT > keep.top)
        fit_tile(tile, overlay.top, corner, args.screen);
    share_out<0>(corner, [&](Index2 on_top, int at) {
        Index2 block = {on_top.x + shift.x, on_top.y + shift.y};
        if (!contains(blocks_of(overlay.main), block))
            return;
        KeyedBlock keyed = {};
        Region pixels = {0, 0, 1, 1};
        if (contains(keep, on_top)) {
            keyed = key_block(tile, at, overlay.top, on_top, args.screen);
            pixels = block_pixels(overlay.top, on_top);
        }
        blend_block(overlay, block, keyed, pixels);
    });
}

KERNEL patches(PatchArgs args, Region region) {
    Index2 patch = tile_corner(region, 1, 1);
    if (!contains(region, patch))
        return;
    Region blocks = blocks_of(args.src);
    uint32_t y = 0, u = 0, v = 0;
#pragma nounroll
    for (int i = 0; i < 4; i++) {
        Index2 block = {sampled_block(patch.x, i & 1, args.patch_width, blocks.right),
                        sampled_block(patch.y, i >> 1, args.patch_height, blocks.bottom)};
#pragma unroll
        for (int pixel = 0; pixel < 4; pixel++)
            y += load_luma(args.src, block, pixel);
        Chroma chroma = load_chroma(args.src, block);
        u += 4 * chroma.u;
        v += 4 * chroma.v;
    }
    int depth = args.src.layout.depth;
    store(args.patches + sizeof(Words2) * (patch.y * args.columns + patch.x),
          Words2{patch_mean(y, depth) | patch_mean(u, depth) << 16, patch_mean(v, depth)});
}

KERNEL matte(MatteArgs args, Region region) {
    Index2 at = tile_corner(region, 1, 1);
    if (!contains(region, at))
        return;
    Layout layout = {};
    layout.depth = args.depth;
    float folded = start_fold(args.operation);
    for (int tap = -args.radius; tap <= args.radius; tap++) {
        Index2 near = nearest_in(region, args.vertical ? Index2{at.x, at.y + tap} : Index2{at.x + tap, at.y});
        folded =
            fold_tap(folded, float(load_sample(args.src, layout, near)), tap, args.radius, args.operation);
    }
    store_sample(args.dst, layout, at, to_unsigned(finish_fold(folded, &args)));
}
