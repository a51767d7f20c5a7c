#include "video/bits.h"

namespace sim {

// Follows two zero bytes wherever they could be taken for the beginning of a start code.
constexpr uint8_t ESCAPE = 3;

void BitWriter::golomb(uint32_t value) {
    int length = 32 - __builtin_clz(value + 1);
    put(length - 1, 0);
    put(length, value + 1);
}

void BitWriter::align() {
    put((8 - pending_length) % 8, 0);
}

const Bytes &BitWriter::close() {
    flag(true);
    align();
    return bytes;
}

void BitWriter::finish(Bytes &stream) {
    close();
    stream.reserve(stream.size() + bytes.size());
    stream.insert(stream.end(), {0, 0, 0, 1});
    int zeros = 0;
    for (uint8_t byte : bytes) {
        if (zeros == 2 && byte <= ESCAPE) {
            stream.push_back(ESCAPE);
            zeros = 0;
        }
        stream.push_back(byte);
        zeros = byte == 0 ? zeros + 1 : 0;
    }
}

Bytes unescape(const uint8_t *unit, size_t size) {
    Bytes bytes;
    while (size > 0 && unit[size - 1] == 0)
        size--; // a parser may leave the first zero of the next start code here
    bytes.reserve(size);
    int zeros = 0;
    for (size_t i = 0; i < size; i++) {
        if (zeros != 2 || unit[i] != ESCAPE)
            bytes.push_back(unit[i]);
        zeros = unit[i] == 0 ? zeros + 1 : 0;
    }
    return bytes;
}

} // namespace sim
