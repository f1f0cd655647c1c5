/* The one conversion that generated code leaves to the device. */
#ifndef MULLION_TESTS_SHIM_CUDA_FP16_H
#define MULLION_TESTS_SHIM_CUDA_FP16_H

#include <math.h>
#include <stdint.h>

struct __half {
    uint16_t bits;
};

/* To nearest, ties to even. A device gives one NaN for them all. */
inline __half __float2half_rn(float value) {
    if (isnan(value)) {
        return {0x7FFF};
    }
    const unsigned sign = signbit(value) ? 0x8000 : 0;
    const float size = fminf(fabsf(value), 65536);
    const int exponent = ilogbf(fmaxf(size, 0x1p-14F));
    const unsigned steps = (unsigned)rintf(ldexpf(size, 10 - exponent));
    return {(uint16_t)(sign | (((unsigned)(exponent + 14) << 10) + steps))};
}

inline uint16_t __half_as_ushort(__half half) {
    return half.bits;
}

#endif
