// RGB to YUV in plain C. The loops are kept simple enough for a compiler to vectorise.
#include "rows.h"

// Turns channels into one of Y, U and V.
typedef struct {
    Component component;
    int shift, max, padding;
} Weigher;

// The channels that it will be given are the sum of 1 << pixels_log2 pixels.
INLINE Weigher make_weigher(const ConvertArgs *args, Component component, int pixels_log2) {
    component.bias *= 1 << pixels_log2;
    return (Weigher){component, args->weights.shift + pixels_log2, max_sample(args->dst.layout.depth),
                     args->dst.layout.padding};
}

typedef struct {
    int16_t value[4];
} Channels;

INLINE Channels add_pixel(Channels sum, const uint8_t *row, int x, int fields) {
    uint32_t pixel = fields == FIELDS_565 ? get_sample(row, x, 2) : get_word(row, x);
    for (int i = 0; i < 4; i++)
        sum.value[i] += pixel_channel(pixel, fields, i);
    return sum;
}

INLINE uint32_t weigh(const Weigher *by, Channels channels) {
    int sum = by->component.bias;
    for (int i = 0; i < 4; i++)
        sum += by->component.coefficient[i] * channels.value[i];
    return clamp_int(sum >> by->shift, 0, by->max) << by->padding;
}

// The constants that each loop is compiled for.
typedef struct {
    int fields, bytes;
} Shape;

INLINE void convert_plane_row(const ConvertArgs *args, Plane plane, Component component, int y, int from,
                              Shape shape) {
    Weigher weigher = make_weigher(args, component, 0);
    const uint8_t *src = byte_at(args->src, 0, y);
    uint8_t *dst = byte_at(plane, 0, y);
    for (int x = from, width = args->dst.width; x < width; x++)
        put_sample(dst, x, shape.bytes, weigh(&weigher, add_pixel((Channels){0}, src, x, shape.fields)));
}

INLINE Channels sum_block(const uint8_t *upper, const uint8_t *lower, int left, int right, int fields) {
    Channels sum = add_pixel(add_pixel((Channels){0}, upper, left, fields), upper, right, fields);
    return add_pixel(add_pixel(sum, lower, left, fields), lower, right, fields);
}

// Step is the distance in samples from one U to the next.
INLINE void convert_blocks(const ConvertArgs *args, int chroma_y, int from, Shape shape, int step) {
    Weigher u = make_weigher(args, args->weights.u, 2), v = make_weigher(args, args->weights.v, 2);
    const uint8_t *upper = byte_at(args->src, 0, 2 * chroma_y);
    const uint8_t *lower = byte_at(args->src, 0, min_int(2 * chroma_y + 1, args->dst.height - 1));
    Chroma dst = chroma_at(&args->dst, 0, chroma_y);
    int width = args->dst.width, whole = width / 2;
    for (int x = from / 2; x < whole; x++) {
        Channels sum = sum_block(upper, lower, 2 * x, 2 * x + 1, shape.fields);
        put_sample(dst.u, x * step, shape.bytes, weigh(&u, sum));
        put_sample(step == 2 ? dst.u + shape.bytes : dst.v, x * step, shape.bytes, weigh(&v, sum));
    }
    if (width % 2) {
        Channels sum = sum_block(upper, lower, width - 1, width - 1, shape.fields);
        put_sample(dst.u, whole * step, shape.bytes, weigh(&u, sum));
        put_sample(dst.v, whole * step, shape.bytes, weigh(&v, sum));
    }
}

INLINE void convert_as(const ConvertArgs *args, int chroma_y, int from, Shape shape) {
    const Image *dst = &args->dst;
    int shift = dst->layout.chroma_shift_y;
    for (int y = chroma_y << shift; y < min_int((chroma_y + 1) << shift, dst->height); y++)
        convert_plane_row(args, dst->y, args->weights.y, y, from, shape);
    if (!shift) {
        convert_plane_row(args, dst->u, args->weights.u, chroma_y, from, shape);
        convert_plane_row(args, dst->v, args->weights.v, chroma_y, from, shape);
    } else if (dst->layout.interleaved) {
        convert_blocks(args, chroma_y, from, shape, 2);
    } else {
        convert_blocks(args, chroma_y, from, shape, 1);
    }
}

void gf_convert_rest(const ConvertArgs *args, int chroma_y, int x) {
    Shape shape = {args->weights.fields, sample_bytes(args->dst.layout.depth)};
    if (shape.fields == FIELDS_8888 && shape.bytes == 1)
        convert_as(args, chroma_y, x, (Shape){FIELDS_8888, 1});
    else if (shape.fields == FIELDS_8888)
        convert_as(args, chroma_y, x, (Shape){FIELDS_8888, 2});
    else
        convert_as(args, chroma_y, x, shape);
}
