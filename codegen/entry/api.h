/* The public functions of generated code. The header and the source take them from this table. */
#ifndef MULLION_CODEGEN_API_H
#define MULLION_CODEGEN_API_H

#include "codegen/target.h"

typedef enum {
    API_VALIDATE,
    API_SRC_LEN,
    API_DST_LEN,
    API_WINDOW_COUNT,
    API_WINDOW_LEN,
    API_SRC_SHAPE,
    API_SRC_STRIDES,
    API_DST_SHAPE,
    API_GATHER,
    API_GATHER_RANGE,
    API_ORIGIN,
    API_SCATTER_ADD,
    API_STITCH_IMAGE_LEN,
    API_STITCH_TILE_LEN,
    API_STITCH_SCRATCH_LEN,
    API_STITCH_SHAPE,
    API_STITCH_TILE_SHAPE,
    API_STITCH_BEGIN,
    API_STITCH_ADD,
    API_STITCH_FINISH,
    API_STITCH_BAND_LEN,
    API_STITCH_BAND_BEGIN,
    API_STITCH_BAND_ADD,
    API_STITCH_BAND_FINISH,
    API_STRERROR
} ApiFunction;

bool api_is_selected(const Target *target, ApiFunction function);

/* Writes the selected declarations from `first` to `last`, with their comments. */
void api_declare(const Target *target, ApiFunction first, ApiFunction last, Writer *writer);

/* Opens the function's definition. */
void api_define(const Target *target, ApiFunction function, Writer *writer);

/* The same for the selected functions that have a twin for CUDA, in C++. */
void api_declare_twins(const Target *target, Writer *writer);
void api_define_twin(const Target *target, ApiFunction function, Writer *writer);

/* Closes a definition with `return RESULT;`, in which `$` is the prefix. */
void api_return(const char *result, Writer *writer);

/* `if (CONDITION) { return NAME_STATUS_STATUS; }`, with `$` in the condition for the prefix. */
void api_refuse(const char *condition, const char *status, Writer *writer);

typedef struct {
    const char *name, *message;
} ApiStatus;

/* In the order of their values, which must last. The list ends with a NULL name. */
extern const ApiStatus API_STATUSES[];

#endif
