// The parts of libavformat and libavcodec that differ between versions.
#pragma once

#include <string.h>

#include <libavutil/audio_fifo.h>
#include <stdbool.h>

#include "av.h"

#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 30, 100)
static inline const uint8_t *gf_stream_side_data(const AVStream *stream, int type, size_t *size) {
    return av_stream_get_side_data(stream, type, size);
}

static inline uint8_t *gf_stream_new_side_data(AVStream *stream, int type, size_t size) {
    return av_stream_new_side_data(stream, type, size);
}
#else
static inline const uint8_t *gf_stream_side_data(const AVStream *stream, int type, size_t *size) {
    const AVCodecParameters *codec = stream->codecpar;
    const AVPacketSideData *found =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, type);
    *size = found ? found->size : 0;
    return found ? found->data : NULL;
}

static inline uint8_t *gf_stream_new_side_data(AVStream *stream, int type, size_t size) {
    AVCodecParameters *codec = stream->codecpar;
    AVPacketSideData *added =
        av_packet_side_data_new(&codec->coded_side_data, &codec->nb_coded_side_data, type, size, 0);
    return added ? added->data : NULL;
}
#endif

#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 10, 100)
#define GF_STREAM_CROP (-1)
#else
#define GF_STREAM_CROP AV_PKT_DATA_FRAME_CROPPING
#endif

#define GF_ENCODERS_READ_SIDE_DATA (LIBAVCODEC_VERSION_MAJOR >= 61)

static inline int gf_encoder_add_side_data(AVCodecContext *encoder, int type, const uint8_t *data,
                                           size_t size) {
#if GF_ENCODERS_READ_SIDE_DATA
    if (size > 0) {
        AVFrameSideData *added = av_frame_side_data_new(&encoder->decoded_side_data,
                                                        &encoder->nb_decoded_side_data, type, size, 0);
        if (!added) {
            return AVERROR(ENOMEM);
        }
        memcpy(added->data, data, size);
    }
#endif
    return 0;
}

static inline enum AVFieldOrder gf_frame_field_order(const AVFrame *frame) {
#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(58, 7, 100)
    int interlaced = frame->interlaced_frame;
    int top_first = frame->top_field_first;
#else
    int interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
    int top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#endif
    if (!interlaced) {
        return AV_FIELD_PROGRESSIVE;
    }
    return top_first ? AV_FIELD_TB : AV_FIELD_BT;
}

static inline void gf_frame_set_fields(AVFrame *frame, bool interlaced, bool top_first) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(58, 7, 100)
    frame->flags &= ~(AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST);
    frame->flags |= interlaced * AV_FRAME_FLAG_INTERLACED | top_first * AV_FRAME_FLAG_TOP_FIELD_FIRST;
#endif
#if LIBAVUTIL_VERSION_MAJOR < 60
// While libav has both forms, it heeds either.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    frame->interlaced_frame = interlaced;
    frame->top_field_first = top_first;
#pragma GCC diagnostic pop
#endif
}

static inline int gf_frame_is_key(const AVFrame *frame) {
#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(58, 7, 100)
    return frame->key_frame;
#else
    return frame->flags & AV_FRAME_FLAG_KEY;
#endif
}

static inline void gf_frame_set_key(AVFrame *frame, bool key) {
#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(58, 7, 100)
    frame->key_frame = key;
#else
    frame->flags = (frame->flags & ~AV_FRAME_FLAG_KEY) | key * AV_FRAME_FLAG_KEY;
#endif
}

// A decoder passes a number from each packet to its frames.
#if LIBAVCODEC_VERSION_MAJOR < 60
static inline void gf_decoder_number_frames(AVCodecContext *decoder) {}

static inline void gf_decoder_number_packet(AVCodecContext *decoder, AVPacket *packet, int64_t number) {
    decoder->reordered_opaque = number;
}

static inline int64_t gf_frame_packet_number(const AVFrame *frame) {
    return frame->reordered_opaque;
}
#else
static inline void gf_decoder_number_frames(AVCodecContext *decoder) {
    decoder->flags |= AV_CODEC_FLAG_COPY_OPAQUE;
}

static inline void gf_decoder_number_packet(AVCodecContext *decoder, AVPacket *packet, int64_t number) {
    packet->opaque = (void *)(intptr_t)number;
}

static inline int64_t gf_frame_packet_number(const AVFrame *frame) {
    return (intptr_t)frame->opaque;
}
#endif

// What an encoder takes. Each list has libav's terminator, or is NULL if anything goes.
typedef struct {
    const int *pixel_formats;
    const int *sample_formats;
    const int *sample_rates;
    const AVChannelLayout *channel_layouts;
} gf_codec_lists;

#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 13, 100)
static inline gf_codec_lists gf_codec_supported(const AVCodec *codec) {
    return (gf_codec_lists){codec->pix_fmts, codec->sample_fmts, codec->supported_samplerates,
                            codec->ch_layouts};
}
#else
static inline const void *gf_codec_list(const AVCodec *codec, enum AVCodecConfig config) {
    const void *list = NULL;
    return avcodec_get_supported_config(NULL, codec, config, 0, &list, NULL) < 0 ? NULL : list;
}

static inline gf_codec_lists gf_codec_supported(const AVCodec *codec) {
    return (gf_codec_lists){gf_codec_list(codec, AV_CODEC_CONFIG_PIX_FORMAT),
                            gf_codec_list(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT),
                            gf_codec_list(codec, AV_CODEC_CONFIG_SAMPLE_RATE),
                            gf_codec_list(codec, AV_CODEC_CONFIG_CHANNEL_LAYOUT)};
}
#endif
