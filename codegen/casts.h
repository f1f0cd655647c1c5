/* Scalar C for numbers and casts. Each expression binds as tightly as a cast does. */
#ifndef MULLION_CODEGEN_CASTS_H
#define MULLION_CODEGEN_CASTS_H

#include "analyzer/graph/move.h"
#include "codegen/definitions.h"

static inline bool dtype_is_half(DType dtype) {
    return dtype == DTYPE_FLOAT16 || dtype == DTYPE_BFLOAT16;
}

static inline bool dtype_is_complex(DType dtype) {
    return dtype_kind(dtype) == NUMBER_COMPLEX;
}

/* The real type in which PyTorch does a dtype's arithmetic. */
DType working_dtype(DType dtype);

static inline const char *call_text(const Definitions *definitions, const char *function,
                                    const char *arguments) {
    return str_format(definitions->arena, "%s(%s)", function, arguments);
}

/* The number as an element of the dtype. */
const char *value_of_scalar(Definitions *definitions, Scalar number, DType dtype);
const char *value_cast(Definitions *definitions, const char *element, DType from, DType to);

/* NumPy rounds float64 to float16 once, and not by way of float32. */
const char *value_cast_as_numpy(Definitions *definitions, const char *element, DType from,
                                DType to);

/* A complex element from its parts, and part 0 or 1 of one. */
const char *value_complex(Definitions *definitions, DType dtype, const char *real,
                          const char *imaginary);
const char *value_part(Definitions *definitions, DType dtype, const char *element,
                       const char *which);

#endif
