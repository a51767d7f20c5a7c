// What the hash shares with the conversion that also hashes.
#pragma once

#include "../shape/gpu/reduce.h"
#include "hash.h"

// This overrides the term of a colour, whose index and bytes one instruction can join.
template <int MODE> DEVICE uint64_t hash_of(const HashArgs &args, uint32_t index, uint32_t word) {
#ifndef NO_OVERRIDES
    if (MODE == HASH_COLOR) {
        uint64_t z =
            uint64_t{index >> 8} << 32 | permute_bytes(word, index, args.color_shift ? 0x4321 : 0x4210);
        return MIX(z);
    }
#endif
    return hash_term(index, word, MODE, &args);
}
