// Formats and codecs: the differences between FFmpeg's versions, and the callbacks that libav needs.
#pragma once

#include <libavutil/audio_fifo.h>

#include "av.h"

// A callback that asks the Go context behind the handle whether to give up.
AVIOInterruptCB gf_interrupt(uintptr_t *context);

// Reads from a pipe, and gives up when the interrupt says so, which libav's own reader cannot do.
AVIOContext *gf_pipe_open(int descriptor, AVIOInterruptCB interrupt);
void gf_pipe_close(AVIOContext *io);

const uint8_t *gf_stream_side_data(const AVStream *stream, int type, size_t *size);
uint8_t *gf_stream_new_side_data(AVStream *stream, int type, size_t size);

enum AVFieldOrder gf_frame_field_order(const AVFrame *frame);

int gf_frame_is_key(const AVFrame *frame);

// A decoder passes a number from each packet to its frames.
void gf_decoder_number_frames(AVCodecContext *decoder);
void gf_decoder_number_packet(AVCodecContext *decoder, AVPacket *packet, int64_t number);
int64_t gf_frame_packet_number(const AVFrame *frame);

// What an encoder takes. Each list has libav's terminator, or is NULL if anything goes.
typedef struct {
    const int *pixel_formats;
    const int *sample_formats;
    const int *sample_rates;
    const AVChannelLayout *channel_layouts;
} gf_codec_lists;

gf_codec_lists gf_codec_supported(const AVCodec *codec);

// Finds an option of a class or, with children, of any class that it can hold.
const AVOption *gf_class_option(const AVClass *class, const char *name, int flags, int children);
