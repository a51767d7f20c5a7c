// NVDEC, for VP9 and for the streams that the simulated encoder writes.
#include <algorithm>
#include <cstring>
#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/dynlink_cuviddec.h>
#include <optional>

#include "cuda/memory.h"
#include "video/pcm.h"
#include "video/vp9.h"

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
    std::optional<VP9Decoder> vp9;
};

Handles<Decoder> decoders;

bool supported(cudaVideoCodec codec, cudaVideoChromaFormat chroma, int depth) {
    if (codec == cudaVideoCodec_H264)
        return chroma == cudaVideoChromaFormat_420 && depth == 8;
    if (codec == cudaVideoCodec_VP9)
        return chroma == cudaVideoChromaFormat_420 && (depth == 8 || depth == 10);
    return codec == cudaVideoCodec_HEVC && (depth == 8 || depth == 10) &&
           (chroma == cudaVideoChromaFormat_420 || chroma == cudaVideoChromaFormat_444);
}

Codec codec_of(cudaVideoCodec codec) {
    return codec == cudaVideoCodec_H264  ? Codec::H264
           : codec == cudaVideoCodec_VP9 ? Codec::VP9
                                         : Codec::HEVC;
}

Decoder decoder_for(const CUVIDDECODECREATEINFO &request) {
    Sampling sampling{static_cast<int>(request.ulWidth), static_cast<int>(request.ulHeight),
                      static_cast<int>(8 + request.bitDepthMinus8),
                      request.ChromaFormat == cudaVideoChromaFormat_420};
    require(supported(request.CodecType, request.ChromaFormat, sampling.depth), NOT_SUPPORTED);
    require(request.ulNumDecodeSurfaces <= MAX_DECODE_SURFACES, INVALID_VALUE,
            "there are more than 32 surfaces");
    // Chroma starts after an even number of rows, which libav does not expect of an odd height.
    Layout layout{sampling.subsampled ? Packing::SEMI_PLANAR_420 : Packing::PLANAR_444, sampling.depth, 0,
                  round_up(request.ulHeight, 2)};
    layout.pitch = round_up(request.ulWidth * layout.sample_size(), TEXTURE_ALIGNMENT);
    Decoder decoder{codec_of(request.CodecType),
                    sampling,
                    layout,
                    std::vector<std::shared_ptr<Bytes>>(request.ulNumDecodeSurfaces),
                    std::vector<Surface>(request.ulNumOutputSurfaces),
                    {}};
    if (decoder.codec == Codec::VP9)
        decoder.vp9.emplace();
    return decoder;
}

std::shared_ptr<Bytes> &picture_at(Decoder &decoder, size_t index) {
    require(index < decoder.pictures.size(), INVALID_VALUE, "the picture's index is out of range");
    return decoder.pictures[index];
}

// Returns nothing for a picture that is not shown.
std::shared_ptr<Bytes> decode(Decoder &decoder, const CUVIDPICPARAMS &request) {
    auto bytes = std::make_shared<Bytes>(decoder.layout.size());
    fill_with_garbage(bytes->data(), bytes->size());
    Picture picture = decoder.layout.planes(bytes->data());
    if (decoder.vp9) {
        auto result =
            decoder.vp9->decode(request.pBitstreamData, request.nBitstreamDataLen, decoder.sampling, picture);
        require(result != VP9Decoder::Result::REFUSED, INVALID_VALUE);
        return result == VP9Decoder::Result::SHOWN ? bytes : nullptr;
    }
    require(request.nNumSlices == 1 && request.nBitstreamDataLen > START_CODE_SIZE, NOT_SUPPORTED);
    Bytes slice =
        unescape(request.pBitstreamData + START_CODE_SIZE, request.nBitstreamDataLen - START_CODE_SIZE);
    require(read_blocks(slice, decoder.codec, decoder.sampling, picture), NOT_SUPPORTED);
    return bytes;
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

// A picture that is refused leaves its surface as it was, and the decoder goes on.
ENTRY_POINT cuvidDecodePicture(Handle handle, const CUVIDPICPARAMS *request) {
    return context_call(__func__, [&](Context &) {
        Decoder &decoder = decoders[handle];
        picture_at(decoder, request->CurrPicIdx) = decode(decoder, *request);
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
