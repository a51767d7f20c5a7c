// greenscreen on the CPU, alone and with the overlay that it feeds. A Screener walks down a tile.
#pragma once

#include <stddef.h>

#include "../overlay/cpu.h"
#include "rows.h"

typedef struct {
    const Image *src;
    int x, y; // The tile's first column, and the next row to give.
    ScreenTile tile;
} Screener;

FUNCTION BlockRow *block_row(Screener *s, int y) {
    return &s->tile.rows[(y + SCREEN_ROWS) % SCREEN_ROWS];
}

FUNCTION void judge_row(Screener *s, int y) {
    ScreenTile *tile = &s->tile;
    read_blocks(&block_row(s, y)->samples, s->src, s->x - SCREEN_REACH, y, tile->gates.count);
    move_gates(&tile->gates, &tile->params.grid, y);
    judge_blocks(block_row(s, y), &tile->gates, &tile->layout, &tile->params, &tile->upcoming);
    tile->upcoming.count = 0;
}

FUNCTION void start_screener(Screener *s, const Image *src, const ScreenParams *params) {
    // Lanes past the end of a row are computed too, and must not meet slow or undefined values.
    // The fields come last, and are written before they are read.
    memset(s, 0, offsetof(Screener, tile.cells.fields));
    s->src = src;
    s->tile.params = *params;
    s->tile.layout = src->layout;
}

FUNCTION void start_tile(Screener *s, int x, int y, int count) {
    s->x = x;
    s->y = y;
    s->tile.count = count;
    start_gates(&s->tile.gates, &s->tile.params.grid, x - SCREEN_REACH, count + 2 * SCREEN_REACH);
    start_cells(&s->tile.cells, &s->tile.params.grid, x);
    for (int row = y - SCREEN_REACH; row < y + SCREEN_REACH; row++)
        judge_row(s, row);
}

// Moves down to the next row of blocks, and returns what keying it needs.
FUNCTION BlockRows advance(Screener *s) {
    int y = s->y++;
    judge_row(s, y + SCREEN_REACH);
    move_fields(&s->tile.cells, y);
    BlockRows rows;
    for (int i = 0; i < SCREEN_ROWS; i++)
        rows.at[i] = block_row(s, y - SCREEN_REACH + i);
    sum_verdicts(&s->tile, &rows);
    return rows;
}

FUNCTION Plane plane_of(SampleRow *rows) {
    return (Plane){(uintptr_t)rows->bytes, sizeof *rows};
}

// Keys the next row of blocks, and returns it as a picture that lasts until the next call.
FUNCTION Image next_row(Screener *s) {
    ScreenTile *tile = &s->tile;
    int y = s->y;
    BlockRows rows = advance(s);
    key_pixels(tile, &rows);

    int shift_x = tile->layout.chroma_shift_x, shift_y = tile->layout.chroma_shift_y;
    return (Image){
        .width = min_int(tile->count << shift_x, s->src->width - (s->x << shift_x)),
        .height = min_int(1 << shift_y, s->src->height - (y << shift_y)),
        .layout = {.depth = tile->layout.depth,
                   .chroma_shift_x = shift_x,
                   .chroma_shift_y = shift_y,
                   .alpha = true},
        .y = plane_of(tile->result.y),
        .u = plane_of(&tile->result.u),
        .v = plane_of(&tile->result.v),
        .a = plane_of(tile->alpha),
    };
}

FUNCTION void write_row(const ScreenArgs *args, const Image *keyed, Region blocks) {
    const Layout *layout = &args->src.layout;
    Image src = window(&args->src, blocks), dst = window(&args->dst, blocks);
    size_t bytes = sample_bytes(layout->depth);
    Region keep = args->screen.keep;
    int from = clamp_int((keep.left - blocks.left) * (1 << layout->chroma_shift_x), 0, dst.width);
    int to = clamp_int((keep.right - blocks.left) * (1 << layout->chroma_shift_x), from, dst.width);
    if (blocks.top < keep.top || blocks.top >= keep.bottom)
        to = from;
    for (int y = 0; y < dst.height; y++) {
        uint8_t *alpha = byte_at(keyed->a, 0, y);
        memset(alpha, 0, from * bytes);
        memset(alpha + to * bytes, 0, (dst.width - to) * bytes);
        if (layout->alpha)
            limit_alpha(&dst, &src, y, alpha);
        else
            memcpy(byte_at(dst.a, 0, y), alpha, dst.width * bytes);
        memcpy(byte_at(dst.y, 0, y), byte_at(keyed->y, 0, y), dst.width * bytes);
    }
    move_chroma(chroma_at(&dst, 0, 0), chroma_at(keyed, 0, 0), chroma_width(&dst), bytes);
}

FUNCTION void run_screen(const ScreenArgs *args, int from, int to) {
    Screener s;
    start_screener(&s, &args->src, &args->screen);
    s.tile.colors_clear = true;
    for (int x = 0; x < chroma_width(&args->src); x += SCREEN_COLUMNS) {
        start_tile(&s, x, from, min_int(SCREEN_COLUMNS, chroma_width(&args->src) - x));
        for (int y = from; y < to; y++) {
            expect_blocks(&s.tile.upcoming, &args->src, x, y + SCREEN_REACH + 1, s.tile.count);
            expect_blocks(&s.tile.upcoming, &args->dst, x, y, s.tile.count);
            Image keyed = next_row(&s);
            write_row(args, &keyed, (Region){x, y, x + s.tile.count, y + 1});
        }
    }
}

FUNCTION void overlay_part(const OverlayArgs *args, Region blocks, Image top) {
    if (blocks.left >= blocks.right || blocks.top >= blocks.bottom)
        return;
    OverlayArgs part = {.main = window(&args->main, blocks), .top = top, .dst = window(&args->dst, blocks)};
    run_overlay(&part, 0, blocks.bottom - blocks.top);
}

FUNCTION void run_screen_overlay(const ScreenOverlayArgs *args, int from, int to) {
    const OverlayArgs *overlay = &args->overlay;
    const Layout *layout = &overlay->main.layout;
    int left = overlay->x >> layout->chroma_shift_x, top = overlay->y >> layout->chroma_shift_y;
    int width = chroma_width(&overlay->main);
    Region keep = args->screen.keep;
    Region covered = {clamp_int(left + keep.left, 0, width), clamp_int(top + keep.top, from, to),
                      clamp_int(left + keep.right, 0, width), clamp_int(top + keep.bottom, from, to)};

    const Image nothing = {.layout = *layout};
    overlay_part(overlay, (Region){0, from, width, covered.top}, nothing);
    overlay_part(overlay, (Region){0, covered.top, covered.left, covered.bottom}, nothing);
    overlay_part(overlay, (Region){covered.right, covered.top, width, covered.bottom}, nothing);
    overlay_part(overlay, (Region){0, covered.bottom, width, to}, nothing);

    Screener s;
    start_screener(&s, &overlay->top, &args->screen);
    for (int x = covered.left; x < covered.right && covered.top < covered.bottom; x += SCREEN_COLUMNS) {
        start_tile(&s, x - left, covered.top - top, min_int(SCREEN_COLUMNS, covered.right - x));
        for (int y = covered.top; y < covered.bottom; y++) {
            expect_blocks(&s.tile.upcoming, &overlay->top, x - left, y - top + SCREEN_REACH + 1,
                          s.tile.count);
            expect_blocks(&s.tile.upcoming, &overlay->main, x, y, s.tile.count);
            expect_blocks(&s.tile.upcoming, &overlay->dst, x, y, s.tile.count);
            overlay_part(overlay, (Region){x, y, x + s.tile.count, y + 1}, next_row(&s));
        }
    }
}
