// Surfaces, buffers, and the images through which libav reaches a surface's pixels.
#include "standin.h"

#include <string.h>

static size_t picture_bytes(int width, int height, int sample_bytes) {
    return (size_t)width * height * sample_bytes * 3 / 2;
}

static VAStatus create_surfaces(VADriverContextP driver, unsigned format, unsigned width, unsigned height,
                                VASurfaceID *ids, unsigned count, VASurfaceAttrib *list, unsigned listed) {
    if (width % 2 || height % 2)
        return VA_STATUS_ERROR_RESOLUTION_NOT_SUPPORTED;
    int sample_bytes = format == VA_RT_FORMAT_YUV420_10 ? 2 : 1;
    for (unsigned i = 0; i < count; i++) {
        Object *surface = create(SURFACE, picture_bytes(width, height, sample_bytes), &ids[i]);
        surface->width = width, surface->height = height, surface->sample_bytes = sample_bytes;
    }
    return VA_STATUS_SUCCESS;
}

static VAStatus destroy_surfaces(VADriverContextP driver, VASurfaceID *ids, int count) {
    VAStatus status = VA_STATUS_SUCCESS;
    for (int i = 0; i < count; i++)
        status |= destroy(ids[i], SURFACE);
    return status;
}

static VAStatus sync_surface(VADriverContextP driver, VASurfaceID id) {
    return find(id, SURFACE) ? VA_STATUS_SUCCESS : VA_STATUS_ERROR_INVALID_SURFACE;
}

static VAStatus create_buffer(VADriverContextP driver, VAContextID context, VABufferType type, unsigned size,
                              unsigned count, void *data, VABufferID *id) {
    Object *buffer = create(BUFFER, (size_t)size * count, id);
    buffer->type = type;
    if (data)
        memcpy(buffer->data, data, buffer->size);
    return VA_STATUS_SUCCESS;
}

static VAStatus map_buffer(VADriverContextP driver, VABufferID id, void **data) {
    Object *buffer = find(id, BUFFER);
    if (!buffer)
        return VA_STATUS_ERROR_INVALID_BUFFER;
    *data = buffer->type == VAEncCodedBufferType ? (void *)&buffer->segment : buffer->data;
    return VA_STATUS_SUCCESS;
}

static VAStatus unmap_buffer(VADriverContextP driver, VABufferID id) {
    return find(id, BUFFER) ? VA_STATUS_SUCCESS : VA_STATUS_ERROR_INVALID_BUFFER;
}

static VAStatus destroy_buffer(VADriverContextP driver, VABufferID id) {
    return destroy(id, BUFFER);
}

static VAStatus query_image_formats(VADriverContextP driver, VAImageFormat *list, int *count) {
    list[0] = (VAImageFormat){.fourcc = VA_FOURCC_NV12}, list[1] = (VAImageFormat){.fourcc = VA_FOURCC_P010};
    *count = 2;
    return VA_STATUS_SUCCESS;
}

static VAStatus create_image(VADriverContextP driver, VAImageFormat *format, int width, int height,
                             VAImage *described) {
    int sample_bytes = format->fourcc == VA_FOURCC_P010 ? 2 : 1, pitch = width * sample_bytes;
    *described = (VAImage){.format = *format,
                           .width = width,
                           .height = height,
                           .num_planes = 2,
                           .data_size = picture_bytes(width, height, sample_bytes),
                           .pitches = {pitch, pitch},
                           .offsets = {0, pitch * height}};
    create_buffer(driver, 0, VAImageBufferType, described->data_size, 1, NULL, &described->buf);
    create(IMAGE, 0, &described->image_id)->buffer = described->buf;
    return VA_STATUS_SUCCESS;
}

static VAStatus destroy_image(VADriverContextP driver, VAImageID id) {
    Object *image = find(id, IMAGE);
    return image ? destroy(image->buffer, BUFFER) | destroy(id, IMAGE) : VA_STATUS_ERROR_INVALID_IMAGE;
}

// libav always copies whole surfaces.
static VAStatus copy(VASurfaceID surface_id, VAImageID image_id, bool uploads) {
    Object *surface = find(surface_id, SURFACE), *image = find(image_id, IMAGE);
    Object *pixels = image ? find(image->buffer, BUFFER) : NULL;
    if (!surface || !pixels || pixels->size != surface->size)
        return VA_STATUS_ERROR_INVALID_PARAMETER;
    memcpy(uploads ? surface->data : pixels->data, uploads ? pixels->data : surface->data, surface->size);
    surface->decoded &= !uploads;
    report(uploads ? "upload" : "download", "\"ID\": %u", surface_id);
    return VA_STATUS_SUCCESS;
}

static VAStatus get_image(VADriverContextP driver, VASurfaceID surface, int x, int y, unsigned width,
                          unsigned height, VAImageID image) {
    return copy(surface, image, false);
}

static VAStatus put_image(VADriverContextP driver, VASurfaceID surface, VAImageID image, int x, int y,
                          unsigned width, unsigned height, int to_x, int to_y, unsigned to_width,
                          unsigned to_height) {
    return copy(surface, image, true);
}

void add_memory(struct VADriverVTable *table) {
    table->vaCreateSurfaces2 = create_surfaces;
    table->vaDestroySurfaces = destroy_surfaces;
    table->vaSyncSurface = sync_surface;
    table->vaCreateBuffer = create_buffer;
    table->vaMapBuffer = map_buffer;
    table->vaUnmapBuffer = unmap_buffer;
    table->vaDestroyBuffer = destroy_buffer;
    table->vaQueryImageFormats = query_image_formats;
    table->vaCreateImage = create_image;
    table->vaDestroyImage = destroy_image;
    table->vaGetImage = get_image;
    table->vaPutImage = put_image;
}
