// The small neural network that turns the evidence of a block into alpha. It works in 16-bit fixed point,
// which takes half the time of floats.
#pragma once

#include "../lanes/couples.h"
#include "evidence.h"

// Its outputs are the block's alpha and a weight for each guess at detail.
enum { FIRST_UNITS = 16, SECOND_UNITS = 12, OUTPUTS = 1 + DETAILS };

// The bits of fraction in clues and units, and in the weights of the first layer and of the others.
enum { VALUE_BITS = 10, FIRST_WEIGHT_BITS = 10, LATER_WEIGHT_BITS = 12 };

// Four words in the device's memory, from an index that is a multiple of four.
INLINE void load_four_words(uint32_t words[4], uint64_t address, int index) {
#if defined(__cplusplus)
    Words4 loaded = load<Words4>(address + 4 * index);
#elif defined(__OPENCL_C_VERSION__)
    __global const uint32_t *loaded = (__global const uint32_t *)address + index;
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

INLINE void run_layer(I32 *units, const I32 *inputs, Layer layer) {
    Couple couples[CLUES / 2];
    EACH (four, 0, layer.inputs / 4)
        couple_four(couples + 2 * four, inputs + 4 * four);
    int parts = (layer.units + UNITS_AT_ONCE - 1) / UNITS_AT_ONCE;
    EACH (part, 0, parts)
        sum_units(units, part * layer.units / parts, layer.units / parts, couples, layer);
}

INLINE void rectify(I32 *units, int count, int weight_bits) {
    EACH (four, 0, count / 4)
        EACH (i, 4 * four, 4 * four + 4)
            units[i] = max_i32(units[i] >> weight_bits, splat_i32(0));
}

// The estimates are not clamped.
INLINE void estimate_alphas(F32 alphas[4], const Evidence *evidence, uint64_t network) {
    const Layer first_layer = {network, CLUES, FIRST_UNITS},
                second_layer = layer_after(first_layer, SECOND_UNITS);
    I32 clues[CLUES], first[FIRST_UNITS], second[SECOND_UNITS], outputs[OUTPUTS];
    EACH (four, 0, CLUES / 4)
        EACH (i, 4 * four, 4 * four + 4)
            clues[i] = to_i32(evidence->clues[i] * (float)(1 << VALUE_BITS));
    run_layer(first, clues, first_layer);
    rectify(first, FIRST_UNITS, FIRST_WEIGHT_BITS);
    run_layer(second, first, second_layer);
    rectify(second, SECOND_UNITS, LATER_WEIGHT_BITS);
    run_layer(outputs, second, layer_after(second_layer, OUTPUTS));
    EACH (i, 0, 4) {
        F32 sum = to_f32(outputs[0]);
        EACH (detail, 0, DETAILS)
            sum += to_f32(outputs[1 + detail]) * evidence->details[detail][i];
        alphas[i] = sum * (1.0f / (1 << (VALUE_BITS + LATER_WEIGHT_BITS)));
    }
}
