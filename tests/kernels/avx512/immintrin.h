/* Stands in for the compiler's header, so that AVX-512 kernels run anywhere. It needs SIMDe. */
#ifndef MULLION_TESTS_KERNELS_AVX512_IMMINTRIN_H
#define MULLION_TESTS_KERNELS_AVX512_IMMINTRIN_H

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <assert.h>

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

/* The processor faults on a streaming store that is not aligned. */
#undef _mm512_stream_si512
static inline void _mm512_stream_si512(void *to, __m512i v) {
    assert((uintptr_t)to % sizeof v == 0);
    _mm512_storeu_si512(to, v);
}

#endif
