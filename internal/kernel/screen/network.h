// The small neural network that turns the evidence of a block into alpha. It works in 16-bit fixed point,
// which takes half the time of floats.
#pragma once

#include "../lanes/couples.h"
#include "color.h"
#include "evidence.h"

// Its outputs are the block's alpha, a weight for each guess at detail, and two Unmixings.
enum { FIRST_UNITS = 16, SECOND_UNITS = 12, UNMIXING_OUTPUTS = 1 + DETAILS, OUTPUTS = UNMIXING_OUTPUTS + 4 };

// The bits of fraction in clues and units, and in weights.
enum { VALUE_BITS = 10, NETWORK_BITS = 10 };

// Four words in the device's memory, from an index that is a multiple of four.
INLINE void load_four_words(uint32_t words[4], uint64_t address, int index) {
#ifdef __cplusplus
    Words4 loaded = load<Words4>(address + 4 * index);
#else
    const uint32_t *loaded = (const uint32_t *)(uintptr_t)address + index;
#endif
    EACH (i, 0, 4)
        words[i] = loaded[i];
}

typedef struct {
    // A row of words for each couple of inputs, and then a row of biases.
    uint64_t weights;
    int inputs, units;
} Layer;

INLINE Layer layer_after(Layer layer, int units) {
    Layer next = {layer.weights + sizeof(uint32_t) * (layer.inputs / 2 + 1) * layer.units, layer.units,
                  units};
    return next;
}

// The sums of this many units stay in registers.
enum { UNITS_AT_ONCE = 12 };

INLINE void sum_units(I32 *units, int first, int count, const Couple *inputs, Layer layer) {
    U32 sums[UNITS_AT_ONCE] = {0};
    uint32_t words[4];
    EACH (four, 0, count / 4) {
        load_four_words(words, layer.weights, layer.inputs / 2 * layer.units + first + 4 * four);
        EACH (i, 0, 4)
            sums[4 * four + i] = (U32)splat_i32((int32_t)words[i]);
    }
#ifdef __CUDA_ARCH__
#pragma unroll
#elif defined(__GNUC__)
#pragma GCC unroll 1
#endif
    for (int couple = 0; couple < layer.inputs / 2; couple++)
        EACH (four, 0, count / 4) {
            load_four_words(words, layer.weights, couple * layer.units + first + 4 * four);
            EACH (i, 0, 4)
                sums[4 * four + i] += weigh_couple(inputs[couple], words[i]);
        }
    EACH (i, 0, count)
        units[first + i] = (I32)sums[i];
}

INLINE void run_layer(I32 *units, const Couple *inputs, Layer layer) {
    int parts = (layer.units + UNITS_AT_ONCE - 1) / UNITS_AT_ONCE;
    EACH (part, 0, parts)
        sum_units(units, part * layer.units / parts, layer.units / parts, inputs, layer);
}

INLINE void rectify(Couple *couples, const I32 *units, int count) {
    EACH (four, 0, count / 4) {
        I32 values[4];
        EACH (i, 0, 4)
            values[i] = units[4 * four + i] >> NETWORK_BITS;
        couple_four(couples + 2 * four, values);
        EACH (i, 2 * four, 2 * four + 2)
            couples[i] = without_negatives(couples[i]);
    }
}

INLINE void run_network(I32 outputs[OUTPUTS], const F32 clues[CLUES], uint64_t network) {
    const Layer first_layer = {network, CLUES, FIRST_UNITS},
                second_layer = layer_after(first_layer, SECOND_UNITS);
    I32 first[FIRST_UNITS], second[SECOND_UNITS];
    Couple couples[CLUES / 2];
    EACH (four, 0, CLUES / 4) {
        I32 values[4];
        EACH (i, 0, 4)
            values[i] = to_i32(clues[4 * four + i] * (float)(1 << VALUE_BITS));
        couple_four(couples + 2 * four, values);
    }
    run_layer(first, couples, first_layer);
    rectify(couples, first, FIRST_UNITS);
    run_layer(second, couples, second_layer);
    rectify(couples, second, SECOND_UNITS);
    run_layer(outputs, couples, layer_after(second_layer, OUTPUTS));
}

// The alphas are not clamped.
INLINE void estimate(F32 alphas[4], Unmixing unmixings[2], const Evidence *evidence, uint64_t network) {
    const float scale = 1.0f / (1 << (VALUE_BITS + NETWORK_BITS)), most_unmixing = 3;
    I32 outputs[OUTPUTS];
    run_network(outputs, evidence->clues, network);
    EACH (i, 0, 2) {
        const I32 *own = outputs + UNMIXING_OUTPUTS + 2 * i;
        unmixings[i].trust = clamp_f32(to_f32(own[0]) * scale, -most_unmixing, most_unmixing);
        unmixings[i].share = clamp_f32(to_f32(own[1]) * scale, -most_unmixing, most_unmixing);
    }
    EACH (i, 0, 4) {
        F32 sum = to_f32(outputs[0]);
        EACH (detail, 0, DETAILS)
            sum += to_f32(outputs[1 + detail]) * evidence->details[detail][i];
        alphas[i] = sum * scale;
    }
}
