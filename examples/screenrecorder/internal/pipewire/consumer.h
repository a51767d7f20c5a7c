// A PipeWire stream that takes raw video in shared memory. Its events go to the functions in events.go, on
// PipeWire's own thread.
#pragma once

#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>

typedef struct Consumer Consumer;

typedef struct {
    // remote is a connection to the daemon. It is duplicated.
    int remote;
    uint32_t node;
    uint32_t max_rate;
    // owner is passed with every event.
    uintptr_t owner;
} ConsumerConfig;

// The first of the formats is preferred. Returns NULL and sets errno on failure.
Consumer *consumer_open(ConsumerConfig config, const uint32_t *formats, uint32_t format_count);

// No event comes after this has returned.
void consumer_close(Consumer *consumer);
