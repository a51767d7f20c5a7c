// greenscreen's row operations, one block at a time.
#include <math.h>

#include "rows.h"

INLINE float root(float square) {
    return sqrtf(square);
}

#include "screen_scalar.h"

enum { LANES = 1 };

#define ROW_FUNCTION static

typedef struct {
    Real first, second;
} Reals;

INLINE Real load_real(const float *src) {
    return *src;
}

INLINE void store_real(float *dst, Real value) {
    *dst = value;
}

INLINE Real load_singles(const uint8_t *row, int x, int bytes) {
    return (float)get_sample(row, x, bytes);
}

INLINE void store_singles(uint8_t *row, int x, Real value, int bytes) {
    put_sample(row, x, bytes, (int32_t)value);
}

INLINE Reals load_doubles(const uint8_t *row, int x, int bytes) {
    return (Reals){load_singles(row, 2 * x, bytes), load_singles(row, 2 * x + 1, bytes)};
}

INLINE void store_doubles(uint8_t *row, int x, Reals values, int bytes) {
    store_singles(row, 2 * x, values.first, bytes);
    store_singles(row, 2 * x + 1, values.second, bytes);
}

INLINE bool all_are(Real values, float value) {
    return values == value;
}

#include "screen_rows.h"

const struct ScreenRows gf_portable_screen = SCREEN_ROWS;
