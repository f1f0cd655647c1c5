/* The `memory_format` argument of PyTorch, and NumPy's `order`. */
#ifndef MULLION_OPS_LAYOUTS_COPIES_H
#define MULLION_OPS_LAYOUTS_COPIES_H

#include "analyzer/ops/call.h"

typedef enum {
    FORMAT_PRESERVE,
    FORMAT_CONTIGUOUS,
    FORMAT_CHANNELS_LAST,
    FORMAT_CHANNELS_LAST_3D,
    FORMAT_COLUMN_MAJOR
} MemoryFormat;

/* Leaves `format` as it is for None. */
bool arg_memory_format(Call *call, const Arg *arg, MemoryFormat *format);

/* The rank that a channels-last format is for. */
int channels_last_rank(MemoryFormat format);

/* The condition under which the call's tensor is in that format already. */
Sym call_is_in_format(const Call *call, MemoryFormat format);

/* Raises if the format is not for this rank. */
bool allocate_in_format(Call *call, MemoryFormat format);

#endif
