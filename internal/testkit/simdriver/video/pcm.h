// Slices made only of PCM blocks, which hold their samples uncompressed.
#pragma once

#include "video/headers.h"

namespace sim {

constexpr int BLOCK_SIZE = 16;

constexpr int blocks_across(int samples) {
    return (samples + BLOCK_SIZE - 1) / BLOCK_SIZE;
}

// Follows a slice's header with all its blocks.
void write_blocks(BitWriter &slice, Codec codec, NV_ENC_PIC_TYPE type, const Sampling &sampling,
                  const Picture &picture);

// Reads an unescaped slice. Returns false unless write_blocks made it.
bool read_blocks(const Bytes &slice, Codec codec, const Sampling &sampling, const Picture &picture);

} // namespace sim
