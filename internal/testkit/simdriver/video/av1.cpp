// Enough of AV1 for a container to take the stream. It has no pictures.
#include "video/headers.h"

namespace sim {
namespace {

constexpr uint8_t SEQUENCE_HEADER = 1, METADATA = 5;

void write_unit(Bytes &stream, uint8_t type, BitWriter &payload) {
    constexpr uint8_t HAS_SIZE = 2, MORE = 0x80;
    const Bytes &bytes = payload.close();
    stream.push_back(type << 3 | HAS_SIZE);
    size_t size = bytes.size();
    for (; size >= MORE; size >>= 7)
        stream.push_back(size | MORE);
    stream.push_back(size);
    stream.insert(stream.end(), bytes.begin(), bytes.end());
}

} // namespace

void write_av1_sequence_header(Bytes &stream, const Sequence &sequence) {
    constexpr int ANY_LEVEL = 31, SIZE_BITS = 16;
    BitWriter unit;
    unit.put(7, 0);  // the Main profile; not a still picture; no timing or display delay
    unit.put(17, 0); // one operating point, with all layers
    unit.put(5, ANY_LEVEL);
    unit.flag(false); // seq_tier
    unit.put(4, SIZE_BITS - 1);
    unit.put(4, SIZE_BITS - 1);
    unit.put(SIZE_BITS, sequence.sampling.width - 1);
    unit.put(SIZE_BITS, sequence.sampling.height - 1);
    unit.put(9, 0);    // no frame IDs, and no optional coding tools
    unit.put(2, 0b11); // each frame chooses its screen content tools and integer motion
    unit.put(3, 0);    // no super-resolution, CDEF or restoration
    unit.flag(sequence.sampling.depth > 8);
    unit.put(7, 0); // in colour and untagged; no separate UV deltas or film grain
    write_unit(stream, SEQUENCE_HEADER, unit);
}

void write_av1_note(Bytes &stream, const std::string &text) {
    constexpr int FIRST_PRIVATE_TYPE = 6;
    BitWriter unit;
    unit.put(8, FIRST_PRIVATE_TYPE);
    for (char letter : text)
        unit.put(8, letter);
    write_unit(stream, METADATA, unit);
}

} // namespace sim
