#include "jobs.h"
#include "screen_tile.h"

typedef struct {
    const Rows *rows;
    const Image *src;
    int x, y; // The tile's first column, and the next row to give.
    // The rows of cells that the tile holds, for coverage and for colour.
    GridPlace matte_cells, colour_cells;
    ScreenTile tile;
} Screener;

static BlockRow *block_row(Screener *s, int y) {
    return &s->tile.rows[(y + 3) % 3];
}

static BlockRows rows_around(Screener *s, int y) {
    return (BlockRows){block_row(s, y + 2), block_row(s, y), block_row(s, y + 1)};
}

// The samples of a row that exist, of those that are wanted.
typedef struct {
    int skipped, from, count, wanted;
} Stretch;

static Stretch stretch_of(int first, int wanted, int width) {
    int from = max_int(first, 0);
    return (Stretch){from - first, from, min_int(first + wanted, width) - from, wanted};
}

static void repeat_ends(SampleRow *row, Stretch stretch, int bytes) {
    int end = stretch.skipped + stretch.count;
    for (int x = 0; x < stretch.skipped; x++)
        put_sample(row->bytes, x, bytes, get_sample(row->bytes, stretch.skipped, bytes));
    for (int x = end; x < stretch.wanted; x++)
        put_sample(row->bytes, x, bytes, get_sample(row->bytes, end - 1, bytes));
}

static void read_samples(Screener *s, BlockSamples *samples, int y) {
    const Image *src = s->src;
    const Layout *layout = &src->layout;
    int bytes = sample_bytes(layout->depth), width = 1 << layout->chroma_shift_x,
        height = 1 << layout->chroma_shift_y;
    int first = s->x - SCREEN_REACH, count = s->tile.count + 2 * SCREEN_REACH;

    Stretch luma = stretch_of(first * width, count * width, src->width);
    for (int row = 0; row < height; row++) {
        const uint8_t *from =
            byte_at(src->y, luma.from * bytes, clamp_int(y * height + row, 0, src->height - 1));
        uint8_t *to = samples->y[row].bytes + luma.skipped * bytes;
        if (layout->padding)
            s->rows->shift(to, from, luma.count, (Move){bytes, layout->padding, 0});
        else
            memcpy(to, from, (size_t)luma.count * bytes);
        repeat_ends(&samples->y[row], luma, bytes);
    }

    Stretch chroma = stretch_of(first, count + 1, chroma_width(src));
    Chroma from = chroma_at(src, chroma.from, clamp_int(y, 0, chroma_height(src) - 1));
    Chroma to = {samples->u.bytes + chroma.skipped * bytes, samples->v.bytes + chroma.skipped * bytes, false,
                 0};
    gf_move_chroma(s->rows, to, from, chroma.count, bytes);
    repeat_ends(&samples->u, chroma, bytes);
    repeat_ends(&samples->v, chroma, bytes);
}

// Brings fields to the cells around row y, and returns how far down between them it lies.
static float move_cells(Screener *s, GridPlace *held, int y, CellSpan span) {
    const CellGrid *grid = &s->tile.params.grid;
    GridPlace place = place_in_grid(y, grid->cell_height, grid->rows);
    if (place.first != held->first || place.second != held->second)
        s->rows->screen->spread_cells(&s->tile.cells, grid, place, span);
    *held = place;
    return place.share;
}

static void cover_row(Screener *s, int y) {
    CellSpan span = {0, MATTE_FIELDS, s->x - SCREEN_REACH, s->tile.count + 2 * SCREEN_REACH};
    read_samples(s, &block_row(s, y)->samples, y);
    s->rows->screen->cover_blocks(&s->tile, block_row(s, y), move_cells(s, &s->matte_cells, y, span));
    s->tile.upcoming.count = 0;
}

static void fit_row(Screener *s, int y) {
    cover_row(s, y + 1);
    s->rows->screen->fit_lines(rows_around(s, y), s->tile.count + 2);
}

static void start_screener(Screener *s, int tier, const Image *src, const ScreenParams *params) {
    // Lanes past the end of a row are computed too, and must not meet slow or undefined values.
    memset(s, 0, sizeof *s);
    s->rows = gf_rows(tier);
    s->src = src;
    s->tile.params = *params;
    s->tile.layout = src->layout;
}

static void start_tile(Screener *s, int x, int y, int count) {
    s->x = x;
    s->y = y;
    s->tile.count = count;
    s->matte_cells.first = s->colour_cells.first = -1;
    cover_row(s, y - 2);
    cover_row(s, y - 1);
    fit_row(s, y - 1);
    fit_row(s, y);
}

static Plane plane_of(SampleRow *rows) {
    return (Plane){(uintptr_t)rows->bytes, sizeof *rows};
}

// Keys the next row of blocks, and returns it as a picture that lasts until the next call.
static Image next_row(Screener *s) {
    ScreenTile *tile = &s->tile;
    int y = s->y++;
    // This replaces the samples and the coverage of the row above, but not its lines.
    fit_row(s, y + 1);
    float down = move_cells(s, &s->colour_cells, y, (CellSpan){RIM, CELL_FIELDS, s->x, tile->count});
    s->rows->screen->key_pixels(tile, rows_around(s, y), down);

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

static Plane moved(Plane plane, int offset, int y) {
    return (Plane){plane.address + offset + y * plane.stride, plane.stride};
}

// The part of a picture that some of its blocks make up.
static Image window(const Image *image, Region blocks) {
    Image part = *image;
    const Layout *layout = &image->layout;
    int bytes = sample_bytes(layout->depth);
    int x = blocks.left << layout->chroma_shift_x, y = blocks.top << layout->chroma_shift_y;
    part.width = min_int(blocks.right << layout->chroma_shift_x, image->width) - x;
    part.height = min_int(blocks.bottom << layout->chroma_shift_y, image->height) - y;
    part.y = moved(image->y, x * bytes, y);
    part.a = moved(image->a, x * bytes, y);
    part.u = moved(image->u, blocks.left * bytes << layout->interleaved, blocks.top);
    part.v = moved(image->v, blocks.left * bytes, blocks.top);
    return part;
}

static void expect_plane(Upcoming *upcoming, Plane plane, int bytes, int rows) {
    enum { LINE = 64 };
    for (int y = 0; y < rows; y++) {
        uintptr_t start = plane.address + y * plane.stride, *lines = upcoming->lines + upcoming->count;
        int count = min_int((start % LINE + bytes + LINE - 1) / LINE, UPCOMING_LINES - upcoming->count);
        for (int i = 0; i < count; i++, start += LINE)
            lines[i] = start;
        upcoming->count += count;
    }
}

// Has a tile's width of one row of blocks fetched during the next call of next_row.
static void expect(Screener *s, const Image *image, int x, int y) {
    if (y >= chroma_height(image))
        return;
    Image part = window(image, (Region){x, y, x + s->tile.count, y + 1});
    int bytes = sample_bytes(part.layout.depth), chroma_bytes = chroma_width(&part) * bytes;
    expect_plane(&s->tile.upcoming, part.y, part.width * bytes, part.height);
    expect_plane(&s->tile.upcoming, part.a, part.width * bytes, part.layout.alpha * part.height);
    expect_plane(&s->tile.upcoming, part.u, chroma_bytes << part.layout.interleaved, 1);
    expect_plane(&s->tile.upcoming, part.v, chroma_bytes, !part.layout.interleaved);
}

static void write_row(const Rows *rows, const ScreenArgs *args, const Image *keyed, Region blocks) {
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
            rows->minimum(byte_at(dst.a, 0, y), alpha, byte_at(src.a, 0, y), dst.width, layout->depth);
        else
            memcpy(byte_at(dst.a, 0, y), alpha, dst.width * bytes);
        memcpy(byte_at(dst.y, 0, y), byte_at(keyed->y, 0, y), dst.width * bytes);
    }
    gf_move_chroma(rows, chroma_at(&dst, 0, 0), chroma_at(keyed, 0, 0), chroma_width(&dst), bytes);
}

void gf_screen(int tier, ScreenArgs args, int from, int to) {
    Screener s;
    start_screener(&s, tier, &args.src, &args.screen);
    s.tile.colours_clear = true;
    for (int x = 0; x < chroma_width(&args.src); x += SCREEN_COLUMNS) {
        start_tile(&s, x, from, min_int(SCREEN_COLUMNS, chroma_width(&args.src) - x));
        for (int y = from; y < to; y++) {
            expect(&s, &args.src, x, y + SCREEN_REACH + 1);
            expect(&s, &args.dst, x, y);
            Image keyed = next_row(&s);
            write_row(s.rows, &args, &keyed, (Region){x, y, x + s.tile.count, y + 1});
        }
    }
}

static void overlay_part(int tier, const OverlayArgs *args, Region blocks, Image top) {
    if (blocks.left >= blocks.right || blocks.top >= blocks.bottom)
        return;
    OverlayArgs part = {.main = window(&args->main, blocks), .top = top, .dst = window(&args->dst, blocks)};
    gf_overlay(tier, part, 0, blocks.bottom - blocks.top);
}

void gf_screen_overlay(int tier, ScreenOverlayArgs args, int from, int to) {
    const OverlayArgs *overlay = &args.overlay;
    const Layout *layout = &overlay->main.layout;
    int left = overlay->x >> layout->chroma_shift_x, top = overlay->y >> layout->chroma_shift_y;
    int width = chroma_width(&overlay->main);
    Region keep = args.screen.keep;
    Region covered = {clamp_int(left + keep.left, 0, width), clamp_int(top + keep.top, from, to),
                      clamp_int(left + keep.right, 0, width), clamp_int(top + keep.bottom, from, to)};

    const Image nothing = {.layout = *layout};
    overlay_part(tier, overlay, (Region){0, from, width, covered.top}, nothing);
    overlay_part(tier, overlay, (Region){0, covered.top, covered.left, covered.bottom}, nothing);
    overlay_part(tier, overlay, (Region){covered.right, covered.top, width, covered.bottom}, nothing);
    overlay_part(tier, overlay, (Region){0, covered.bottom, width, to}, nothing);

    Screener s;
    start_screener(&s, tier, &overlay->top, &args.screen);
    for (int x = covered.left; x < covered.right && covered.top < covered.bottom; x += SCREEN_COLUMNS) {
        start_tile(&s, x - left, covered.top - top, min_int(SCREEN_COLUMNS, covered.right - x));
        for (int y = covered.top; y < covered.bottom; y++) {
            expect(&s, &overlay->top, x - left, y - top + SCREEN_REACH + 1);
            expect(&s, &overlay->main, x, y);
            expect(&s, &overlay->dst, x, y);
            overlay_part(tier, overlay, (Region){x, y, x + s.tile.count, y + 1}, next_row(&s));
        }
    }
}
