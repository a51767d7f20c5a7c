// A PipeWire stream that sends video as a compositor does: it drives its graph, and has no fixed rate.
#pragma once

#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>

typedef struct Producer Producer;

typedef struct {
    uint32_t format, width, height, bytes;
} ProducerFormat;

// The connection is duplicated. With own_memory, each buffer is a memfd of the producer's. Returns NULL on
// failure.
Producer *producer_open(int remote, ProducerFormat format, bool own_memory);

// Returns SPA_ID_INVALID until the daemon has numbered the node.
uint32_t producer_node(Producer *producer);

// Returns the rate that has been agreed on.
uint32_t producer_max_rate(Producer *producer);

bool producer_restarted(Producer *producer);

void producer_reformat(Producer *producer, ProducerFormat format);

// Returns NULL unless a consumer is linked and a buffer is free. Otherwise the same thread must call
// producer_send next.
struct pw_buffer *producer_take(Producer *producer);

// Returns when the consumer's node has had its turn, or after a second.
void producer_send(Producer *producer, struct pw_buffer *buffer);

void producer_close(Producer *producer);
