#include "video/headers.h"

#include "video/pcm.h"

namespace sim {

constexpr uint32_t EXTENDED_SAR = 255;

// The first 16 bytes of the text serve as its UUID.
void write_user_data(BitWriter &unit, const std::string &text) {
    constexpr uint32_t USER_DATA_UNREGISTERED = 5;
    unit.put(8, USER_DATA_UNREGISTERED);
    unit.put(8, text.size());
    for (char letter : text)
        unit.put(8, letter);
}

void write_cropping(BitWriter &unit, const Sampling &sampling) {
    unit.flag(true);
    for (int size : {sampling.width, sampling.height}) {
        unit.golomb(0);
        unit.golomb((blocks_across(size) * BLOCK_SIZE - size) >> sampling.shift(1));
    }
}

void write_aspect_and_colour(BitWriter &unit, const Sequence &sequence) {
    unit.flag(true); // aspect_ratio_info_present_flag
    unit.put(8, EXTENDED_SAR);
    unit.put(16, sequence.sample_aspect.numerator);
    unit.put(16, sequence.sample_aspect.denominator);
    unit.flag(false); // overscan_info_present_flag
    const auto &tags = sequence.tags;
    unit.flag(tags.videoSignalTypePresentFlag);
    if (tags.videoSignalTypePresentFlag) {
        unit.put(3, tags.videoFormat);
        unit.flag(tags.videoFullRangeFlag);
        unit.flag(tags.colourDescriptionPresentFlag);
        if (tags.colourDescriptionPresentFlag) {
            unit.put(8, tags.colourPrimaries);
            unit.put(8, tags.transferCharacteristics);
            unit.put(8, tags.colourMatrix);
        }
    }
    unit.flag(tags.chromaSampleLocationFlag);
    if (tags.chromaSampleLocationFlag) {
        unit.golomb(tags.chromaSampleLocationTop);
        unit.golomb(tags.chromaSampleLocationBot);
    }
}

} // namespace sim
