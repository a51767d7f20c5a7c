// The same kernels in a module that the translator refuses, so that their source runs in its place.
#include "kernels.cu"

KERNEL reverse_bits(uint32_t *word) {
    *word = __builtin_bitreverse32(*word);
}
