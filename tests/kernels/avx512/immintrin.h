/* Stands in for the compiler's header, so that AVX-512 kernels run anywhere. It needs SIMDe. */
#ifndef MULLION_TESTS_KERNELS_AVX512_IMMINTRIN_H
#define MULLION_TESTS_KERNELS_AVX512_IMMINTRIN_H

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/f16c.h>

#include <assert.h>
#include <math.h>
#include <string.h>

/* SIMDe 0.7.4 gives this alias the wrong arguments. */
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16

/* SIMDe 0.7.4 lacks this one. */
#undef _mm512_srai_epi32
static inline __m512i _mm512_srai_epi32(__m512i v, int bits) {
    simde__m512i_private lanes = simde__m512i_to_private(v);
    lanes.i32 >>= bits;
    return simde__m512i_from_private(lanes);
}

/* And these conversions, each of which changes 16 lanes one by one. */
#define CONVERSION(name, To, ToLane, From, FromLane, converted)                                    \
    static inline To name(From v) {                                                                \
        FromLane from[16];                                                                         \
        ToLane to[16];                                                                             \
        To result;                                                                                 \
        memcpy(from, &v, sizeof from);                                                             \
        for (int i = 0; i < 16; i++) {                                                             \
            to[i] = (ToLane)(converted);                                                           \
        }                                                                                          \
        memcpy(&result, to, sizeof to);                                                            \
        return result;                                                                             \
    }
CONVERSION(_mm512_cvtepu8_epi32, __m512i, int32_t, __m128i, uint8_t, from[i])
CONVERSION(_mm512_cvtepi8_epi32, __m512i, int32_t, __m128i, int8_t, from[i])
CONVERSION(_mm512_cvtepu16_epi32, __m512i, int32_t, __m256i, uint16_t, from[i])
CONVERSION(_mm512_cvtepi16_epi32, __m512i, int32_t, __m256i, int16_t, from[i])
CONVERSION(_mm512_cvtepi32_epi8, __m128i, uint8_t, __m512i, int32_t, from[i])
CONVERSION(_mm512_cvtepi32_epi16, __m256i, uint16_t, __m512i, int32_t, from[i])
CONVERSION(_mm512_cvtepi32_ps, __m512, float, __m512i, int32_t, from[i])
CONVERSION(_mm512_cvttps_epi32, __m512i, int32_t, __m512, float,
           fabsf(from[i]) < 0x1p31F ? from[i] : -0x1p31F)
CONVERSION(_mm512_cvtph_ps, __m512, float, __m256i, _Float16, from[i])
CONVERSION(narrow_to_float16, __m256i, _Float16, __m512, float, from[i])
#define _mm512_maskz_cvtps_ph(all_lanes, v, to_nearest) narrow_to_float16(v)

/* Its rounding does not know this flag. */
#undef _MM_FROUND_NO_EXC
#define _MM_FROUND_NO_EXC 0

/* The processor faults on a streaming store that is not aligned. */
#undef _mm512_stream_si512
static inline void _mm512_stream_si512(void *to, __m512i v) {
    assert((uintptr_t)to % sizeof v == 0);
    _mm512_storeu_si512(to, v);
}

#endif
