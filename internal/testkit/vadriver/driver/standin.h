// A stand-in for a VAAPI driver, under the real libva and libav. It keeps the pixels of surfaces and reports
// what it is given, but codes nothing. Package vadriver describes its settings.
#pragma once

#include <stdbool.h>
#include <va/va_backend.h>

typedef enum { VACANT, CONFIG, SURFACE, CONTEXT, BUFFER, IMAGE } Kind;

typedef struct {
    Kind kind;
    // A config has these, and a context those of its config.
    VAProfile profile;
    VAEntrypoint entrypoint;
    // Surfaces and images are NV12 or P010, with no padding.
    int width, height, sample_bytes;
    // A surface's pixels, a buffer's contents, or the bitstream of a context's present picture.
    unsigned char *data;
    size_t size;
    VABufferType type;
    // A context's present picture goes from or to the target. A coded buffer gives its data through the
    // segment.
    VASurfaceID target;
    VABufferID buffer;
    VACodedBufferSegment segment;
    bool decoded;
} Object;

// Returns NULL unless the ID is that of a live object of the kind.
Object *find(VAGenericID id, Kind kind);
Object *create(Kind kind, size_t size, VAGenericID *id);
VAStatus destroy(VAGenericID id, Kind kind);

// Appends a line to the report: an event, and fields as in JSON.
void report(const char *event, const char *fields, ...) __attribute__((format(printf, 2, 3)));
long setting(const char *name, long usual);

void add_configs(struct VADriverVTable *table);
void add_memory(struct VADriverVTable *table);
void add_pictures(struct VADriverVTable *table);
