// greenscreen. The threads of a block share the coverage and the lines of their tile.
#include "../shape/gpu/separable.h"
#include "../shape/gpu/stencil.h"
#include "matte.h"
#include "screen.h"

using Walk = Stencil<SCREEN_REACH>;

struct Tile {
    float guide[Walk::SIZE], coverage[Walk::SIZE];
    Line lines[Walk::SIZE];
};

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
        EACH (i, 0, 4) {
            auto at = [&](int corner) { return __builtin_bit_cast(float, uint32_t{corners[corner][i]}); };
            cell[field + i] = interpolate(interpolate(at(0), at(1), across.share),
                                          interpolate(at(2), at(3), across.share), down.share);
        }
    }
}

DEVICE uint32_t load_luma(const Image &image, Index2 block, int i) {
    return load_sample(image.y, image.layout, nearest_in(pixels_of(image), pixel_of(image.layout, block, i)));
}

DEVICE void load_guides(float guides[4], const Image &image, Index2 block, const ScreenParams &p) {
    EACH (i, 0, 4) {
        float code = float(load_luma(image, block, i)) * p.to_code;
        guides[i] = code * code;
    }
}

DEVICE Color load_color(const Image &image, Index2 block, const ScreenParams &p) {
    Chroma chroma = load_chroma(image, nearest_in(blocks_of(image), block));
    return {float(chroma.u) * p.to_code, float(chroma.v) * p.to_code};
}

// All the threads of a block must call this together.
DEVICE void fit_tile(Tile &tile, const Image &src, Index2 corner, const ScreenParams &p) {
    Walk::share_out<SCREEN_REACH>(corner, [&](Index2 block, int at) {
        float guides[4], cell[CELL_FIELDS];
        load_guides(guides, src, block, p);
        Color own = load_color(src, block, p), next = load_color(src, {block.x + 1, block.y}, p);
        load_cell<0, MATTE_FIELDS>(cell, p.grid, block);
        float guide = tile.guide[at] = mean_of_block(guides);
        Light light = block_light(guide, interpolate(own.u, next.u, p.chroma_lead),
                                  interpolate(own.v, next.v, p.chroma_lead), &p);
        tile.coverage[at] = block_coverage(light, cell, &p);
    });
    barrier();
    Walk::share_out<1>(corner, [&](Index2, int at) {
        float coverage[9], guide[9];
        Walk::load_around(coverage, tile.coverage, at);
        Walk::load_around(guide, tile.guide, at);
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
    EACH (i, 0, 4) {
        int side = (i & 1 ? 1 : -1) * src.layout.chroma_shift_x;
        int next = (i & 2 ? Walk::PITCH : -Walk::PITCH) * src.layout.chroma_shift_y;
        const Line *lines = tile.lines + at;
        Line line = lean_line(lean_line(lines[0], lines[next]), lean_line(lines[side], lines[side + next]));
        alphas[i] = pixel_alpha(line, guides[i], &p);
        keyed.luma[i] = code_sample(subject_luma(guides[i], alphas[i], cell), &p);
        keyed.alpha[i] = contains(p.keep, block) ? alpha_sample(alphas[i], &p) : 0;
    }
    Color color = subject_color(load_color(src, block, p), mean_of_block(alphas), cell, &p);
    keyed.chroma = {code_sample(color.u, &p), code_sample(color.v, &p)};
    return keyed;
}

KERNEL screen(ScreenArgs args) {
    SHARED Tile tile;
    const Image &src = args.src, &dst = args.dst;
    fit_tile(tile, src, corner_of_tile(), args.screen);
    Walk::share_out<0>(corner_of_tile(), [&](Index2 block, int at) {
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
    EACH (i, 0, 4)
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
    if (corner.x < keep.right && corner.x + STENCIL_TILE_WIDTH > keep.left && corner.y < keep.bottom &&
        corner.y + STENCIL_TILE_HEIGHT > keep.top)
        fit_tile(tile, overlay.top, corner, args.screen);
    Walk::share_out<0>(corner, [&](Index2 on_top, int at) {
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
        EACH (pixel, 0, 4)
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
    walk_line_pass(
        args.pass, region, start_fold(args.operation),
        [&](float folded, int sample, int tap) {
            return fold_tap(folded, sample, tap, args.pass.radius, args.operation);
        },
        [&](float folded) { return finish_fold(folded, &args); });
}
