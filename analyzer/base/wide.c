#include "analyzer/base/wide.h"

Wide wide_mul_large(Wide a, Wide b) {
    if (a == 0 || b == 0) {
        return 0;
    }
    if (wide_abs(a) > (WIDE_LIMIT - 1) / wide_abs(b)) {
        return (a < 0) == (b < 0) ? WIDE_LIMIT : -WIDE_LIMIT;
    }
    return a * b;
}

/* Division is several times faster on 64 bits, which is what nearly every operand fits. */
static Wide truncated_div(Wide a, Wide b) {
    bool narrow = wide_abs(a) <= INT64_MAX && wide_abs(b) <= INT64_MAX;
    return narrow ? (int64_t)a / (int64_t)b : a / b;
}

Wide wide_floor_div(Wide a, Wide b) {
    Wide quotient = truncated_div(a, b);
    return quotient - (quotient * b != a && (a < 0) != (b < 0));
}

Wide wide_floor_mod(Wide a, Wide b) {
    return a - wide_floor_div(a, b) * b;
}

Wide wide_ceil_div(Wide a, Wide b) {
    return -wide_floor_div(-a, b);
}

Wide wide_gcd(Wide a, Wide b) {
    a = wide_abs(a);
    b = wide_abs(b);
    while (b != 0) {
        Wide rest = a - truncated_div(a, b) * b;
        a = b;
        b = rest;
    }
    return a;
}

Wide wide_isqrt(Wide a) {
    Wide root = 0;
    for (Wide bit = (Wide)1 << 62; bit > 0; bit >>= 1) {
        if ((root + bit) * (root + bit) <= a) {
            root += bit;
        }
    }
    return root;
}
