#include "analyzer/base/dtype.h"

#include <string.h>
#include <strings.h>

#include "analyzer/base/vec.h"

static const struct {
    int size;
    NumberKind kind;
    const char *names[4];
} DTYPES[DTYPE_COUNT] = {
    [DTYPE_BOOL] = {1, NUMBER_BOOL, {"bool", "bool_"}},
    [DTYPE_INT8] = {1, NUMBER_SIGNED, {"int8"}},
    [DTYPE_INT16] = {2, NUMBER_SIGNED, {"int16", "short"}},
    [DTYPE_INT32] = {4, NUMBER_SIGNED, {"int32", "int"}},
    [DTYPE_INT64] = {8, NUMBER_SIGNED, {"int64", "long"}},
    [DTYPE_UINT8] = {1, NUMBER_UNSIGNED, {"uint8", "u8"}},
    [DTYPE_UINT16] = {2, NUMBER_UNSIGNED, {"uint16"}},
    [DTYPE_UINT32] = {4, NUMBER_UNSIGNED, {"uint32"}},
    [DTYPE_UINT64] = {8, NUMBER_UNSIGNED, {"uint64"}},
    [DTYPE_FLOAT16] = {2, NUMBER_FLOAT, {"float16", "half", "fp16", "f16"}},
    [DTYPE_BFLOAT16] = {2, NUMBER_FLOAT, {"bfloat16", "bf16"}},
    [DTYPE_FLOAT32] = {4, NUMBER_FLOAT, {"float32", "float", "fp32", "f32"}},
    [DTYPE_FLOAT64] = {8, NUMBER_FLOAT, {"float64", "double", "fp64", "f64"}},
    [DTYPE_COMPLEX64] = {8, NUMBER_COMPLEX, {"complex64", "cfloat"}},
    [DTYPE_COMPLEX128] = {16, NUMBER_COMPLEX, {"complex128", "cdouble"}},
};

const char *dtype_name(DType dtype) {
    return DTYPES[dtype].names[0];
}

int dtype_size(DType dtype) {
    return DTYPES[dtype].size;
}

NumberKind dtype_kind(DType dtype) {
    return DTYPES[dtype].kind;
}

static const char *without_module(const char *name) {
    static const char *const MODULES[] = {"torch.", "np.", "numpy."};
    for (size_t i = 0; i < COUNT_OF(MODULES); i++) {
        if (strncasecmp(name, MODULES[i], strlen(MODULES[i])) == 0) {
            return name + strlen(MODULES[i]);
        }
    }
    return name;
}

bool dtype_from_name(const char *name, DType *dtype) {
    const char *bare = without_module(name);
    for (DType candidate = 0; candidate < DTYPE_COUNT; candidate++) {
        const char *const *names = DTYPES[candidate].names;
        for (size_t i = 0; i < COUNT_OF(DTYPES[0].names) && names[i]; i++) {
            if (strcasecmp(bare, names[i]) == 0) {
                *dtype = candidate;
                return true;
            }
        }
    }
    return false;
}
