// NVDEC, for the streams that the simulated encoder writes.
#include <algorithm>
#include <cstring>
#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/dynlink_cuviddec.h>

#include "cuda/memory.h"
#include "video/encoder.h"
#include "video/pcm.h"

using namespace sim;

namespace {

constexpr int MIN_WIDTH = 48, MIN_HEIGHT = 16;
constexpr size_t MAX_DECODE_SURFACES = 32;
constexpr size_t START_CODE_SIZE = 3;

// Device memory into which a decoded picture is copied while it is mapped.
struct Surface {
    uint64_t address;
    bool mapped;
    Handle stream;
};

struct Decoder {
    Codec codec;
    Sampling sampling;
    Layout layout;
    std::vector<std::shared_ptr<Bytes>> pictures;
    std::vector<Surface> surfaces;
};

Handles<Decoder> decoders;

bool supported(cudaVideoCodec codec, cudaVideoChromaFormat chroma, int depth) {
    if (codec == cudaVideoCodec_H264)
        return chroma == cudaVideoChromaFormat_420 && depth == 8;
    return codec == cudaVideoCodec_HEVC && (depth == 8 || depth == 10) &&
           (chroma == cudaVideoChromaFormat_420 || chroma == cudaVideoChromaFormat_444);
}

Codec codec_of(cudaVideoCodec codec) {
    return codec == cudaVideoCodec_H264 ? Codec::H264 : Codec::HEVC;
}

Decoder decoder_for(const CUVIDDECODECREATEINFO &request) {
    Sampling sampling{static_cast<int>(request.ulWidth), static_cast<int>(request.ulHeight),
                      static_cast<int>(8 + request.bitDepthMinus8),
                      request.ChromaFormat == cudaVideoChromaFormat_420};
    require(supported(request.CodecType, request.ChromaFormat, sampling.depth), NOT_SUPPORTED);
    require(request.ulNumDecodeSurfaces <= MAX_DECODE_SURFACES, INVALID_VALUE,
            "there are more than 32 surfaces");
    Layout layout{sampling.subsampled ? Packing::SEMI_PLANAR_420 : Packing::PLANAR_444, sampling.depth, 0,
                  request.ulHeight};
    layout.pitch = round_up(request.ulWidth * layout.sample_size(), TEXTURE_ALIGNMENT);
    return {codec_of(request.CodecType), sampling, layout,
            std::vector<std::shared_ptr<Bytes>>(request.ulNumDecodeSurfaces),
            std::vector<Surface>(request.ulNumOutputSurfaces)};
}

std::shared_ptr<Bytes> &picture_at(Decoder &decoder, size_t index) {
    require(index < decoder.pictures.size(), INVALID_VALUE, "the picture's index is out of range");
    return decoder.pictures[index];
}

} // namespace

ENTRY_POINT cuvidGetDecoderCaps(CUVIDDECODECAPS *caps) {
    return context_call(__func__, [&](Context &) {
        caps->bIsSupported = supported(caps->eCodecType, caps->eChromaFormat, 8 + caps->nBitDepthMinus8);
        caps->nOutputFormatMask = UINT16_MAX;
        caps->nMinWidth = MIN_WIDTH;
        caps->nMinHeight = MIN_HEIGHT;
        caps->nMaxWidth = caps->nMaxHeight = max_coded_size(codec_of(caps->eCodecType));
        caps->nMaxMBCount = blocks_across(caps->nMaxWidth) * blocks_across(caps->nMaxHeight);
    });
}

ENTRY_POINT cuvidCreateDecoder(Handle *decoder, const CUVIDDECODECREATEINFO *request) {
    return context_call(__func__, [&](Context &) { *decoder = decoders.add(decoder_for(*request)); });
}

ENTRY_POINT cuvidDestroyDecoder(Handle decoder) {
    return context_call(__func__, [&](Context &) {
        for (const Surface &surface : decoders[decoder].surfaces) {
            if (surface.address)
                free_on_device(surface.address);
        }
        decoders.remove(decoder);
    });
}

ENTRY_POINT cuvidDecodePicture(Handle handle, const CUVIDPICPARAMS *request) {
    return context_call(__func__, [&](Context &) {
        Decoder &decoder = decoders[handle];
        std::shared_ptr<Bytes> &slot = picture_at(decoder, request->CurrPicIdx);
        slot.reset();
        require(request->nNumSlices == 1 && request->nBitstreamDataLen > START_CODE_SIZE, NOT_SUPPORTED);
        Bytes slice =
            unescape(request->pBitstreamData + START_CODE_SIZE, request->nBitstreamDataLen - START_CODE_SIZE);
        auto picture = std::make_shared<Bytes>(decoder.layout.size());
        require(read_blocks(slice, decoder.codec, decoder.sampling, decoder.layout.planes(picture->data())),
                NOT_SUPPORTED);
        slot = picture;
        count(FRAMES_DECODED);
    });
}

ENTRY_POINT cuvidMapVideoFrame64(Handle handle, int index, uint64_t *address, unsigned *pitch,
                                 const CUVIDPROCPARAMS *request) {
    return context_call(__func__, [&](Context &context) {
        Decoder &decoder = decoders[handle];
        std::shared_ptr<Bytes> picture = picture_at(decoder, index);
        auto surface = std::find_if(decoder.surfaces.begin(), decoder.surfaces.end(),
                                    [](const Surface &each) { return !each.mapped; });
        require(picture && surface != decoder.surfaces.end(), MAP_FAILED_ON_DEVICE);
        if (!surface->address)
            surface->address = allocate_on_device(context, picture->size());
        surface->mapped = true;
        surface->stream = request->output_stream;
        enqueue(context, surface->stream, [picture, bytes = backing(surface->address)] {
            memcpy(bytes, picture->data(), picture->size());
        });
        *address = surface->address;
        *pitch = decoder.layout.pitch;
    });
}

// Work already queued still sees the picture; anything later finds garbage.
ENTRY_POINT cuvidUnmapVideoFrame64(Handle handle, uint64_t address) {
    return context_call(__func__, [&](Context &context) {
        Decoder &decoder = decoders[handle];
        auto surface =
            std::find_if(decoder.surfaces.begin(), decoder.surfaces.end(),
                         [&](const Surface &each) { return each.mapped && each.address == address; });
        require(surface != decoder.surfaces.end(), INVALID_VALUE, "the address is not a mapped frame");
        surface->mapped = false;
        enqueue(context, surface->stream,
                [address, size = decoder.layout.size()] { fill_with_garbage(backing(address), size); });
    });
}
