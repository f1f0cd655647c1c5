/* 128-bit integers, wide enough for the product of two sizes. */
#ifndef MULLION_BASE_WIDE_H
#define MULLION_BASE_WIDE_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 Wide;

/* Sums and products stop at plus or minus this, which then stands for "too large to tell". */
#define WIDE_LIMIT ((Wide)1 << 125)

static inline bool wide_is_exact(Wide a) {
    return a > -WIDE_LIMIT && a < WIDE_LIMIT;
}

static inline bool wide_fits_int64(Wide a) {
    return a >= INT64_MIN && a <= INT64_MAX;
}

static inline Wide wide_min(Wide a, Wide b) {
    return a < b ? a : b;
}

static inline Wide wide_max(Wide a, Wide b) {
    return a > b ? a : b;
}

static inline Wide wide_abs(Wide a) {
    return a < 0 ? -a : a;
}

/* An operand at the limit keeps the sum there; of two such, the first wins. */
static inline Wide wide_add(Wide a, Wide b) {
    if (!wide_is_exact(a) || !wide_is_exact(b)) {
        return wide_is_exact(a) ? b : a;
    }
    return wide_max(-WIDE_LIMIT, wide_min(a + b, WIDE_LIMIT));
}

Wide wide_mul_large(Wide a, Wide b);

static inline Wide wide_mul(Wide a, Wide b) {
    bool small = wide_abs(a) < (Wide)1 << 62 && wide_abs(b) < (Wide)1 << 62;
    return small ? a * b : wide_mul_large(a, b);
}

/* Python's `//` and `%`, and division rounded up. The divisor is not 0. */
Wide wide_floor_div(Wide a, Wide b);
Wide wide_floor_mod(Wide a, Wide b);
Wide wide_ceil_div(Wide a, Wide b);

Wide wide_gcd(Wide a, Wide b);

/* The square root, rounded down; 0 for a negative number. */
Wide wide_isqrt(Wide a);

#endif
