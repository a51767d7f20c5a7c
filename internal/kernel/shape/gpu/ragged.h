// Runs of 16 bytes that may lie at any address or be cut short by the end of a row, so that one launch does
// a whole plane.
#pragma once

#include "runs.h"

template <class Sample> using WideRun = Run<Sample, sizeof(Words4) / sizeof(Sample)>;

// Drops the first bytes of a run, and appends as many from a word.
template <class Sample> DEVICE void shift_run(WideRun<Sample> &run, uint32_t next, int bytes) {
    EACH (i, 0, run.WORDS)
        run.words[i] =
            permute_bytes(run.words[i], i + 1 < run.WORDS ? run.words[i + 1] : next, 0x3210 + bytes * 0x1111);
}

// Loads the first samples one by one, each from an address of its own. The rest are 0.
template <class Sample, class Locate> DEVICE WideRun<Sample> gather_run(int count, Locate address_of) {
    WideRun<Sample> run = {};
#pragma nounroll
    for (int i = 0; i < run.WORDS * run.PER_WORD; i++) {
        uint32_t sample = 0;
        if (i < count) {
            DeviceAddress address = address_of(i);
            EACH (byte, 0, run.BYTES)
                sample |= uint32_t{load<uint8_t>(address + byte)} << 8 * byte;
        }
        shift_run<Sample>(run, sample, run.BYTES);
    }
    return run;
}

// Loads the samples from x on, of a row that has `width`.
template <class Sample> DEVICE WideRun<Sample> load_ragged(const Plane &plane, int x, int y, int width) {
    constexpr int PER_WORD = WideRun<Sample>::PER_WORD, COUNT = WideRun<Sample>::WORDS * PER_WORD;
    DeviceAddress address = byte_address(plane, x * sizeof(Sample), y);
    if (address % sizeof(Words4) == 0 && x + COUNT <= width)
        return load_run<Sample, COUNT>(address);
    if (x < PER_WORD || x + COUNT + PER_WORD > width)
        return gather_run<Sample>(width - x, [&](int i) { return address + i * sizeof(Sample); });
    WideRun<Sample> run;
    int skipped = address % 4;
    EACH (i, 0, run.WORDS)
        run.words[i] = load<uint32_t>(address - skipped + 4 * i);
    shift_run<Sample>(run, load<uint32_t>(address - skipped + sizeof(Words4)), skipped);
    return run;
}

template <class Sample> DEVICE void store_ragged(const Raster &dst, int x, int y, WideRun<Sample> run) {
    DeviceAddress address = byte_address(dst.plane, x * sizeof(Sample), y);
    int bytes = min_int((dst.width - x) * sizeof(Sample), sizeof(Words4));
    if (address % sizeof(Words4) == 0 && bytes == sizeof(Words4))
        return store_run(dst.plane, x, y, run);
#pragma nounroll
    for (int i = 0; i < bytes; i++) {
        store<uint8_t>(address + i, run.words[0]);
        shift_run<Sample>(run, 0, 1);
    }
}
