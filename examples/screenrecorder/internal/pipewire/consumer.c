#include "consumer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "_cgo_export.h"

struct Consumer {
    ConsumerConfig config;
    struct pw_thread_loop *loop;
    struct pw_context *context;
    struct pw_core *core;
    struct pw_registry *registry;
    struct pw_stream *stream;
    struct spa_hook core_listener, registry_listener, stream_listener;
    struct spa_video_info_raw format;
    // The watchdog runs from when there are new buffers until a picture comes in one.
    struct spa_source *watchdog;
    long patience_ms;
    bool awaits_picture, inactive;
};

enum { POD_BYTES = 2048, MAX_SIDE = 16384, MAX_RATE = 1000 };

// One buffer is held and another waits for the next cycle to go back, so with two the producer would run dry.
enum { MIN_BUFFERS = 4, BUFFERS = 8, MAX_BUFFERS = 32 };

// Producers name one size for a meta, and it is left out unless our range has that.
enum { MAX_DAMAGE_REGIONS = 256, MAX_CURSOR_SIDE = 1024 };

enum { FIRST_PATIENCE_MS = 500, LONGEST_PATIENCE_MS = 60000, INACTIVE_MS = 50 };

static int cursor_bytes(int side) {
    return (int)(sizeof(struct spa_meta_cursor) + sizeof(struct spa_meta_bitmap)) + 4 * side * side;
}

// With no modifier in the format, producers use shared memory and not DMA-BUF.
static const struct spa_pod *build_format(struct spa_pod_builder *builder, const uint32_t *formats,
                                          uint32_t format_count, uint32_t max_rate) {
    struct spa_pod_frame object, choice;
    spa_pod_builder_push_object(builder, &object, SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat);
    spa_pod_builder_add(builder, SPA_FORMAT_mediaType, SPA_POD_Id(SPA_MEDIA_TYPE_video), 0);
    spa_pod_builder_add(builder, SPA_FORMAT_mediaSubtype, SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw), 0);

    spa_pod_builder_prop(builder, SPA_FORMAT_VIDEO_format, 0);
    spa_pod_builder_push_choice(builder, &choice, SPA_CHOICE_Enum, 0);
    spa_pod_builder_id(builder, formats[0]);
    for (uint32_t i = 0; i < format_count; i++) {
        spa_pod_builder_id(builder, formats[i]);
    }
    spa_pod_builder_pop(builder, &choice);

    struct spa_rectangle usual = {1920, 1080}, smallest = {1, 1}, largest = {MAX_SIDE, MAX_SIDE};
    struct spa_fraction variable = {0, 1}, fastest = {MAX_RATE, 1}, limit = {max_rate, 1};
    spa_pod_builder_add(builder, SPA_FORMAT_VIDEO_size,
                        SPA_POD_CHOICE_RANGE_Rectangle(&usual, &smallest, &largest), 0);
    spa_pod_builder_add(builder, SPA_FORMAT_VIDEO_framerate,
                        SPA_POD_CHOICE_RANGE_Fraction(&variable, &variable, &fastest), 0);
    if (max_rate > 0) {
        spa_pod_builder_add(builder, SPA_FORMAT_VIDEO_maxFramerate,
                            SPA_POD_CHOICE_RANGE_Fraction(&limit, &variable, &limit), 0);
    }
    return spa_pod_builder_pop(builder, &object);
}

static const struct spa_pod *build_meta(struct spa_pod_builder *builder, uint32_t type, int size) {
    return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta, SPA_PARAM_META_type,
                                      SPA_POD_Id(type), SPA_PARAM_META_size, SPA_POD_Int(size));
}

static const struct spa_pod *build_sized_meta(struct spa_pod_builder *builder, uint32_t type, int usual,
                                              int least, int most) {
    return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta, SPA_PARAM_META_type,
                                      SPA_POD_Id(type), SPA_PARAM_META_size,
                                      SPA_POD_CHOICE_RANGE_Int(usual, least, most));
}

static void on_param_changed(void *data, uint32_t id, const struct spa_pod *param) {
    Consumer *consumer = data;
    if (id != SPA_PARAM_Format || !param) {
        return;
    }
    if (spa_format_video_raw_parse(param, &consumer->format) < 0) {
        onEnd(consumer->config.owner, "its format is not raw video");
        return;
    }
    uint8_t pods[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pods, sizeof pods);
    const int region = sizeof(struct spa_meta_region), memory = 1 << SPA_DATA_MemFd | 1 << SPA_DATA_MemPtr;
    const struct spa_pod *params[] = {
        spa_pod_builder_add_object(&builder, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers,
                                   SPA_PARAM_BUFFERS_buffers,
                                   SPA_POD_CHOICE_RANGE_Int(BUFFERS, MIN_BUFFERS, MAX_BUFFERS),
                                   SPA_PARAM_BUFFERS_dataType, SPA_POD_CHOICE_FLAGS_Int(memory)),
        build_meta(&builder, SPA_META_Header, sizeof(struct spa_meta_header)),
        build_meta(&builder, SPA_META_VideoCrop, region),
        build_meta(&builder, SPA_META_VideoTransform, sizeof(struct spa_meta_videotransform)),
        build_sized_meta(&builder, SPA_META_VideoDamage, 16 * region, region, MAX_DAMAGE_REGIONS * region),
        build_sized_meta(&builder, SPA_META_Cursor, cursor_bytes(256), cursor_bytes(1),
                         cursor_bytes(MAX_CURSOR_SIDE)),
    };
    pw_stream_update_params(consumer->stream, params, SPA_N_ELEMENTS(params));
}

static void set_watchdog(Consumer *consumer, long ms) {
    struct timespec delay = {ms / 1000, ms % 1000 * 1000000};
    pw_loop_update_timer(pw_thread_loop_get_loop(consumer->loop), consumer->watchdog, &delay, NULL, false);
}

// PipeWire loses a picture that is sent before our end of the link is ready, and a still screen sends no
// other. But a compositor sends one whenever the stream starts, so this stops it for a moment.
static void on_watchdog(void *data, uint64_t expirations) {
    Consumer *consumer = data;
    if (!consumer->awaits_picture && !consumer->inactive) {
        return;
    }
    consumer->inactive = !consumer->inactive;
    pw_stream_set_active(consumer->stream, !consumer->inactive);
    if (!consumer->inactive) {
        consumer->patience_ms = SPA_MIN(2 * consumer->patience_ms, LONGEST_PATIENCE_MS);
    }
    set_watchdog(consumer, consumer->inactive ? INACTIVE_MS : consumer->patience_ms);
}

static void on_add_buffer(void *data, struct pw_buffer *buffer) {
    Consumer *consumer = data;
    if (!consumer->awaits_picture) {
        consumer->awaits_picture = true;
        consumer->patience_ms = FIRST_PATIENCE_MS;
        set_watchdog(consumer, consumer->patience_ms);
    }
    onAddBuffer(consumer->config.owner, buffer, &consumer->format);
}

static void on_remove_buffer(void *data, struct pw_buffer *buffer) {
    Consumer *consumer = data;
    onRemoveBuffer(consumer->config.owner, buffer);
}

// Every buffer is looked at, since any may be the only one to have some damage or the cursor's shape.
static void on_process(void *data) {
    Consumer *consumer = data;
    for (struct pw_buffer *buffer; (buffer = pw_stream_dequeue_buffer(consumer->stream));) {
        struct pw_buffer *spent = onBuffer(consumer->config.owner, buffer);
        if (spent != buffer) {
            consumer->awaits_picture = false;
        }
        if (spent) {
            pw_stream_queue_buffer(consumer->stream, spent);
        }
    }
}

static void on_state_changed(void *data, enum pw_stream_state old, enum pw_stream_state state,
                             const char *error) {
    Consumer *consumer = data;
    if (state == PW_STREAM_STATE_ERROR || state == PW_STREAM_STATE_UNCONNECTED) {
        onEnd(consumer->config.owner, (char *)error);
    }
}

static void on_core_error(void *data, uint32_t id, int sequence, int result, const char *message) {
    Consumer *consumer = data;
    if (id == PW_ID_CORE && result == -EPIPE) {
        onEnd(consumer->config.owner, "PipeWire has gone");
    }
}

// Some session managers leave a stream paused for ever when its producer has gone.
static void on_global_remove(void *data, uint32_t id) {
    Consumer *consumer = data;
    if (id == consumer->config.node) {
        onEnd(consumer->config.owner, NULL);
    }
}

static const struct pw_core_events core_events = {PW_VERSION_CORE_EVENTS, .error = on_core_error};

static const struct pw_registry_events registry_events = {PW_VERSION_REGISTRY_EVENTS,
                                                          .global_remove = on_global_remove};

static const struct pw_stream_events stream_events = {
    PW_VERSION_STREAM_EVENTS,    .state_changed = on_state_changed, .param_changed = on_param_changed,
    .add_buffer = on_add_buffer, .remove_buffer = on_remove_buffer, .process = on_process,
};

static bool connect_core(Consumer *consumer) {
    if (!(consumer->loop = pw_thread_loop_new("screen", NULL)) ||
        !(consumer->context = pw_context_new(pw_thread_loop_get_loop(consumer->loop), NULL, 0))) {
        return false;
    }
    if (!(consumer->watchdog =
              pw_loop_add_timer(pw_thread_loop_get_loop(consumer->loop), on_watchdog, consumer))) {
        return false;
    }
    int remote = fcntl(consumer->config.remote, F_DUPFD_CLOEXEC, 0);
    if (remote < 0 || !(consumer->core = pw_context_connect_fd(consumer->context, remote, NULL, 0))) {
        return false;
    }
    pw_core_add_listener(consumer->core, &consumer->core_listener, &core_events, consumer);
    if (!(consumer->registry = pw_core_get_registry(consumer->core, PW_VERSION_REGISTRY, 0))) {
        return false;
    }
    pw_registry_add_listener(consumer->registry, &consumer->registry_listener, &registry_events, consumer);
    return true;
}

static bool succeeded(int result) {
    errno = result < 0 ? -result : 0;
    return result >= 0;
}

static bool connect_stream(Consumer *consumer, const uint32_t *formats, uint32_t format_count) {
    // Unless it is told not to fall back or reconnect, a session manager may link us to a camera instead.
    struct pw_properties *properties =
        pw_properties_new(PW_KEY_MEDIA_TYPE, "Video", PW_KEY_MEDIA_CATEGORY, "Capture", PW_KEY_MEDIA_ROLE,
                          "Screen", "node.dont-fallback", "true", NULL);
    if (!(consumer->stream = pw_stream_new(consumer->core, "screenrecorder", properties))) {
        return false;
    }
    pw_stream_add_listener(consumer->stream, &consumer->stream_listener, &stream_events, consumer);
    uint8_t pods[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pods, sizeof pods);
    // The second is for a producer that cannot slow down.
    const struct spa_pod *params[] = {
        build_format(&builder, formats, format_count, consumer->config.max_rate),
        build_format(&builder, formats, format_count, 0),
    };
    return succeeded(pw_stream_connect(consumer->stream, PW_DIRECTION_INPUT, consumer->config.node,
                                       PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_DONT_RECONNECT, params,
                                       SPA_N_ELEMENTS(params)));
}

Consumer *consumer_open(ConsumerConfig config, const uint32_t *formats, uint32_t format_count) {
    Consumer *consumer = calloc(1, sizeof *consumer);
    if (!consumer) {
        return NULL;
    }
    consumer->config = config;
    if (connect_core(consumer) && connect_stream(consumer, formats, format_count) &&
        succeeded(pw_thread_loop_start(consumer->loop))) {
        return consumer;
    }
    int cause = errno;
    consumer_close(consumer);
    errno = cause;
    return NULL;
}

void consumer_close(Consumer *consumer) {
    if (consumer->loop) {
        pw_thread_loop_stop(consumer->loop);
    }
    if (consumer->stream) {
        pw_stream_destroy(consumer->stream);
    }
    if (consumer->registry) {
        spa_hook_remove(&consumer->registry_listener);
        pw_proxy_destroy((struct pw_proxy *)consumer->registry);
    }
    if (consumer->core) {
        spa_hook_remove(&consumer->core_listener);
        pw_core_disconnect(consumer->core);
    }
    if (consumer->context) {
        pw_context_destroy(consumer->context);
    }
    if (consumer->watchdog) {
        pw_loop_destroy_source(pw_thread_loop_get_loop(consumer->loop), consumer->watchdog);
    }
    if (consumer->loop) {
        pw_thread_loop_destroy(consumer->loop);
    }
    free(consumer);
}
