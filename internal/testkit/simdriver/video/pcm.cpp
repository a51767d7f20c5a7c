#include "video/pcm.h"

#include <algorithm>

namespace sim {
namespace {

struct Code {
    int length;
    uint32_t value;
};

// Every block's header but the first starts at a byte boundary, and is padded to two bytes.
constexpr int BLOCK_HEADER_BITS = 16;

// The Exp-Golomb code of the I_PCM macroblock type. In P and B slices, "none skipped" comes first.
constexpr Code H264_PCM_IN_I_SLICE{9, 25 + 1};
constexpr Code H264_PCM_IN_P_SLICE{10, 1 << 9 | (30 + 1)};
constexpr Code H264_PCM_IN_B_SLICE{12, 1 << 11 | (48 + 1)};

// HEVC's arithmetic decoder restarts after each PCM block, with this range and a 9-bit offset.
constexpr uint32_t CABAC_RANGE = 510, CABAC_TERMINATION = 2;
constexpr int CABAC_OFFSET_BITS = 9;
// The standard's share of the less probable symbol, by context state, for ranges of 448 and more.
constexpr uint8_t CABAC_UNLIKELY_RANGE[] = {
    240, 227, 216, 205, 195, 185, 175, 166, 158, 150, 142, 135, 128, 122, 116, 110, 104, 99, 94, 89, 85,
    80,  76,  72,  69,  65,  62,  59,  56,  53,  50,  48,  45,  43,  41,  39,  37,  35,  33, 31, 30, 28,
    27,  25,  24,  23,  22,  21,  20,  19,  18,  17,  16,  15,  14,  14,  13,  12,  12,  11, 11, 10, 9,
};
// All but the last bit of the offset that ends a slice; the unit's stop bit completes it.
constexpr Code HEVC_END_OF_SLICE{CABAC_OFFSET_BITS - 1, (CABAC_RANGE - CABAC_TERMINATION) >> 1};

// The one offset that decodes as "the slice goes on", "one partition" and "PCM". The partition's
// context starts in state 0 with that as the likelier symbol, and gains a state with each block.
Code hevc_block_header(size_t index) {
    uint32_t range = index == 0 ? CABAC_RANGE : CABAC_RANGE - CABAC_TERMINATION;
    range -= CABAC_UNLIKELY_RANGE[std::min(index, std::size(CABAC_UNLIKELY_RANGE) - 1)];
    return {CABAC_OFFSET_BITS, (range - CABAC_TERMINATION) | 1};
}

Code block_header(Codec codec, NV_ENC_PIC_TYPE type, size_t index) {
    if (codec == Codec::HEVC)
        return hevc_block_header(index);
    if (type == NV_ENC_PIC_TYPE_IDR)
        return H264_PCM_IN_I_SLICE;
    return type == NV_ENC_PIC_TYPE_B ? H264_PCM_IN_B_SLICE : H264_PCM_IN_P_SLICE;
}

size_t block_count(const Sampling &sampling) {
    return size_t{1} * blocks_across(sampling.width) * blocks_across(sampling.height);
}

// Visits a block's samples in coding order. Places beyond the picture give its nearest sample.
template <class Visit>
void for_each_sample(const Sampling &sampling, const Picture &picture, size_t block, Visit visit) {
    int columns = blocks_across(sampling.width);
    for (int i = 0; i < 3; i++) {
        int shift = sampling.shift(i), size = BLOCK_SIZE >> shift;
        int left = block % columns * size, last_x = (sampling.width >> shift) - 1;
        int top = block / columns * size, last_y = (sampling.height >> shift) - 1;
        for (int y = top; y < top + size; y++) {
            uint8_t *row = picture[i].start + std::min(y, last_y) * picture[i].pitch;
            for (int x = left; x < left + size; x++)
                visit(row + std::min(x, last_x) * picture[i].step);
        }
    }
}

} // namespace

void write_blocks(BitWriter &slice, Codec codec, NV_ENC_PIC_TYPE type, const Sampling &sampling,
                  const Picture &picture) {
    for (size_t block = 0; block < block_count(sampling); block++) {
        Code header = block_header(codec, type, block);
        slice.put(header.length, header.value);
        slice.align();
        for_each_sample(sampling, picture, block, [&slice, depth = sampling.depth](const uint8_t *place) {
            slice.put(depth, load_sample(place, depth));
        });
    }
    if (codec == Codec::HEVC)
        slice.put(HEVC_END_OF_SLICE.length, HEVC_END_OF_SLICE.value);
}

// Blocks have a fixed size, so counting back from the end finds them without parsing the header.
bool read_blocks(const Bytes &slice, Codec codec, const Sampling &sampling, const Picture &picture) {
    size_t samples = BLOCK_SIZE * BLOCK_SIZE * (sampling.subsampled ? 3 : 6) / 2;
    size_t trailer = codec == Codec::HEVC ? 2 : 1;
    size_t size = block_count(sampling) * (BLOCK_HEADER_BITS + samples * sampling.depth) / 8 + trailer;
    if (slice.size() <= size)
        return false;
    NV_ENC_PIC_TYPE type = read_h264_slice_type(slice);
    BitReader reader(slice.data() + slice.size() - size);
    for (size_t block = 0; block < block_count(sampling); block++) {
        Code header = block_header(codec, type, block);
        uint32_t found = reader.get(BLOCK_HEADER_BITS);
        if (block > 0 && found != header.value << (BLOCK_HEADER_BITS - header.length))
            return false;
        for_each_sample(sampling, picture, block, [&reader, depth = sampling.depth](uint8_t *place) {
            store_sample(place, depth, reader.get(depth));
        });
    }
    return true;
}

} // namespace sim
