#define _GNU_SOURCE
#include "drawing.h"

#include <dlfcn.h>
#include <libavutil/parseutils.h>
#include <libavutil/random_seed.h>
#include <libavutil/time.h>
#include <limits.h>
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

// ASS_Event and the start of ASS_Track, which are public too.
typedef struct {
    long long start, duration;
    int order, layer, style;
    char *name;
    int margins[3];
    char *effect, *text;
    void *render_state;
} ass_event;

typedef struct {
    int style_count, style_room, event_count, event_room;
    void *styles;
    ass_event *events;
    char *style_format, *event_format;
    int type, width, height;
    double timer;
    int wrap_style, scales_borders, kerning;
    char *language;
    int matrix;
} ass_track;

// Looks for an effect, and for the tags t, move, fad, fade and those of karaoke.
static bool may_be_animated(const ass_event *event) {
    for (const char *tag = event->text; tag && (tag = strchr(tag, '\\'));) {
        tag += 1 + strspn(tag + 1, " \t");
        if (strspn(tag, "tmkK") > 0 || !strncmp(tag, "fad", 3)) {
            return true;
        }
    }
    return event->effect && *event->effect;
}

static long long next_change(const ass_track *track, long long now) {
    long long next = LLONG_MAX;
    for (const ass_event *event = track->events; event < track->events + track->event_count; event++) {
        long long change = event->start > now ? event->start : event->start + event->duration;
        if (change > now && event->start <= now && may_be_animated(event)) {
            return now + 1;
        }
        next = change > now && change < next ? change : next;
    }
    return next;
}

static gf_ass_image *(*render_frame)(void *renderer, ass_track *track, long long now, int *changed);

static gf_ass_image *watched_render(void *renderer, ass_track *track, long long now, int *changed) {
    if (!is_watched) {
        return render_frame(renderer, track, now, changed);
    }
    drawing.images = render_frame(renderer, track, now, &drawing.changed);
    drawing.from = now;
    drawing.until = next_change(track, now);
    drawing.matrix = track->matrix;
    return NULL;
}

bool gf_drawing_install_libass(void) {
    static const gf_redirection call = {"ass_render_frame", watched_render};
    render_frame = dlsym(RTLD_DEFAULT, call.symbol);
    return render_frame && gf_redirect("libavfilter", &call, 1) > 0;
}
