// The bit-level syntax that H.264 and HEVC share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace sim {

using Bytes = std::vector<uint8_t>;

// Writes one NAL unit, most significant bit first.
class BitWriter {
  public:
    void put(int length, uint32_t value) {
        pending = pending << length | value;
        for (pending_length += length; pending_length >= 8; pending_length -= 8)
            bytes.push_back(static_cast<uint8_t>(pending >> (pending_length - 8)));
    }

    void flag(bool value) {
        put(1, value);
    }

    // An Exp-Golomb code. Signed and unsigned zero are written alike.
    void golomb(uint32_t value);
    void align();
    // Ends the unit, and returns its bytes as they are.
    const Bytes &close();
    // Ends the unit, and appends it to a stream with its start code and escapes.
    void finish(Bytes &stream);

  private:
    Bytes bytes;
    uint64_t pending = 0;
    int pending_length = 0;
};

class BitReader {
  public:
    explicit BitReader(const uint8_t *start) : next(start) {}

    uint32_t get(int length) {
        for (; pending_length < length; pending_length += 8)
            pending = pending << 8 | *next++;
        pending_length -= length;
        return pending >> pending_length & ((1u << length) - 1);
    }

  private:
    const uint8_t *next;
    uint64_t pending = 0;
    int pending_length = 0;
};

Bytes unescape(const uint8_t *unit, size_t size);

} // namespace sim
