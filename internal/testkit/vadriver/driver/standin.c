#include "standin.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

enum { MOST_OBJECTS = 4096, FIRST_ID = 100 };

static Object objects[MOST_OBJECTS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

Object *find(VAGenericID id, Kind kind) {
    if (id - FIRST_ID < MOST_OBJECTS && objects[id - FIRST_ID].kind == kind)
        return &objects[id - FIRST_ID];
    report("fault", "\"ID\": %u", id);
    return NULL;
}

Object *create(Kind kind, size_t size, VAGenericID *id) {
    pthread_mutex_lock(&mutex);
    int index = 0;
    while (objects[index].kind != VACANT)
        if (++index == MOST_OBJECTS)
            abort();
    objects[index] = (Object){.kind = kind, .data = calloc(1, size + 1), .size = size};
    pthread_mutex_unlock(&mutex);
    *id = FIRST_ID + index;
    return &objects[index];
}

VAStatus destroy(VAGenericID id, Kind kind) {
    Object *object = find(id, kind);
    if (!object)
        return VA_STATUS_ERROR_INVALID_PARAMETER;
    pthread_mutex_lock(&mutex);
    free(object->data);
    object->kind = VACANT;
    pthread_mutex_unlock(&mutex);
    return VA_STATUS_SUCCESS;
}

void report(const char *event, const char *fields, ...) {
    FILE *file = fopen(getenv("VA_STANDIN_REPORT"), "a");
    va_list values;
    va_start(values, fields);
    fprintf(file, "{\"Event\": \"%s\", ", event);
    vfprintf(file, fields, values);
    fputs("}\n", file);
    va_end(values);
    fclose(file);
}

long setting(const char *name, long usual) {
    return getenv(name) ? atol(getenv(name)) : usual;
}

static VAStatus terminate(VADriverContextP driver) {
    int surfaces = 0;
    for (int i = 0; i < MOST_OBJECTS; i++)
        surfaces += objects[i].kind == SURFACE;
    report("terminate", "\"Surfaces\": %d", surfaces);
    return VA_STATUS_SUCCESS;
}

static VAStatus unimplemented(void) {
    return VA_STATUS_ERROR_UNIMPLEMENTED;
}

VAStatus __vaDriverInit_1_0(VADriverContextP driver) {
    struct VADriverVTable *table = driver->vtable;
    // libva wants every call of the first version, which end with this one.
    for (void **call = (void **)table; call <= (void **)&table->vaSetDisplayAttributes; call++)
        *call = unimplemented;
    table->vaTerminate = terminate;
    add_configs(table);
    add_memory(table);
    add_pictures(table);
    driver->max_profiles = driver->max_entrypoints = driver->max_attributes = driver->max_image_formats = 16;
    driver->max_subpic_formats = driver->max_display_attributes = 1;
    driver->str_vendor = "gofilter's stand-in";
    return VA_STATUS_SUCCESS;
}

// The library is also preloaded, so that libva takes any file for a render node.

int drmGetNodeTypeFromFd(int file) {
    return DRM_NODE_RENDER;
}

drmVersionPtr drmGetVersion(int file) {
    static drmVersion version = {.name = "i915", .name_len = 4};
    return &version;
}

void drmFreeVersion(drmVersionPtr version) {}
