#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sim {

enum class Codec { H264, HEVC, AV1, VP9 };

constexpr int max_coded_size(Codec codec) {
    return codec == Codec::H264 ? 4096 : 8192;
}

// What a stream codes.
struct Sampling {
    int width, height, depth;
    bool subsampled;

    // The binary logarithm of a plane's subsampling.
    int shift(int plane) const {
        return plane > 0 && subsampled;
    }
};

enum class Packing { SEMI_PLANAR_420, PLANAR_420_VU, PLANAR_444 };

struct Plane {
    uint8_t *start;
    size_t pitch, step;
};

// How a picture lies in one allocation. Samples deeper than 8 bits fill the top of 16.
struct Layout {
    Packing packing;
    int depth;
    size_t pitch, rows;

    size_t sample_size() const {
        return depth > 8 ? 2 : 1;
    }

    size_t size() const {
        return pitch * (packing == Packing::PLANAR_444 ? 3 * rows : rows + (rows + 1) / 2);
    }

    // Y, U and V.
    std::array<Plane, 3> planes(uint8_t *start) const {
        size_t step = sample_size();
        Plane luma{start, pitch, step};
        uint8_t *chroma = start + pitch * rows;
        if (packing == Packing::SEMI_PLANAR_420)
            return {luma, {chroma, pitch, 2 * step}, {chroma + step, pitch, 2 * step}};
        if (packing == Packing::PLANAR_420_VU)
            return {luma, {chroma + pitch / 2 * (rows / 2), pitch / 2, step}, {chroma, pitch / 2, step}};
        return {luma, {chroma, pitch, step}, {chroma + pitch * rows, pitch, step}};
    }
};

using Picture = std::array<Plane, 3>;

inline uint32_t load_sample(const uint8_t *place, int depth) {
    if (depth == 8)
        return *place;
    uint16_t word;
    memcpy(&word, place, sizeof word);
    return word >> (16 - depth);
}

inline void store_sample(uint8_t *place, int depth, uint32_t sample) {
    uint16_t word = sample << (16 - depth);
    if (depth == 8)
        *place = sample;
    else
        memcpy(place, &word, sizeof word);
}

} // namespace sim
