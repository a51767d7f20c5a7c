// Runs of neighbouring samples, held in registers: what the vectorised kernels are made of. Every index
// must be known at compile time, or the run would move to slow local memory.
#pragma once

#include "samples.h"

#define UNROLL _Pragma("unroll")

template <class Sample, int COUNT> struct Run {
    static constexpr int BYTES = sizeof(Sample), PER_WORD = 4 / BYTES, WORDS = COUNT / PER_WORD;
    static_assert(COUNT % PER_WORD == 0, "a run is whole words");

    uint32_t words[WORDS];

    // The sample, in the low bits of a word whose other bytes come from above.
    METHOD int get(int i, uint32_t above = 0) const {
        if constexpr (BYTES == 4)
            return words[i];
        uint32_t selector = BYTES == 1 ? 0x7650 + i % 4 : 0x7610 + i % 2 * 0x22;
        return permute_bytes(words[i / PER_WORD], above, selector);
    }

    // Samples are set in rising order.
    METHOD void set(int i, uint32_t sample) {
        int place = i % PER_WORD;
        uint32_t selector = BYTES == 1 ? 0x3210 + ((4 - place) << 4 * place) : 0x5410;
        words[i / PER_WORD] = place == 0 ? sample : permute_bytes(words[i / PER_WORD], sample, selector);
    }

    // Leaves the samples low-aligned, without any bit that the layout's depth has no room for.
    METHOD void keep(const Layout &layout) {
        if constexpr (BYTES == 2) {
            UNROLL
            for (uint32_t &word : words)
                word = word >> layout.padding & max_sample(layout.depth) * 0x10001u;
        }
    }

    // Drops `from` bits of padding below each sample and adds `to`.
    METHOD void realign(int from, int to) {
        if constexpr (BYTES == 2) {
            uint32_t kept = (0xFFFFu >> from & 0xFFFFu >> to) * 0x10001;
            UNROLL
            for (uint32_t &word : words)
                word = (word >> from & kept) << to;
        }
    }
};

// An aligned run starts at a multiple of its size or of 16 bytes; any other, of a sample's size.
enum Alignment { ALIGNED, UNALIGNED };

template <class Sample, int COUNT, Alignment ALIGNMENT = ALIGNED>
DEVICE Run<Sample, COUNT> load_run(DeviceAddress address) {
    Run<Sample, COUNT> run;
    if constexpr (ALIGNMENT == UNALIGNED) {
        EACH (i, 0, COUNT)
            run.set(i, load<Sample>(address + i * sizeof(Sample)));
    } else if constexpr (run.WORDS == 1) {
        run.words[0] = load<uint32_t>(address);
    } else if constexpr (run.WORDS == 2) {
        Words2 vector = load<Words2>(address);
        run = {{vector.x, vector.y}};
    } else {
        UNROLL
        for (int i = 0; i < run.WORDS; i += 4) {
            Words4 vector = load<Words4>(address + 4 * i);
            EACH (lane, 0, 4)
                run.words[i + lane] = vector[lane];
        }
    }
    return run;
}

template <class Sample, int COUNT, Alignment ALIGNMENT = ALIGNED>
DEVICE Run<Sample, COUNT> load_run(const Plane &plane, int x, int y) {
    return load_run<Sample, COUNT, ALIGNMENT>(byte_address(plane, x * sizeof(Sample), y));
}

template <class Sample, int COUNT>
DEVICE void store_run(const Plane &plane, int x, int y, const Run<Sample, COUNT> &run) {
    DeviceAddress address = byte_address(plane, x * sizeof(Sample), y);
    const uint32_t *words = run.words;
    if constexpr (Run<Sample, COUNT>::WORDS == 1) {
        store(address, words[0]);
    } else if constexpr (Run<Sample, COUNT>::WORDS == 2) {
        store(address, Words2{words[0], words[1]});
    } else {
        UNROLL
        for (int i = 0; i < run.WORDS; i += 4)
            store(address + 4 * i, Words4{words[i], words[i + 1], words[i + 2], words[i + 3]});
    }
}

// A sample of each in turn.
template <class Sample, int COUNT>
DEVICE Run<Sample, 2 * COUNT> interleave(const Run<Sample, COUNT> &even, const Run<Sample, COUNT> &odd) {
    Run<Sample, 2 * COUNT> both;
    EACH (i, 0, even.WORDS) {
        both.words[2 * i] = permute_bytes(even.words[i], odd.words[i], even.BYTES == 1 ? 0x5140 : 0x5410);
        both.words[2 * i + 1] = permute_bytes(even.words[i], odd.words[i], even.BYTES == 1 ? 0x7362 : 0x7632);
    }
    return both;
}

// Every second sample, from sample 0 or 1.
template <class Sample, int COUNT>
DEVICE Run<Sample, COUNT / 2> every_second(const Run<Sample, COUNT> &both, int first) {
    Run<Sample, COUNT / 2> half;
    uint32_t selector = both.BYTES == 1 ? 0x6420 + first * 0x1111 : 0x5410 + first * 0x2222;
    EACH (i, 0, half.WORDS)
        half.words[i] = permute_bytes(both.words[2 * i], both.words[2 * i + 1], selector);
    return half;
}

// One row of a tile: pairs of U and V, or the luma or alpha of horizontally subsampled blocks.
template <class Sample> using TileRow = Run<Sample, 2 * TILE_BLOCKS>;

// One sample for each block of a tile's row.
template <class Sample> using BlockRow = Run<Sample, TILE_BLOCKS>;

// The two places that hold the chroma of some blocks from x on: U and V, or the halves of the pairs.
// Both layouts then take the same loads, so that no branch keeps a thread's loads from overlapping.
struct ChromaColumn {
    Plane first, second;
};

template <class Sample> DEVICE ChromaColumn chroma_column(const Image &image, int x, int blocks) {
    bool interleaved = image.layout.interleaved;
    Plane first = {byte_address(image.u, (x << interleaved) * sizeof(Sample), 0), image.u.stride};
    Plane v = {byte_address(image.v, x * sizeof(Sample), 0), image.v.stride};
    return {first,
            {interleaved ? first.address + blocks * sizeof(Sample) : v.address,
             interleaved ? first.stride : v.stride}};
}

template <class Sample, Alignment ALIGNMENT = ALIGNED>
DEVICE TileRow<Sample> load_pairs(const Image &image, Index2 block) {
    bool interleaved = image.layout.interleaved;
    ChromaColumn column = chroma_column<Sample>(image, block.x, TILE_BLOCKS);
    auto first = load_run<Sample, TILE_BLOCKS, ALIGNMENT>(column.first, 0, block.y);
    auto second = load_run<Sample, TILE_BLOCKS, ALIGNMENT>(column.second, 0, block.y);
    TileRow<Sample> pairs = interleave(first, second);
    EACH (i, 0, first.WORDS) {
        pairs.words[i] = interleaved ? first.words[i] : pairs.words[i];
        pairs.words[first.WORDS + i] = interleaved ? second.words[i] : pairs.words[first.WORDS + i];
    }
    return pairs;
}

template <class Sample, int COUNT>
DEVICE void store_pairs(const Image &image, Index2 block, const Run<Sample, COUNT> &pairs) {
    if (image.layout.interleaved) {
        store_run(image.u, 2 * block.x, block.y, pairs);
    } else {
        store_run(image.u, block.x, block.y, every_second(pairs, 0));
        store_run(image.v, block.x, block.y, every_second(pairs, 1));
    }
}
