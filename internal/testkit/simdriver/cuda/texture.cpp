// Textures over pitched memory, point-sampled and read as integers: the kind that gofilter takes.
#include <algorithm>
#include <cstring>
#include <ffnvcodec/dynlink_cuda.h>

#include "cuda/memory.h"
#include "cuda/threads.h"

using namespace sim;

namespace {

struct Texture {
    uint64_t address, pitch;
    int width, height;
    unsigned channels, channel_size;
};

Handles<Texture> textures;

unsigned channel_size_of(CUarray_format format) {
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
        return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
        return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
        return 4;
    default:
        throw Failure{NOT_SUPPORTED, "only unsigned integer textures are simulated"};
    }
}

void check_sampling(const CUDA_TEXTURE_DESC &sampling) {
    // With unnormalised coordinates, every address mode but the border clamps.
    require(sampling.flags == CU_TRSF_READ_AS_INTEGER && sampling.filterMode == CU_TR_FILTER_MODE_POINT &&
                sampling.addressMode[0] != CU_TR_ADDRESS_MODE_BORDER &&
                sampling.addressMode[1] != CU_TR_ADDRESS_MODE_BORDER,
            NOT_SUPPORTED, "only clamped, point-sampled integer reads are simulated");
}

Texture texture_over(const Context &context, const CUDA_RESOURCE_DESC &resource) {
    require(resource.resType == CU_RESOURCE_TYPE_PITCH2D, NOT_SUPPORTED,
            "only pitched textures are simulated");
    const auto &memory = resource.res.pitch2D;
    require(memory.numChannels == 1 || memory.numChannels == 2 || memory.numChannels == 4, INVALID_VALUE,
            "a texture has 1, 2 or 4 channels");
    require(memory.devPtr % TEXTURE_ALIGNMENT == 0 && memory.pitchInBytes % TEXTURE_PITCH_ALIGNMENT == 0,
            INVALID_VALUE, "the texture's address or pitch is not aligned");
    unsigned channel_size = channel_size_of(memory.format);
    uint64_t row_size = memory.width * memory.numChannels * channel_size;
    require(memory.width > 0 && memory.height > 0 && row_size <= memory.pitchInBytes, INVALID_VALUE,
            "the texture is empty or wider than its pitch");
    device_bytes(context, memory.devPtr, (memory.height - 1) * memory.pitchInBytes + row_size);
    return {memory.devPtr,
            memory.pitchInBytes,
            static_cast<int>(memory.width),
            static_cast<int>(memory.height),
            memory.numChannels,
            channel_size};
}

} // namespace

Texel sim::read_texture(uint64_t handle, int x, int y) {
    const Texture *texture = textures.find(reinterpret_cast<Handle>(handle));
    if (!texture)
        fault(ILLEGAL_ADDRESS, "reads a texture that is unknown or was destroyed");
    uint64_t size = texture->channels * texture->channel_size;
    uint64_t address = texture->address + std::clamp(y, 0, texture->height - 1) * texture->pitch +
                       std::clamp(x, 0, texture->width - 1) * size;
    auto *bytes = static_cast<const uint8_t *>(global_bytes(address, size, NO_LINE));
    Texel texel{{0, 0, 0, 1}, address};
    for (unsigned i = 0; i < texture->channels; i++) {
        texel.channels[i] = 0;
        memcpy(&texel.channels[i], bytes + i * texture->channel_size, texture->channel_size);
    }
    return texel;
}

ENTRY_POINT cuTexObjectCreate(Handle *texture, const CUDA_RESOURCE_DESC *resource,
                              const CUDA_TEXTURE_DESC *sampling, const void *) {
    return context_call(__func__, [&](Context &context) {
        check_sampling(*sampling);
        *texture = textures.add(texture_over(context, *resource));
    });
}

ENTRY_POINT cuTexObjectDestroy(Handle texture) {
    return context_call(__func__, [&](Context &) { textures.remove(texture); });
}
