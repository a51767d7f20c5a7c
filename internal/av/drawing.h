// Stands between libavfilter's text filters and the libraries that they call, on one thread at a time.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The start of libass's ASS_Image, whose layout is part of its ABI.
typedef struct gf_ass_image {
    int width, height, stride;
    uint8_t *bitmap;
    uint32_t color; // Red in the highest byte, and transparency in the lowest.
    int x, y;
    struct gf_ass_image *next;
} gf_ass_image;

typedef struct {
    // What drawtext is told.
    uint32_t seed;
    int64_t now;
    bool hides_font;
    // The colour that fontcolor_expr gave.
    uint8_t color[4];
    // What libass gave.
    gf_ass_image *images;
    int changed, matrix;
    int64_t from, until; // The milliseconds for which that holds.
} gf_drawing;

// Each reports whether libavfilter makes the calls through its import table.
bool gf_drawing_install_drawtext(void);
bool gf_drawing_install_libass(void);

void gf_drawing_begin(gf_drawing given);
gf_drawing gf_drawing_end(void);
