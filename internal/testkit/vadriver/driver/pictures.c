// Decoding takes each picture from a file. Encoding writes it to one, and gives only the headers that libav
// made.
#include "standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static VAStatus create_context(VADriverContextP driver, VAConfigID config_id, int width, int height,
                               int flags, VASurfaceID *targets, int count, VAContextID *id) {
    Object *config = find(config_id, CONFIG);
    if (!config)
        return VA_STATUS_ERROR_INVALID_CONFIG;
    Object *context = create(CONTEXT, 0, id);
    context->profile = config->profile, context->entrypoint = config->entrypoint;
    return VA_STATUS_SUCCESS;
}

static VAStatus destroy_context(VADriverContextP driver, VAContextID id) {
    return destroy(id, CONTEXT);
}

static VAStatus begin_picture(VADriverContextP driver, VAContextID id, VASurfaceID target) {
    Object *context = find(id, CONTEXT);
    if (!context || !find(target, SURFACE))
        return VA_STATUS_ERROR_INVALID_PARAMETER;
    context->target = target, context->size = 0;
    return VA_STATUS_SUCCESS;
}

static void append(Object *context, const void *bytes, size_t size) {
    context->data = realloc(context->data, context->size + size);
    memcpy(context->data + context->size, bytes, size);
    context->size += size;
}

static void take_picture(Object *context, const void *parameters) {
    const VAEncPictureParameterBufferH264 *h264 = parameters;
    const VAEncPictureParameterBufferHEVC *hevc = parameters;
    const VAEncPictureParameterBufferAV1 *av1 = parameters;
    int key, quantiser;
    switch (context->profile) {
    case VAProfileAV1Profile0:
        context->buffer = av1->coded_buf, key = av1->picture_flags.bits.frame_type == 0;
        quantiser = av1->base_qindex;
        break;
    case VAProfileHEVCMain:
    case VAProfileHEVCMain10:
        context->buffer = hevc->coded_buf, key = hevc->pic_fields.bits.idr_pic_flag;
        quantiser = hevc->pic_init_qp;
        break;
    default:
        context->buffer = h264->coded_buf, key = h264->pic_fields.bits.idr_pic_flag;
        quantiser = h264->pic_init_qp;
    }
    report("picture", "\"Key\": %s, \"Quantiser\": %d", key ? "true" : "false", quantiser);
}

static void take_misc(const VAEncMiscParameterBuffer *misc) {
    const VAEncMiscParameterRateControl *rate = (const void *)misc->data;
    if (misc->type == VAEncMiscParameterTypeRateControl)
        report("rate", "\"BitRate\": %u, \"Quality\": %u", rate->bits_per_second, rate->ICQ_quality_factor);
    if (misc->type == VAEncMiscParameterTypeQualityLevel)
        report("speed", "\"Level\": %u", misc->data[0]);
}

static VAStatus render_picture(VADriverContextP driver, VAContextID id, VABufferID *buffers, int count) {
    Object *context = find(id, CONTEXT);
    for (int i = 0; i < count; i++) {
        Object *buffer = find(buffers[i], BUFFER);
        if (!context || !buffer)
            return VA_STATUS_ERROR_INVALID_PARAMETER;
        if (buffer->type == VAEncPackedHeaderDataBufferType)
            append(context, buffer->data, buffer->size);
        if (buffer->type == VAEncPictureParameterBufferType)
            take_picture(context, buffer->data);
        if (buffer->type == VAEncMiscParameterBufferType)
            take_misc((const void *)buffer->data);
    }
    return VA_STATUS_SUCCESS;
}

static VAStatus decode(Object *surface) {
    static FILE *pictures;
    pictures = pictures ?: fopen(getenv("VA_STANDIN_DECODED"), "r");
    if (!pictures || fread(surface->data, surface->size, 1, pictures) != 1)
        return VA_STATUS_ERROR_DECODING_ERROR;
    surface->decoded = true;
    report("decode", "\"Width\": %d, \"Height\": %d", surface->width, surface->height);
    return VA_STATUS_SUCCESS;
}

static VAStatus encode(Object *context, const Object *surface) {
    Object *coded = find(context->buffer, BUFFER);
    if (!coded)
        return VA_STATUS_ERROR_INVALID_BUFFER;
    if (context->profile != VAProfileAV1Profile0)
        append(context, "\x80", 1); // in place of the slice's data
    memcpy(coded->data, context->data, context->size);
    coded->segment = (VACodedBufferSegment){.size = context->size, .buf = coded->data};
    FILE *pictures = fopen(getenv("VA_STANDIN_ENCODED"), "a");
    fwrite(surface->data, surface->size, 1, pictures);
    fclose(pictures);
    report("encode", "\"Width\": %d, \"Height\": %d, \"FromDecoder\": %s", surface->width, surface->height,
           surface->decoded ? "true" : "false");
    return VA_STATUS_SUCCESS;
}

static VAStatus end_picture(VADriverContextP driver, VAContextID id) {
    Object *context = find(id, CONTEXT), *surface = context ? find(context->target, SURFACE) : NULL;
    if (!surface)
        return VA_STATUS_ERROR_INVALID_PARAMETER;
    return context->entrypoint == VAEntrypointVLD ? decode(surface) : encode(context, surface);
}

void add_pictures(struct VADriverVTable *table) {
    table->vaCreateContext = create_context;
    table->vaDestroyContext = destroy_context;
    table->vaBeginPicture = begin_picture;
    table->vaRenderPicture = render_picture;
    table->vaEndPicture = end_picture;
}
