#define _GNU_SOURCE
#include "producer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct Producer {
    struct pw_thread_loop *loop;
    struct pw_context *context;
    struct pw_core *core;
    struct pw_stream *stream;
    struct spa_hook listener;
    ProducerFormat format;
    int memory_types;
    struct spa_video_info_raw agreed;
    // renewed is set once there are buffers for the format.
    bool renewed;
    // restarted is set from when the stream starts until a buffer is sent.
    bool restarted;
};

// The sizes of the metas are GNOME's.
enum { POD_BYTES = 1024, REFRESH_RATE = 60, DAMAGE_REGIONS = 32, CURSOR_SIDE = 384 };

static const struct spa_pod *build_format(struct spa_pod_builder *builder, ProducerFormat format) {
    struct spa_rectangle size = {format.width, format.height};
    struct spa_fraction variable = {0, 1}, slowest = {1, 1}, fastest = {REFRESH_RATE, 1};
    return spa_pod_builder_add_object(
        builder, SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat, SPA_FORMAT_mediaType,
        SPA_POD_Id(SPA_MEDIA_TYPE_video), SPA_FORMAT_mediaSubtype, SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw),
        SPA_FORMAT_VIDEO_format, SPA_POD_Id(format.format), SPA_FORMAT_VIDEO_size, SPA_POD_Rectangle(&size),
        SPA_FORMAT_VIDEO_framerate, SPA_POD_Fraction(&variable), SPA_FORMAT_VIDEO_maxFramerate,
        SPA_POD_CHOICE_RANGE_Fraction(&fastest, &slowest, &fastest));
}

static const struct spa_pod *build_meta(struct spa_pod_builder *builder, uint32_t type, int size) {
    return spa_pod_builder_add_object(builder, SPA_TYPE_OBJECT_ParamMeta, SPA_PARAM_Meta, SPA_PARAM_META_type,
                                      SPA_POD_Id(type), SPA_PARAM_META_size, SPA_POD_Int(size));
}

static void on_param_changed(void *data, uint32_t id, const struct spa_pod *param) {
    Producer *producer = data;
    if (id != SPA_PARAM_Format || !param) {
        return;
    }
    spa_format_video_raw_parse(param, &producer->agreed);
    uint8_t pods[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pods, sizeof pods);
    const int cursor_bytes =
        sizeof(struct spa_meta_cursor) + sizeof(struct spa_meta_bitmap) + 4 * CURSOR_SIDE * CURSOR_SIDE;
    // Like wlroots, it asks for as few buffers as can work.
    const struct spa_pod *params[] = {
        spa_pod_builder_add_object(&builder, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers,
                                   SPA_PARAM_BUFFERS_buffers, SPA_POD_CHOICE_RANGE_Int(2, 2, 32),
                                   SPA_PARAM_BUFFERS_blocks, SPA_POD_Int(1), SPA_PARAM_BUFFERS_size,
                                   SPA_POD_Int(producer->format.bytes), SPA_PARAM_BUFFERS_dataType,
                                   SPA_POD_CHOICE_FLAGS_Int(producer->memory_types)),
        build_meta(&builder, SPA_META_Header, sizeof(struct spa_meta_header)),
        build_meta(&builder, SPA_META_VideoCrop, sizeof(struct spa_meta_region)),
        build_meta(&builder, SPA_META_VideoTransform, sizeof(struct spa_meta_videotransform)),
        build_meta(&builder, SPA_META_VideoDamage, DAMAGE_REGIONS * sizeof(struct spa_meta_region)),
        build_meta(&builder, SPA_META_Cursor, cursor_bytes),
    };
    pw_stream_update_params(producer->stream, params, SPA_N_ELEMENTS(params));
}

static void on_add_buffer(void *data, struct pw_buffer *buffer) {
    Producer *producer = data;
    producer->renewed = producer->agreed.format == producer->format.format &&
                        producer->agreed.size.width == producer->format.width &&
                        producer->agreed.size.height == producer->format.height;
    if (producer->memory_types != 1 << SPA_DATA_MemFd) {
        return;
    }
    struct spa_data *memory = buffer->buffer->datas;
    memory->type = SPA_DATA_MemFd;
    memory->flags = SPA_DATA_FLAG_READWRITE;
    memory->mapoffset = 0;
    memory->maxsize = producer->format.bytes;
    memory->fd = memfd_create("standin", MFD_CLOEXEC);
    if (ftruncate(memory->fd, memory->maxsize) < 0 ||
        (memory->data = mmap(NULL, memory->maxsize, PROT_READ | PROT_WRITE, MAP_SHARED, memory->fd, 0)) ==
            MAP_FAILED) {
        abort();
    }
}

static void on_remove_buffer(void *data, struct pw_buffer *buffer) {
    Producer *producer = data;
    struct spa_data *memory = buffer->buffer->datas;
    if (producer->memory_types == 1 << SPA_DATA_MemFd) {
        munmap(memory->data, memory->maxsize);
        close(memory->fd);
    }
}

static void on_state_changed(void *data, enum pw_stream_state old, enum pw_stream_state state,
                             const char *error) {
    Producer *producer = data;
    producer->restarted = state == PW_STREAM_STATE_STREAMING;
}

static void on_trigger_done(void *data) {
    Producer *producer = data;
    pw_thread_loop_signal(producer->loop, false);
}

static const struct pw_stream_events events = {
    PW_VERSION_STREAM_EVENTS,          .param_changed = on_param_changed, .add_buffer = on_add_buffer,
    .remove_buffer = on_remove_buffer, .trigger_done = on_trigger_done,   .state_changed = on_state_changed,
};

static bool start(Producer *producer, int remote, enum pw_stream_flags flags) {
    producer->loop = pw_thread_loop_new("standin", NULL);
    producer->context = pw_context_new(pw_thread_loop_get_loop(producer->loop),
                                       pw_properties_new("support.dbus", "false", NULL), 0);
    if (!producer->context || !(producer->core = pw_context_connect_fd(
                                    producer->context, fcntl(remote, F_DUPFD_CLOEXEC, 0), NULL, 0))) {
        return false;
    }
    producer->stream =
        pw_stream_new(producer->core, "standin", pw_properties_new(PW_KEY_MEDIA_CLASS, "Video/Source", NULL));
    pw_stream_add_listener(producer->stream, &producer->listener, &events, producer);
    uint8_t pods[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pods, sizeof pods);
    const struct spa_pod *format = build_format(&builder, producer->format);
    return pw_stream_connect(producer->stream, PW_DIRECTION_OUTPUT, PW_ID_ANY, PW_STREAM_FLAG_DRIVER | flags,
                             &format, 1) >= 0 &&
           pw_thread_loop_start(producer->loop) >= 0;
}

Producer *producer_open(int remote, ProducerFormat format, bool own_memory) {
    Producer *producer = calloc(1, sizeof *producer);
    producer->format = format;
    producer->memory_types = 1 << (own_memory ? SPA_DATA_MemFd : SPA_DATA_MemPtr);
    if (!start(producer, remote, own_memory ? PW_STREAM_FLAG_ALLOC_BUFFERS : PW_STREAM_FLAG_MAP_BUFFERS)) {
        producer_close(producer);
        return NULL;
    }
    return producer;
}

uint32_t producer_node(Producer *producer) {
    pw_thread_loop_lock(producer->loop);
    uint32_t node = pw_stream_get_node_id(producer->stream);
    pw_thread_loop_unlock(producer->loop);
    return node;
}

uint32_t producer_max_rate(Producer *producer) {
    pw_thread_loop_lock(producer->loop);
    struct spa_fraction rate = producer->agreed.max_framerate;
    pw_thread_loop_unlock(producer->loop);
    return rate.denom ? rate.num / rate.denom : 0;
}

bool producer_restarted(Producer *producer) {
    pw_thread_loop_lock(producer->loop);
    bool restarted = producer->restarted;
    pw_thread_loop_unlock(producer->loop);
    return restarted;
}

void producer_reformat(Producer *producer, ProducerFormat format) {
    uint8_t pods[POD_BYTES];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(pods, sizeof pods);
    const struct spa_pod *param = build_format(&builder, format);
    pw_thread_loop_lock(producer->loop);
    producer->format = format;
    producer->renewed = false;
    pw_stream_update_params(producer->stream, &param, 1);
    pw_thread_loop_unlock(producer->loop);
}

struct pw_buffer *producer_take(Producer *producer) {
    struct pw_buffer *buffer = NULL;
    pw_thread_loop_lock(producer->loop);
    if (producer->renewed && pw_stream_get_state(producer->stream, NULL) == PW_STREAM_STATE_STREAMING) {
        buffer = pw_stream_dequeue_buffer(producer->stream);
    }
    if (!buffer) {
        pw_thread_loop_unlock(producer->loop);
    }
    return buffer;
}

void producer_send(Producer *producer, struct pw_buffer *buffer) {
    producer->restarted = false;
    pw_stream_queue_buffer(producer->stream, buffer);
    pw_stream_trigger_process(producer->stream);
    pw_thread_loop_timed_wait(producer->loop, 1);
    pw_thread_loop_unlock(producer->loop);
}

void producer_close(Producer *producer) {
    pw_thread_loop_stop(producer->loop);
    if (producer->stream) {
        pw_stream_destroy(producer->stream);
    }
    if (producer->context) {
        pw_context_destroy(producer->context);
    }
    pw_thread_loop_destroy(producer->loop);
    free(producer);
}
