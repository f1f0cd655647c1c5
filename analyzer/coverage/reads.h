/* How often a result holds each element of a tensor, as a product over groups of its axes. */
#ifndef MULLION_COVERAGE_READS_H
#define MULLION_COVERAGE_READS_H

#include "analyzer/coverage/line.h"
#include "analyzer/index/route.h"

/* The most work for one question: some tens of milliseconds and of megabytes. */
#define READS_WORK_LIMIT ((int64_t)1 << 23)

typedef struct {
    uint64_t axes; /* a bit each, and bit `rank` for the halves of complex elements; may be none */
    int64_t length;
    bool known;
    CountLine line; /* by row-major position within these axes */
} ReadGroup;

typedef struct {
    bool known;
    bool has_halves;
    int64_t copies; /* the factor that all elements have in common */
    VEC(ReadGroup) groups;
} Reads;

typedef struct {
    bool from_input;   /* else the tensor is a later one that holds no input element twice */
    bool joins_halves; /* reads of either half of a complex element count for it */
} ReadsOptions;

/* At fixed sizes. For a chain that ends in a use, it is about the tensor that is used. */
Reads reads_of(Arena *arena, Path *path, Route route, ReadsOptions options);

#endif
