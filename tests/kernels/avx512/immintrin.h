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

/* The processor faults on a streaming store that is not aligned. */
#undef _mm512_stream_si512
static inline void _mm512_stream_si512(void *to, __m512i v) {
    assert((uintptr_t)to % sizeof v == 0);
    _mm512_storeu_si512(to, v);
}

#endif
