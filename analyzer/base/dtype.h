/* Element types. */
#ifndef MULLION_BASE_DTYPE_H
#define MULLION_BASE_DTYPE_H

#include <stdbool.h>

typedef enum {
    DTYPE_BOOL,
    DTYPE_INT8,
    DTYPE_INT16,
    DTYPE_INT32,
    DTYPE_INT64,
    DTYPE_UINT8,
    DTYPE_UINT16,
    DTYPE_UINT32,
    DTYPE_UINT64,
    DTYPE_FLOAT16,
    DTYPE_BFLOAT16,
    DTYPE_FLOAT32,
    DTYPE_FLOAT64,
    DTYPE_COMPLEX64,
    DTYPE_COMPLEX128,
    DTYPE_COUNT
} DType;

typedef enum {
    NUMBER_BOOL,
    NUMBER_SIGNED,
    NUMBER_UNSIGNED,
    NUMBER_FLOAT,
    NUMBER_COMPLEX
} NumberKind;

const char *dtype_name(DType dtype);
int dtype_size(DType dtype);
NumberKind dtype_kind(DType dtype);

/* Takes a name or an alias (`half`, `fp16`) in any case, with or without `torch.` or `np.`. */
bool dtype_from_name(const char *name, DType *dtype);

#endif
