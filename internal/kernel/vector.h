// The row operations in SIMD, written once for every vector width. A tier's file includes this one after
// it has defined:
//
//   Vector, Floats                       its integer and float vectors
//   V(operation)                         the name of an intrinsic at its width
//   ROW_FUNCTION, VECTOR_INLINE          function qualifiers that enable its instructions
//   load_bytes_as_32, load_words_as_32   loads that widen samples to 32 bits
//   load_bytes_as_16                     one that widens them to 16
//   load_pieces                          one that takes each 128 bits from an address of its own
//   order_after_pack, order_after_two_packs, order_before_unpack
//                                        the permutations that make up for packs and unpacks working
//                                        within each 128 bits
//   is_zero                              whether no bit of a vector is set
//   HAS_64_BIT_MULTIPLY                  if it has V(mullo_epi64)
#pragma once

#include "vector_base.h"
#include "vector_blend.h"
#include "vector_convert.h"
#include "vector_hash.h"
#include "vector_key.h"
#include "vector_move.h"
#include "vector_place.h"
#include "vector_scale.h"
#include "vector_screen.h"

static void add_vector_rows(Rows *rows) {
    rows->convert = convert;
    rows->shift = shift;
    rows->interleave = interleave;
    rows->deinterleave = deinterleave;
    rows->distances = distances;
    rows->sum_triples = sum_triples;
    rows->key_alpha = key_alphas;
    rows->minimum = minimum;
    rows->block_means = block_means;
    rows->blend = blend;
    rows->effective_alpha = effective_alphas;
    rows->hash_colours = hash_colours;
    rows->hash_words = hash_words;
    rows->digest = digest;
    rows->weigh_rows = weigh_rows;
    rows->weigh_columns = weigh_columns;
    rows->combine = combine;
    rows->mirror = mirror;
    rows->transpose = transpose;
    rows->screen = &screen_rows;
}
