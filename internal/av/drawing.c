#define _GNU_SOURCE
#include "drawing.h"

#include <dlfcn.h>
#include <libavutil/parseutils.h>
#include <libavutil/random_seed.h>
#include <libavutil/time.h>
#include <string.h>

#include "redirect.h"

static _Thread_local gf_drawing drawing;
static _Thread_local bool is_watched;

void gf_drawing_begin(gf_drawing given) {
    drawing = given;
    is_watched = true;
}

gf_drawing gf_drawing_end(void) {
    is_watched = false;
    return drawing;
}

static uint32_t watched_seed(void) {
    return is_watched ? drawing.seed : av_get_random_seed();
}

static int64_t watched_time(void) {
    return is_watched ? drawing.now : av_gettime();
}

static int watched_color(uint8_t *rgba, const char *text, int length, void *log) {
    int result = av_parse_color(rgba, text, length, log);
    if (is_watched && result >= 0) {
        memcpy(drawing.color, rgba, sizeof drawing.color);
        memset(rgba, UINT8_MAX, 3);
        rgba[3] = drawing.hides_font ? 0 : rgba[3];
    }
    return result;
}

bool gf_drawing_install_drawtext(void) {
    static const gf_redirection calls[] = {{"av_get_random_seed", watched_seed},
                                           {"av_gettime", watched_time},
                                           {"av_parse_color", watched_color}};
    enum { COUNT = sizeof calls / sizeof *calls };
    return gf_redirect("libavfilter", calls, COUNT) >= COUNT;
}

// The start of ASS_Track, which is public too.
typedef struct {
    int counts[4];
    void *styles, *events, *style_format, *event_format;
    int type, width, height;
    double timer;
    int wrap_style, scales_borders, kerning;
    char *language;
    int matrix;
} ass_track;

static gf_ass_image *(*render_frame)(void *renderer, ass_track *track, long long now, int *changed);

static gf_ass_image *watched_render(void *renderer, ass_track *track, long long now, int *changed) {
    if (!is_watched) {
        return render_frame(renderer, track, now, changed);
    }
    drawing.images = render_frame(renderer, track, now, &drawing.changed);
    drawing.matrix = track->matrix;
    return NULL;
}

bool gf_drawing_install_libass(void) {
    static const gf_redirection call = {"ass_render_frame", watched_render};
    render_frame = dlsym(RTLD_DEFAULT, call.symbol);
    return render_frame && gf_redirect("libavfilter", &call, 1) > 0;
}
