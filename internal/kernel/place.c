#include "jobs.h"

INLINE void fill_pixels(uint8_t *dst, uint32_t pixel, int count, int pixel_bytes) {
    for (int x = 0; x < count; x++)
        memcpy(dst + x * pixel_bytes, &pixel, pixel_bytes);
}

static void fill(const PlaceArgs *args, int left, int right, int y) {
    WITH_PIXEL_BYTES(args->pixel_bytes, fill_pixels, byte_at(args->dst.plane, left * args->pixel_bytes, y),
                     args->fill, right - left);
}

// The same rows, from the last to the first if they are to be mirrored.
static Plane rows_of(Raster raster, bool mirror) {
    if (!mirror)
        return raster.plane;
    return (Plane){(uintptr_t)byte_at(raster.plane, 0, raster.height - 1), -raster.plane.stride};
}

void gf_place(int tier, PlaceArgs args, int from, int to) {
    const Rows *rows = gf_rows(tier);
    Plane src = rows_of(args.src, args.mirror_y);
    for (int y = from; y < to; y++) {
        if (y < args.y || y >= args.y + args.src.height) {
            fill(&args, 0, args.dst.width, y);
            continue;
        }
        uint8_t *window = byte_at(args.dst.plane, args.x * args.pixel_bytes, y);
        fill(&args, 0, args.x, y);
        if (args.mirror_x)
            rows->mirror(window, byte_at(src, 0, y - args.y), args.src.width, args.pixel_bytes);
        else
            memcpy(window, byte_at(src, 0, y - args.y), (size_t)args.src.width * args.pixel_bytes);
        fill(&args, args.x + args.src.width, args.dst.width, y);
    }
}

void gf_transpose(int tier, PlaceArgs args, int from, int to) {
    Plane src = rows_of(args.src, args.mirror_x), dst = rows_of(args.dst, args.mirror_y);
    int columns = TRANSPOSE_STRIP_BYTES / args.pixel_bytes;
    for (int first = from * columns; first < to * columns; first += columns) {
        Raster strip = {{(uintptr_t)byte_at(dst, 0, first), dst.stride},
                        args.dst.width,
                        min_int(columns, args.dst.height - first)};
        gf_rows(tier)->transpose(strip, (Plane){src.address + first * args.pixel_bytes, src.stride},
                                 args.pixel_bytes);
    }
}
