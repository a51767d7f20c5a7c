#define _GNU_SOURCE
#include "log.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#include <libavutil/bprint.h>

#include "_cgo_export.h"
#include "av.h"
#include "demux_transfer.h"
#include "redirect.h"

enum { LINE_SIZE = 1024, LEVEL_MASK = 0xff };

typedef void (*log_callback)(void *context, int level, const char *format, va_list arguments);

// The callback of another user of libav in the process, or NULL. The level that such a user sets is for that.
static _Atomic(log_callback) guest;
static atomic_int own_level;

static _Thread_local uintptr_t current_capture, current_owner;

// libav logs some lines in several pieces.
static _Thread_local char line[LINE_SIZE];

static _Thread_local bool is_transcribing;
static _Thread_local AVBPrint transcript;

static const char *source_name(void *context) {
    const AVClass *class = context ? *(const AVClass **)context : NULL;
    if (!class) {
        return "";
    }
    return class->item_name ? class->item_name(context) : class->class_name;
}

// A decoder also logs from threads of its own, and carries its owner for that.
static uintptr_t owner_of(void *context) {
    const AVClass *class = context ? *(const AVClass **)context : NULL;
    if (current_owner || !class) {
        return current_owner;
    }
    if (class == avcodec_get_class()) {
        return (uintptr_t)((const AVCodecContext *)context)->opaque;
    }
    // The checks of a picture's size speak for the codec that called them.
    if (class->parent_log_context_offset && !strcmp(class->class_name, "IMGUTILS")) {
        return owner_of(*(void **)((uint8_t *)context + class->parent_log_context_offset));
    }
    return 0;
}

// Others may use a codec's opaque too, so only Go can tell an owner.
static bool is_ours(void *context) {
    return current_owner || current_capture || is_transcribing ||
           (owner_of(context) && gfIsOwner(owner_of(context)));
}

static void forward(void *context, int tinted_level, const char *format, va_list arguments) {
    log_callback other = guest;
    if (other && !is_ours(context)) {
        other(context, tinted_level, format, arguments);
        return;
    }
    int level = tinted_level < 0 ? tinted_level : tinted_level & LEVEL_MASK;
    if (is_transcribing) {
        if (level <= AV_LOG_INFO) {
            av_vbprintf(&transcript, format, arguments);
        }
        return;
    }
    gf_transfer_overhear(context, format, arguments);
    if (level > own_level && !(current_capture && level <= AV_LOG_WARNING)) {
        return;
    }
    size_t length = strlen(line);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    length = strlen(line);
    if (length == sizeof line - 1 || (length > 0 && line[length - 1] == '\n')) {
        gfLogLine(current_capture, owner_of(context), level, (uintptr_t)format, (char *)source_name(context),
                  line);
        line[0] = '\0';
    }
}

static void say_nothing(void *context, int level, const char *format, va_list arguments) {}

static void set_guest(log_callback callback) {
    guest = callback ? callback : say_nothing;
}

static void (*set_callback)(log_callback);

void gf_log_install(void) {
    const gf_redirection to_guest = {"av_log_set_callback", set_guest};
    av_log_set_callback(forward);
    set_callback = dlsym(RTLD_NEXT, to_guest.symbol);
    gf_redirect("", &to_guest, 1);
}

void gf_log_restore(void) {
    guest = NULL;
    av_log_set_level(own_level);
    if (set_callback) {
        set_callback(forward); // for a caller that was loaded later, and so has reached libav itself
    }
}

void gf_log_set_level(int level) {
    own_level = level;
    av_log_set_level(level);
}

uintptr_t gf_log_claim(uintptr_t owner) {
    uintptr_t previous = current_owner;
    current_owner = owner;
    return previous;
}

uintptr_t gf_log_owner(void) {
    return current_owner;
}

uintptr_t *gf_log_capture(void) {
    return &current_capture;
}

void gf_transcript_begin(void) {
    av_bprint_init(&transcript, 0, AV_BPRINT_SIZE_UNLIMITED);
    is_transcribing = true;
}

char *gf_transcript_end(void) {
    char *text = NULL;
    is_transcribing = false;
    av_bprint_finalize(&transcript, &text);
    return text;
}
