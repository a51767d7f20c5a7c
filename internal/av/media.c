#include "media.h"

#include <poll.h>
#include <unistd.h>

#include "_cgo_export.h"

enum { PIPE_BUFFER_SIZE = 1 << 16, INTERRUPT_CHECK_MILLISECONDS = 50 };

static int interrupted(void *context) {
    return gfContextDone(*(uintptr_t *)context);
}

AVIOInterruptCB gf_interrupt(uintptr_t *context) {
    return (AVIOInterruptCB){interrupted, context};
}

typedef struct {
    int descriptor;
    AVIOInterruptCB interrupt;
} pipe_reader;

static int read_pipe(void *opaque, uint8_t *buffer, int size) {
    const pipe_reader *reader = opaque;
    struct pollfd readable = {.fd = reader->descriptor, .events = POLLIN};
    while (!reader->interrupt.callback(reader->interrupt.opaque)) {
        if (poll(&readable, 1, INTERRUPT_CHECK_MILLISECONDS) <= 0) {
            continue;
        }
        ssize_t count = read(reader->descriptor, buffer, size);
        if (count >= 0) {
            return count > 0 ? (int)count : AVERROR_EOF;
        }
        if (errno != EINTR && errno != EAGAIN) {
            return AVERROR(errno);
        }
    }
    return AVERROR_EXIT;
}

AVIOContext *gf_pipe_open(int descriptor, AVIOInterruptCB interrupt) {
    pipe_reader *reader = av_memdup(&(pipe_reader){descriptor, interrupt}, sizeof *reader);
    uint8_t *buffer = av_malloc(PIPE_BUFFER_SIZE);
    AVIOContext *io = NULL;
    if (reader && buffer) {
        io = avio_alloc_context(buffer, PIPE_BUFFER_SIZE, 0, reader, read_pipe, NULL, NULL);
    }
    if (!io) {
        av_free(reader);
        av_free(buffer);
    }
    return io;
}

void gf_pipe_close(AVIOContext *io) {
    if (io) {
        av_freep(&io->opaque);
        av_freep(&io->buffer);
        avio_context_free(&io);
    }
}

#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 30, 100)
const uint8_t *gf_stream_side_data(const AVStream *stream, int type, size_t *size) {
    return av_stream_get_side_data(stream, type, size);
}

uint8_t *gf_stream_new_side_data(AVStream *stream, int type, size_t size) {
    return av_stream_new_side_data(stream, type, size);
}
#else
const uint8_t *gf_stream_side_data(const AVStream *stream, int type, size_t *size) {
    const AVCodecParameters *codec = stream->codecpar;
    const AVPacketSideData *found =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, type);
    *size = found ? found->size : 0;
    return found ? found->data : NULL;
}

uint8_t *gf_stream_new_side_data(AVStream *stream, int type, size_t size) {
    AVCodecParameters *codec = stream->codecpar;
    AVPacketSideData *added =
        av_packet_side_data_new(&codec->coded_side_data, &codec->nb_coded_side_data, type, size, 0);
    return added ? added->data : NULL;
}
#endif

enum AVFieldOrder gf_frame_field_order(const AVFrame *frame) {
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

int gf_frame_is_key(const AVFrame *frame) {
#if LIBAVUTIL_VERSION_INT < AV_VERSION_INT(58, 7, 100)
    return frame->key_frame;
#else
    return frame->flags & AV_FRAME_FLAG_KEY;
#endif
}

#if LIBAVCODEC_VERSION_MAJOR < 60
void gf_decoder_number_frames(AVCodecContext *decoder) {}

void gf_decoder_number_packet(AVCodecContext *decoder, AVPacket *packet, int64_t number) {
    decoder->reordered_opaque = number;
}

int64_t gf_frame_packet_number(const AVFrame *frame) {
    return frame->reordered_opaque;
}
#else
void gf_decoder_number_frames(AVCodecContext *decoder) {
    decoder->flags |= AV_CODEC_FLAG_COPY_OPAQUE;
}

void gf_decoder_number_packet(AVCodecContext *decoder, AVPacket *packet, int64_t number) {
    packet->opaque = (void *)(intptr_t)number;
}

int64_t gf_frame_packet_number(const AVFrame *frame) {
    return (intptr_t)frame->opaque;
}
#endif

#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 13, 100)
gf_codec_lists gf_codec_supported(const AVCodec *codec) {
    return (gf_codec_lists){codec->pix_fmts, codec->sample_fmts, codec->supported_samplerates,
                            codec->ch_layouts};
}
#else
static const void *supported(const AVCodec *codec, enum AVCodecConfig config) {
    const void *list = NULL;
    return avcodec_get_supported_config(NULL, codec, config, 0, &list, NULL) < 0 ? NULL : list;
}

gf_codec_lists gf_codec_supported(const AVCodec *codec) {
    return (gf_codec_lists){
        supported(codec, AV_CODEC_CONFIG_PIX_FORMAT), supported(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT),
        supported(codec, AV_CODEC_CONFIG_SAMPLE_RATE), supported(codec, AV_CODEC_CONFIG_CHANNEL_LAYOUT)};
}
#endif

const AVOption *gf_class_option(const AVClass *class, const char *name, int flags, int children) {
    int search = AV_OPT_SEARCH_FAKE_OBJ | (children ? AV_OPT_SEARCH_CHILDREN : 0);
    return class ? av_opt_find(&class, name, NULL, flags, search) : NULL;
}
